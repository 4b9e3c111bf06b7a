package doctor

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// placement is how far a pod gets on the GPU nodes that exist. The scheduler's own message counts every node
// under its first objection, CPU nodes too, so it cannot say which objection matters.
type placement struct {
	// Finding is nil where some node has room; room then names one.
	*Finding
	room string
	// full are the nodes that would do if they were not in use.
	full []*node
	// heldUpBy is the node that would do if it worked.
	heldUpBy *node
}

// request is one resource that a pod asks for, in thousandths.
type request struct {
	name   corev1.ResourceName
	amount int64
}

func (r request) String() string { return r.of(r.amount) + " " + string(r.name) }

// of writes an amount in the unit of the request's resource.
func (r request) of(amount int64) string {
	const mebibyte = 1 << 20
	if bytes := max(amount, 0) / 1000; bytes >= mebibyte {
		return resource.NewQuantity(bytes/mebibyte*mebibyte, resource.BinarySI).String()
	}
	return resource.NewMilliQuantity(max(amount, 0), resource.DecimalSI).String()
}

// requestsOf lists GPUs first, as they are the first thing to report.
func requestsOf(pod *corev1.Pod) []request {
	var gpus, others []request
	all := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})
	for _, name := range slices.Sorted(maps.Keys(all)) {
		switch quantity := all[name]; {
		case quantity.IsZero():
		case isGPUResource(name):
			gpus = append(gpus, request{name, quantity.MilliValue()})
		default:
			others = append(others, request{name, quantity.MilliValue()})
		}
	}
	return append(gpus, others...)
}

// place works once for all pods that ask for the same, as the pods of one job do.
func (c *cluster) place(pod *corev1.Pod) placement {
	requests := requestsOf(pod)
	key := fmt.Sprint(pod.Spec.NodeSelector, requiredAffinity(pod), requests)
	for i := range pod.Spec.Tolerations {
		key += pod.Spec.Tolerations[i].String()
	}
	p, ok := c.placements[key]
	if !ok {
		p = c.narrow(pod, requests)
		c.placements[key] = p
	}
	return p
}

// narrow drops nodes test by test. The test that drops the last of them is the cause.
func (c *cluster) narrow(pod *corev1.Pod, requests []request) placement {
	present := keep(c.nodes, func(n *node) bool { return !n.leaving })
	if len(present) == 0 {
		return placement{Finding: problem(CauseNoGPUNodes, "The cluster has no GPU node, and nothing is adding one.",
			"Add a GPU pool or raise its minNodes. A pool at zero grows only where an autoscaler runs.", "no node has a GPU or a label of one")}
	}

	selector := nodeaffinity.GetRequiredNodeAffinity(pod)
	selected := keep(present, func(n *node) bool {
		matches, _ := selector.Match(n.Node)
		return matches || n.gpus == 0 && matchesOnceLabelled(pod, n)
	})
	if len(selected) == 0 {
		return placement{Finding: selectorMismatch(pod, present)}
	}

	open := keep(selected, func(n *node) bool { return n.untolerated(pod.Spec.Tolerations) == nil })
	if len(open) == 0 {
		return placement{Finding: untoleratedTaint(pod, selected)}
	}

	// A node without GPUs will have the size of its pool's other nodes. Where there are none it may do for any pod.
	peers := map[string]*node{}
	for _, n := range open {
		if n.gpus > 0 {
			peers[n.pool] = n
		}
	}
	sized := func(n *node) *node {
		if n.gpus > 0 {
			return n
		}
		return peers[n.pool]
	}
	large := open
	for _, r := range requests {
		enough := keep(large, func(n *node) bool { return sized(n) == nil || sized(n).most(r) >= r.amount })
		if len(enough) == 0 {
			return placement{Finding: doesNotFit(r, keep(large, func(n *node) bool { return n.gpus > 0 }), large)}
		}
		large = enough
	}

	usable := keep(large, (*node).usable)
	for _, n := range usable {
		if n.shortOf(requests) == nil {
			return placement{room: fmt.Sprintf("node %s has room for the pod", n.Name)}
		}
	}
	// A node that is starting will take the pod, whatever is wrong with the others.
	for _, severity := range []Severity{Waiting, Problem} {
		for _, n := range large {
			if !n.usable() && n.finding != nil && n.finding.Severity == severity && (n.gpus == 0 || n.shortOf(requests) == nil) {
				return placement{Finding: heldUpBy(n), heldUpBy: n}
			}
		}
	}
	return placement{Finding: allInUse(requests, large), full: large}
}

func keep(nodes []*node, wanted func(*node) bool) []*node {
	out := make([]*node, 0, len(nodes))
	for _, n := range nodes {
		if wanted(n) {
			out = append(out, n)
		}
	}
	return out
}

// most is what one pod could have of a resource with the node to itself.
func (n *node) most(r request) int64 { return n.allocatable[r.name] - n.overhead[r.name] }

func (n *node) free(r request) int64 { return n.allocatable[r.name] - n.used[r.name] }

// shortOf returns the first request that the node has no room for now, or nil.
func (n *node) shortOf(requests []request) *request {
	for i, r := range requests {
		if n.free(r) < r.amount {
			return &requests[i]
		}
	}
	return nil
}

func untoleratedTaint(pod *corev1.Pod, nodes []*node) *Finding {
	taint := nodes[0].untolerated(pod.Spec.Tolerations)
	tainted := keep(nodes, func(n *node) bool { return n.untolerated(pod.Spec.Tolerations).MatchTaint(taint) })
	return problem(CauseTaint, fmt.Sprintf("The pod does not tolerate the taint %s.", taint.ToString()),
		fmt.Sprintf("Add the toleration {key: %s, operator: Exists, effect: %s} to the pod.", taint.Key, taint.Effect),
		"the taint is on "+describe(tainted))
}

// doesNotFit covers a request that no node could meet even if it were empty. Sizes come from sized, where it has nodes.
func doesNotFit(r request, sized, all []*node) *Finding {
	var allocatable, most int64
	var offered []string
	for _, n := range sized {
		allocatable, most = max(allocatable, n.allocatable[r.name]), max(most, n.most(r))
		for name, amount := range n.allocatable {
			if amount > 0 && isGPUResource(name) {
				offered = append(offered, string(name))
			}
		}
	}
	switch {
	case allocatable == 0 && isGPUResource(r.name):
		return problem(CauseResourceName, fmt.Sprintf("The pod asks for %s, which its nodes do not offer.", r.name),
			fmt.Sprintf("Ask for %s instead, or select a pool that is shared or partitioned to match.", distinct(offered)),
			fmt.Sprintf("on offer on %s: %s", describe(all), distinct(offered)))
	case allocatable == 0 && strings.Contains(string(r.name), "/"):
		return problem(CauseResourceName, fmt.Sprintf("The pod asks for %s, which its nodes do not offer.", r.name),
			"Remove that request, or install the device plugin that offers it on these nodes.", "missing on "+describe(all))
	}
	fix := "Ask for less, or use a pool with a larger machine."
	if isGPUResource(r.name) {
		fix = "A pod's GPUs come from one node: ask for fewer, spread the job over nodes, or use a pool with more gpusPerNode."
	}
	return problem(CauseTooLarge, fmt.Sprintf("The pod asks for %s, more than one node has.", r), fix,
		fmt.Sprintf("the most that a pod can have on %s is %s", describe(all), r.of(most)))
}

func allInUse(requests []request, nodes []*node) *Finding {
	// Report GPUs, unless they are free somewhere and something else runs out there.
	short := requests[0]
	for _, n := range nodes {
		if r := n.shortOf(requests); r != nil && !isGPUResource(r.name) {
			short = *r
			break
		}
	}
	var free, most int64
	var holders []string
	for _, n := range nodes {
		free, most = free+max(n.free(short), 0), max(most, n.free(short))
		for _, pod := range n.gpuPods {
			holders = append(holders, pod.Namespace+"/"+pod.Name)
		}
	}

	summary := "All GPUs that the pod can use are taken."
	evidence := []string{fmt.Sprintf("the pod asks for %s; free on %s: %s", short, describe(nodes), short.of(free))}
	if most < free {
		evidence[0] += fmt.Sprintf(", at most %s on one node", short.of(most))
	}
	if !isGPUResource(short.name) {
		summary = fmt.Sprintf("GPUs are free, but other pods have taken the %s beside them.", short.name)
	} else if free >= short.amount {
		summary = "Enough GPUs are free, but not on one node."
	}
	if len(holders) > 0 {
		evidence = append(evidence, "GPUs are held by "+distinct(holders))
	}
	return problem(CauseInUse, summary, "Wait for a pod to end, stop one, or let the pool grow (maxNodes).", evidence...)
}

// describe names a set of nodes by their pools.
func describe(nodes []*node) string {
	names := map[string]bool{}
	for _, n := range nodes {
		names[n.pool] = true
	}
	noun := "pool"
	if len(names) > 1 {
		noun = "pools"
	}
	return fmt.Sprintf("%s of %s %s", count(len(nodes), "node"), noun, distinct(slices.Collect(maps.Keys(names))))
}
