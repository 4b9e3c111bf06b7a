package explain

import (
	"fmt"
	"slices"
	"strings"
)

const poolLabel = "gpukube/pool"

// group is what the clouds' node groups have in common. A pool has one for each kind of capacity.
type group struct {
	labels   map[string]string
	taints   []taint
	min, max number
	// size is the number of nodes that the cloud is told to have, where it is told one.
	size     number
	reserved bool
}

type taint struct {
	Key    string `json:"key"`
	Value  string `json:"value"`
	Effect string `json:"effect"`
}

// evicts covers Kubernetes' spelling and the clouds' NO_EXECUTE.
func (t taint) evicts() bool {
	return strings.EqualFold(strings.ReplaceAll(t.Effect, "_", ""), "NoExecute")
}

var capacities = map[string]string{"-od": "on-demand", "-sp": "spot", "-rs": "reserved"}

// poolChange words the change of one group.
type poolChange struct {
	subject
	r             *resource
	before, after group
	// nodes is how a sentence refers to the group's nodes, which may be only some of the pool's.
	nodes string
}

func newPoolChange(r *resource, before, after group) poolChange {
	c := poolChange{r: r, before: before, after: after, nodes: "nodes"}
	c.subject = subject{kindPool, named(after.labels[poolLabel], before.labels[poolLabel], r.name)}
	if capacity := capacities[r.name[max(len(r.name)-3, 0):]]; capacity != "" {
		c.nodes = capacity + " nodes"
	}
	return c
}

const needsSpare = "needs spare machines in its reservation, because new nodes start before the old ones go. " +
	"If the reservation is full the update fails; scale the pool down first."

// whole covers a group that is created, replaced or deleted.
func (c poolChange) whole(p *preview) []Change {
	var changes []Change
	switch c.r.action {
	case Create:
		changes = c.says(None, "gets a group of %s%s.", c.nodes, c.after.bounds())
	case Replace:
		changes = c.says(Disruption, "loses all its %s: their group %s, and every pod on them stops.", c.nodes, c.r.happens())
	default:
		return c.says(Disruption, "loses all its %s: their group is deleted, and every pod on them stops.", c.nodes)
	}
	// A renamed pool is a creation and a deletion, in that order.
	if c.after.reserved && (c.r.action == Replace || slices.ContainsFunc(p.resources, deletesReservedGroup)) {
		changes = append(changes, c.says(Caution, needsSpare)...)
	}
	return changes
}

func deletesReservedGroup(r *resource) bool {
	return r.action == Delete && (strings.HasSuffix(r.name, "-rs") || decode[gkePoolInputs](r.old.Inputs).group(r).reserved)
}

func (g group) bounds() string {
	if !g.max.known {
		return ""
	}
	return fmt.Sprintf(", %d to %d in number", g.min.n, g.max.n)
}

// recycled covers an update that the cloud performs by replacing each node. surges is whether it adds nodes first.
func (c poolChange) recycled(inputs []string, surges bool) []Change {
	if len(inputs) == 0 {
		return nil
	}
	changes := c.says(Disruption, "has its %s recreated in turn%s, and every pod on them restarts.", c.nodes, because(inputs))
	if c.after.reserved && surges {
		changes = append(changes, c.says(Caution, needsSpare)...)
	}
	return changes
}

// resized covers new bounds and a new size.
func (c poolChange) resized() []Change {
	switch {
	case c.before.size.known && mayFall(c.before.size, c.after.size):
		return c.shrinks(c.before.size.String())
	case c.before.max != c.after.max && mayFall(c.before.max, c.after.max):
		return c.says(Disruption, "has the maximum of its %s lowered from %s to %s; any above that may be removed with their pods.",
			c.nodes, c.before.max, c.after.max)
	}
	return c.rebounded()
}

func (c poolChange) shrinks(from string) []Change {
	return c.says(Disruption, "shrinks from %s to %s %s; pods on those that go stop.", from, c.after.size, c.nodes)
}

func (c poolChange) rebounded() []Change {
	if c.before.min.n != c.after.min.n || c.before.max != c.after.max {
		return c.says(None, "gets new bounds for its %s%s.", c.nodes, c.after.bounds())
	}
	return nil
}

// relabelled covers labels and taints, which the clouds change on running nodes.
func (c poolChange) relabelled() []Change {
	var changes []Change
	for _, t := range c.after.taints {
		if t.evicts() && !slices.Contains(c.before.taints, t) {
			changes = append(changes, c.says(Disruption, "gets the NoExecute taint %s on its %s, which evicts every pod that does not tolerate it.",
				named(t.Key, "that the preview does not show"), c.nodes)...)
		}
	}
	differs := func(key string) bool { return c.before.labels[key] != c.after.labels[key] }
	if differs("nvidia.com/mig.config") {
		changes = append(changes, c.says(Disruption, "has the GPUs of its %s partitioned anew (MIG); pods that use them must stop, and nodes may reboot.", c.nodes)...)
	}
	if differs("nvidia.com/device-plugin.config") {
		changes = append(changes, c.says(Disruption, "changes how the GPUs of its %s are shared; the device plugin restarts, "+
			"and running pods may no longer fit.", c.nodes)...)
	}
	return changes
}
