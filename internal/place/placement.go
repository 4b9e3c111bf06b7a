package place

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/pool"
)

// Placement is where a pod may run and what it asks for there.
type Placement struct {
	// Pools is empty where the cluster's pools are not described, or the workload was refused.
	Pools    []string
	Selector map[string]string
	// Affinity lists alternatives, each of which a node must meet in full.
	Affinity [][]Requirement
	// Preferred is met where a node that does has room.
	Preferred   []Requirement
	Tolerations []pool.Toleration
	Size        Size
	// Room is the number of such pods that the pools take at their maximums.
	Room int
	// Refused says that no placement was found.
	Refused bool
}

// Requirement is one term of a node affinity.
type Requirement struct {
	Key, Operator string
	Values        []string
}

func (p *placer) placement() Placement {
	out := Placement{Size: p.size, Selector: map[string]string{}}
	var nodes []gpu.Nodes
	for _, c := range p.pools {
		out.Pools, nodes = append(out.Pools, c.name), append(nodes, c.Nodes)
		out.Room = min(out.Room+p.size.perNode(c.Nodes)*cmp.Or(c.MaxNodes, unlimited), unlimited)
	}
	if len(p.pools) == 0 {
		out.Room = unlimited
	}
	if p.size.GPUs > 0 {
		out.Tolerations = pool.Tolerations(nodes...)
	}
	var all []Requirement
	for _, r := range p.requirements(out.Pools) {
		if _, taken := out.Selector[r.Key]; len(r.Values) == 1 && !taken {
			out.Selector[r.Key] = r.Values[0]
		} else {
			all = append(all, r)
		}
	}
	if queued := p.pod.Team != "" || p.nodes > 1; queued && len(p.pools) > 0 && p.pools[0].ours() && out.Selector[gpu.PoolLabel] == "" &&
		!slices.ContainsFunc(all, func(r Requirement) bool { return r.Key == gpu.PoolLabel }) {
		// Kueue pins a pod to a pool of its choice, and overlooks the labels by which it does not know them.
		all = append(all, in(gpu.PoolLabel, out.Pools...)...)
	}
	switch {
	case len(p.pools) == 1 && !p.pools[0].ours():
		maps.Copy(out.Selector, p.pools[0].Selector)
	case len(p.pools) > 1 && !p.pools[0].ours():
		for _, c := range p.pools {
			term := slices.Clone(all)
			for key, value := range ordered.All(c.Selector) {
				term = append(term, in(key, value)...)
			}
			if len(term) == 0 {
				return out // This pool is any node at all.
			}
			out.Affinity = append(out.Affinity, term)
		}
		return out
	}
	if len(p.pools) > 0 && p.pools[0].ours() && out.Selector[gpu.PoolLabel] == "" {
		// The scheduler favours the emptiest node, where a small pod would block one that needs all its cards.
		out.Preferred = in(pool.CountLabel, strconv.Itoa(p.size.GPUs))
	}
	if len(all) > 0 {
		out.Affinity = [][]Requirement{all}
	}
	return out
}

// requirements says the wishes in labels. They come from the wishes and not from the pools that happen
// to match, so that a new pool changes no pod that has nothing to do with it.
func (p *placer) requirements(names []string) []Requirement {
	var all []Requirement
	if p.zone != "" {
		all = in(p.zoneLabel(), p.zone)
	}
	ours, byName := len(p.pools) > 0 && p.pools[0].ours(), p.byName || len(p.wishes) == 0
	for _, w := range p.wishes {
		switch {
		case ours:
			all, byName = append(all, w.atBoot...), byName || w.atBoot == nil
		case len(p.pools) == 0 || !isCard(w) || len(p.pools[0].Selector) == 0:
			all = append(all, w.asTyped...)
		}
	}
	switch {
	case !ours:
		return all
	case !byName:
		return append(all, Requirement{Key: gpu.TypeLabel, Operator: "Exists"}, Requirement{Key: pool.SharingLabel, Operator: "DoesNotExist"})
	case len(p.pools) == 1 && p.follows && p.size.GPUs > 0 && !slices.ContainsFunc(p.wishes, isCard):
		all = append(all, in(gpu.TypeLabel, pool.TypeValue(p.pools[0].GPUType))...)
	}
	return append(all, in(gpu.PoolLabel, names...)...)
}

func isCard(w wish) bool { return len(w.atBoot) > 0 && w.atBoot[0].Key == gpu.TypeLabel }
