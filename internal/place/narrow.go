package place

import (
	"slices"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/pool"
	"github.com/gpukube/gpukube/internal/problem"
)

// shape is what a kind of workload adds to its pod's needs.
type shape struct {
	// nodes is the number of nodes that the pods must have at once, all in one pool.
	nodes int
	// follows makes the pod name its pool's card, so that a change of card rolls the pods over to the new
	// nodes before the old ones go. A finished job would run again for that.
	follows bool
}

// placer narrows the pools down for one pod.
type placer struct {
	problems *problem.List
	target   gpu.Target
	platform catalog.Platform
	pod      Pod
	shape
	size   Size
	wishes []wish
	pools  []candidate
	// byName says that the wishes' labels would also admit pools that were ruled out for another reason.
	byName bool
	zone   string
}

func place(l *problem.List, target gpu.Target, pod Pod, s shape) Placement {
	pod.check(l)
	size, sized := pod.size(l)
	p := &placer{problems: l, target: target, platform: catalog.PlatformOf(target.Platform), pod: pod, shape: s, size: size, wishes: pod.wishes(l, target)}
	if !sized || !p.match() || !p.preferWholeCards() || !p.fit() || !p.reachDisks() {
		return Placement{Size: size, Refused: true}
	}
	p.warnOfSlices()
	return p.placement()
}

func (p *placer) errorf(key, format string, args ...any) bool {
	p.problems.Errorf(p.pod.Path+"."+key, format, args...)
	return false
}

func (p *placer) match() bool {
	all := candidates(p.target)
	if p.size.GPUs == 0 && !slices.ContainsFunc(p.wishes, func(w wish) bool { return w.key != "pool" || w.text != pool.System }) {
		p.wishes = nil
		if p.target.System.Selector != nil {
			p.pools = []candidate{{pool.System, p.target.System}}
		}
		return true
	}
	switch {
	case p.size.GPUs == 0 && (p.target.Owned || p.pod.Pool != "" || p.pod.GPUType != ""):
		return p.errorf("gpus", "0 puts the pod on the system pool, but %s asks for %s; remove one of the two", p.wishes[0].key, p.wishes[0].text)
	case p.size.GPUs == 0:
		return true
	case len(all) == 0 && p.pod.Pool != "" && !p.target.Owned:
		return p.errorf("pool", "%q is not described; add it to gpuPools, or use nodeSelector", p.pod.Pool)
	case len(all) > 1 && len(p.wishes) == 0:
		return p.errorf("pool", "is missing, and there are several; set pool, gpuType or nodeSelector to choose among %s", problem.And(all))
	}
	p.pools = all
	for _, w := range p.wishes {
		if p.pools = keep(p.pools, w.matches); len(p.pools) > 0 || len(all) == 0 {
			continue
		}
		if slices.ContainsFunc(all, func(c candidate) bool { return c.ours() && c.GPUType == "" }) && w.key != "pool" {
			return false // The pool that was meant may be one that has been refused itself.
		}
		if _, exists := p.target.Pools[w.text]; w.key == "pool" && !exists {
			return p.errorf("pool", "%q is not a GPU pool; %s", w.text, problem.Suggest(w.text, ordered.Keys(p.target.Pools)))
		}
		return p.errorf(w.key, "no pool matches %s; the pools are %s", p.wished(), problem.And(all))
	}
	return true
}

func (p *placer) wished() string {
	var texts []string
	for _, w := range p.wishes {
		texts = append(texts, w.text)
	}
	return problem.And(texts)
}

// preferWholeCards gives a pod slices only where no pool of whole cards matches.
func (p *placer) preferWholeCards() bool {
	if whole := keep(p.pools, func(c candidate) bool { return !c.shared() }); len(whole) > 0 || len(p.pools) == 0 {
		p.pools = whole
		return true
	}
	p.byName = true
	switch {
	case p.size.GPUs > 1:
		return p.errorf("gpus", "%d slices are not %d cards: they may lie on one card, and give no more of it; use gpus: 1, or a pool of whole cards in place of %s",
			p.size.GPUs, p.size.GPUs, problem.And(p.pools))
	case p.nodes > 1:
		return p.errorf("nodes", "ranks need whole cards, since NCCL does not work across slices; use a pool without sharing in place of %s", problem.And(p.pools))
	}
	return true
}

func (p *placer) fit() bool {
	if len(p.pools) == 0 {
		return true
	}
	roomy := keep(p.pools, func(c candidate) bool { return p.size.perNode(c.Nodes) > 0 })
	if len(roomy) == 0 {
		return p.errorf(p.size.tooLarge(p.pools), "no node offers %s; ask for less, or use a larger machine than %s", p.size, problem.Or(p.pools))
	}
	p.pools = keep(roomy, func(c candidate) bool { return c.MaxNodes == 0 || c.MaxNodes >= p.nodes })
	if len(p.pools) == 0 {
		largest := slices.MaxFunc(roomy, func(a, b candidate) int { return a.MaxNodes - b.MaxNodes })
		return p.errorf("nodes", "%d nodes are more than pool %s may have (%d); raise its maxNodes, or use fewer", p.nodes, largest.name, largest.MaxNodes)
	}
	if p.nodes > 1 {
		p.requestEFA()
	}
	// Kueue chooses a pool by the labels that it knows, and without looking at the size of its nodes.
	p.byName = p.byName || p.nodes > 1 || p.pod.Team != ""
	return true
}

// requestEFA gives each rank its share of a node's EFA interfaces, and keeps the job to pools that have them.
func (p *placer) requestEFA() {
	fast := keep(p.pools, func(c candidate) bool { return c.EFAs > 0 && c.GPUsPerNode > 0 })
	if len(fast) == 0 {
		return
	}
	first := fast[0]
	p.pools = keep(fast, func(c candidate) bool { return c.EFAs == first.EFAs && c.GPUsPerNode == first.GPUsPerNode })
	p.size.EFAs = max(first.EFAs*p.size.GPUs/first.GPUsPerNode, 1)
	// AWS's examples ask for 5120 MiB for a whole node.
	p.size.HugePagesMiB = min(5120, first.HugePagesMiB) * p.size.GPUs / first.GPUsPerNode / 2 * 2
}

func (p *placer) warnOfSlices() {
	for _, c := range keep(p.pools, candidate.shared) {
		if c.Sharing.MIG != "" {
			p.problems.Warnf(p.pod.Path, "gets a %s partition of a card in pool %s, not a whole card; the model must fit in that memory", c.Sharing.MIG, c.name)
		} else {
			p.problems.Warnf(p.pod.Path, "shares a card in pool %s with up to %d other pods and no memory isolation; cap the program's GPU memory, since vLLM and TensorFlow take nearly all by default",
				c.name, c.Sharing.TimeSlices-1)
		}
	}
}
