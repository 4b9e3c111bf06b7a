package doctor

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

const selectByPool = "Select on a label that the pool has from boot, such as gpukube/pool or gpukube/gpu."

func requiredAffinity(pod *corev1.Pod) *corev1.NodeSelector {
	if affinity := pod.Spec.Affinity; affinity != nil && affinity.NodeAffinity != nil {
		return affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	}
	return nil
}

func hasSelector(pod *corev1.Pod) bool {
	return len(pod.Spec.NodeSelector) > 0 || requiredAffinity(pod) != nil
}

// setAfterBoot reports whether feature discovery sets the label. A pool at zero has no such label, so an
// autoscaler never grows it for a pod that selects on one.
func setAfterBoot(key string) bool {
	return strings.HasPrefix(key, "nvidia.com/gpu.") || strings.HasPrefix(key, "nvidia.com/cuda.") ||
		strings.HasPrefix(key, "feature.node.kubernetes.io/")
}

// lateLabel returns a key of the pod's selector that is set after boot, or "".
func lateLabel(pod *corev1.Pod) string {
	keys := slices.Sorted(maps.Keys(pod.Spec.NodeSelector))
	if affinity := requiredAffinity(pod); affinity != nil {
		for _, term := range affinity.NodeSelectorTerms {
			for _, expression := range term.MatchExpressions {
				keys = append(keys, expression.Key)
			}
		}
	}
	if i := slices.IndexFunc(keys, setAfterBoot); i >= 0 {
		return keys[i]
	}
	return ""
}

// matchesOnceLabelled reports whether only labels that feature discovery has yet to set keep the pod off the node.
func matchesOnceLabelled(pod *corev1.Pod, n *node) bool {
	for key, want := range pod.Spec.NodeSelector {
		if got, ok := n.Labels[key]; got != want && (ok || !setAfterBoot(key)) {
			return false
		}
	}
	return requiredAffinity(pod) == nil
}

// selectorMismatch names the first term of the pod's selector that leaves no node, and what the nodes have instead.
func selectorMismatch(pod *corev1.Pod, nodes []*node) *Finding {
	for _, key := range slices.Sorted(maps.Keys(pod.Spec.NodeSelector)) {
		want := pod.Spec.NodeSelector[key]
		var values []string
		matching := keep(nodes, func(n *node) bool {
			got, ok := n.Labels[key]
			if ok {
				values = append(values, got)
			}
			return ok && got == want
		})
		if len(matching) > 0 {
			nodes = matching
			continue
		}

		summary := fmt.Sprintf("No GPU node matches the pod's selector %s=%s.", key, want)
		evidence := fmt.Sprintf("on %s the label is %s", describe(nodes), distinct(values))
		switch {
		case key == wholeGPU && len(values) == 0:
			return problem(CauseSelector, summary, "nvidia.com/gpu is a resource, and nothing sets it as a label. Remove it from the selector.",
				"the label is missing on "+describe(nodes))
		case len(values) == 0:
			return problem(CauseSelector, summary, selectByPool, "the label is missing on "+describe(nodes))
		case slices.ContainsFunc(values, func(v string) bool { return v == want+"-SHARED" || strings.HasPrefix(v, want+"-MIG-") }):
			return problem(CauseSelector, summary, "Sharing adds -SHARED or -MIG-<profile> to the product's name. "+selectByPool, evidence)
		default:
			return problem(CauseSelector, summary, "Select one of the values that the nodes have, or add a pool with this one.", evidence)
		}
	}

	var terms []string
	for _, term := range requiredAffinity(pod).NodeSelectorTerms {
		var all []string
		for _, e := range slices.Concat(term.MatchExpressions, term.MatchFields) {
			all = append(all, strings.TrimSpace(fmt.Sprintf("%s %s %s", e.Key, e.Operator, strings.Join(e.Values, ","))))
		}
		terms = append(terms, strings.Join(all, " and "))
	}
	return problem(CauseSelector, "No GPU node matches the pod's node affinity.", selectByPool,
		quote("required", strings.Join(terms, ", or ")), "it fails on "+describe(nodes))
}
