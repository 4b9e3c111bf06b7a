package doctor

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/klog/v2"
)

// node is a GPU node with what runs on it. Amounts are in thousandths.
type node struct {
	*corev1.Node
	pool string
	gpus int64
	// taints are those that somebody chose, not those that mirror the node's state.
	taints      []corev1.Taint
	allocatable map[corev1.ResourceName]int64
	used        map[corev1.ResourceName]int64
	// overhead is the share of used that DaemonSets take, which no workload can ever have.
	overhead   map[corev1.ResourceName]int64
	gpuPods    []*corev1.Pod
	components map[component]*corev1.Pod
	// leaving is set while an autoscaler removes the node.
	leaving bool
	finding *Finding
}

func newNode(n *corev1.Node) *node {
	out := &node{
		Node:        n,
		pool:        cmp.Or(firstLabel(n.Labels, poolLabels), "(none)"),
		gpus:        gpuCount(n.Status.Allocatable),
		allocatable: map[corev1.ResourceName]int64{},
		used:        map[corev1.ResourceName]int64{},
		overhead:    map[corev1.ResourceName]int64{},
		components:  map[component]*corev1.Pod{},
		leaving:     n.DeletionTimestamp != nil,
	}
	for name, quantity := range n.Status.Allocatable {
		out.allocatable[name] = quantity.MilliValue()
	}
	for _, taint := range n.Spec.Taints {
		switch {
		case taint.Key == "ToBeDeletedByClusterAutoscaler" || taint.Key == "karpenter.sh/disrupted":
			out.leaving = true
		case taint.Effect != corev1.TaintEffectPreferNoSchedule && !mirrorsState(taint.Key):
			out.taints = append(out.taints, taint)
		}
	}
	return out
}

func mirrorsState(taintKey string) bool {
	switch taintKey {
	case corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable, corev1.TaintNodeUnschedulable,
		corev1.TaintNodeMemoryPressure, corev1.TaintNodeDiskPressure, corev1.TaintNodePIDPressure,
		corev1.TaintNodeNetworkUnavailable, "node.cloudprovider.kubernetes.io/uninitialized", "karpenter.sh/unregistered":
		return true
	}
	return false
}

func (n *node) host(pod *corev1.Pod, part component) {
	if old := n.components[part]; part != "" && (old == nil || old.DeletionTimestamp != nil) {
		n.components[part] = pod
	}
	daemon := len(pod.OwnerReferences) > 0 && pod.OwnerReferences[0].Kind == "DaemonSet"
	requests := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})
	for name, quantity := range requests {
		n.used[name] += quantity.MilliValue()
		if daemon {
			n.overhead[name] += quantity.MilliValue()
		}
	}
	if gpuCount(requests) > 0 {
		n.gpuPods = append(n.gpuPods, pod)
	}
}

// untolerated returns the first taint of the node that keeps such a pod away, or nil.
func (n *node) untolerated(tolerations []corev1.Toleration) *corev1.Taint {
	for i := range n.taints {
		if !tolerates(tolerations, &n.taints[i]) {
			return &n.taints[i]
		}
	}
	return nil
}

func tolerates(tolerations []corev1.Toleration, taint *corev1.Taint) bool {
	return scheduling.TolerationsTolerateTaint(klog.Logger{}, tolerations, taint, true)
}

// usable reports whether the scheduler can put a GPU pod on the node now.
func (n *node) usable() bool {
	return n.gpus > 0 && !n.leaving && !n.Spec.Unschedulable && n.unreadiness() == nil
}

// unreadiness returns the condition for which the scheduler avoids the node, or nil.
func (n *node) unreadiness() *corev1.NodeCondition {
	ready := &corev1.NodeCondition{Type: corev1.NodeReady, Status: corev1.ConditionUnknown, Message: "the kubelet has not reported"}
	var pressure *corev1.NodeCondition
	for i := range n.Status.Conditions {
		switch condition := &n.Status.Conditions[i]; condition.Type {
		case corev1.NodeReady:
			ready = condition
		case corev1.NodeDiskPressure, corev1.NodeMemoryPressure, corev1.NodePIDPressure, corev1.NodeNetworkUnavailable:
			if condition.Status == corev1.ConditionTrue {
				pressure = condition
			}
		}
	}
	if ready.Status != corev1.ConditionTrue {
		return ready
	}
	return pressure
}
