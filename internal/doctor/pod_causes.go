package doctor

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// reactionTime is how long the scheduler and an autoscaler may take to answer a new pod.
const reactionTime = 2 * time.Minute

// diagnosePod returns why a pending GPU pod is not running.
func (c *cluster) diagnosePod(pod *corev1.Pod) *Finding {
	if pod.Spec.NodeName != "" {
		return c.diagnoseBoundPod(pod)
	}
	if len(pod.Spec.SchedulingGates) > 0 {
		return c.gated(pod)
	}
	// The condition has the text of the scheduler's last FailedScheduling event and, unlike it, does not expire.
	verdict := podCondition(pod, corev1.PodScheduled).Message
	f := c.diagnoseUnscheduled(pod, verdict)
	if verdict == "" {
		return f
	}
	// What follows is about freeing room by force, which says nothing of the cause.
	verdict, _, _ = strings.Cut(verdict, " preemption:")
	verdict = strings.TrimSuffix(verdict, " no new claims to deallocate,")
	return f.with(quote("scheduler", verdict))
}

func (c *cluster) diagnoseUnscheduled(pod *corev1.Pod, verdict string) *Finding {
	switch {
	case pod.Status.NominatedNodeName != "":
		return waiting(CausePodStarting, "The scheduler is making room for the pod.", "Wait for the pods that it displaces to end.",
			"nominated node "+pod.Status.NominatedNodeName)
	case containsAny(verdict, `persistentvolumeclaim "`, "unbound immediate PersistentVolumeClaims"):
		return problem(CauseVolume, "A volume claim of the pod is missing or has no volume.",
			"Create the claim, or see why it is not bound with kubectl describe pvc.")
	}

	local := c.place(pod)
	if f := c.autoscalerVerdict(pod, local); f != nil {
		return f
	}
	switch {
	case local.Finding != nil:
		return local.with(c.autoscalerRemarks(pod)...)
	case containsAny(verdict, "volume node affinity conflict", "PersistentVolume's node affinity", "available persistent volumes"):
		return problem(CauseVolume, "The pod's disk is not in the zone of any node with room.",
			"Give the pool a node in the disk's zone (zones), or use a disk in one of the pool's zones.", local.room)
	case containsAny(verdict, "pod group is not ready", "PodGroup"):
		return waiting(CauseQueued, "The pod waits for the rest of its group.", "Wait until there is room for the whole group.")
	case verdict != "":
		return problem(CauseOther, "A node has room, but another rule keeps the pod off it.",
			"Follow the scheduler's message: look at pod affinity, topology spread, host ports and the node's pod limit.", local.room)
	case c.within(pod.CreationTimestamp.Time, reactionTime):
		return waiting(CausePodStarting, "The scheduler has not placed the pod yet.", "Wait a moment.", local.room)
	default:
		return problem(CauseOther, "No scheduler has looked at the pod.", "Check that the scheduler that the pod names is running.",
			"schedulerName is "+cmp.Or(pod.Spec.SchedulerName, corev1.DefaultSchedulerName), local.room)
	}
}

// diagnoseBoundPod covers a pod that has its node and GPUs, and whose containers have not started.
func (c *cluster) diagnoseBoundPod(pod *corev1.Pod) *Finding {
	h := holdupOf(pod)
	if n := c.nodeByName[pod.Spec.NodeName]; n != nil && n.finding != nil && n.unreadiness() != nil {
		return heldUpBy(n)
	}
	if f := c.missingRuntime(pod); f != nil {
		return f
	}
	switch {
	case h.cannotPull():
		return problem(CauseImage, "The node cannot pull the pod's image.",
			"Check the image's name and tag, and the credentials for a private registry (registries).", h.evidence...)
	case h.cannotCreate(), h.final():
		return problem(CauseOther, "The pod has its GPUs, but a container does not start.",
			"Follow the kubelet's message; a missing Secret or a failing init container is the usual reason.", h.evidence...)
	}

	// The kubelet repeats these every two minutes or so, and a first attempt often fails.
	const repeats = 5 * time.Minute
	bound := podCondition(pod, corev1.PodScheduled).LastTransitionTime.Time
	e := newest(c.podEvents(pod), "FailedMount", "FailedAttachVolume", "FailedCreatePodSandBox", "Pulling")
	switch {
	case e == nil:
		return podStarting(pod, h.evidence...)
	case e.Reason == "Pulling" || c.within(bound, reactionTime) || c.now.Sub(lastSeen(e)) > repeats:
		return podStarting(pod, quoteEvent(e))
	case e.Reason == "FailedCreatePodSandBox":
		return problem(CauseOther, "The node cannot set up the pod.",
			"Follow the kubelet's message; the network plugin or a subnet without free addresses is the usual reason.", quoteEvent(e))
	default:
		return problem(CauseVolume, "The node cannot mount a volume of the pod.",
			"Follow the event: a disk serves one node at a time, and a bucket needs access for the pod's service account.", quoteEvent(e))
	}
}

func podStarting(pod *corev1.Pod, evidence ...string) *Finding {
	return waiting(CausePodStarting, "The pod has its GPUs and is starting.", "Wait: a GPU image can take many minutes to pull.",
		"on node "+pod.Spec.NodeName).with(evidence...)
}

// heldUpBy passes a node's cause on to a pod that needs the node.
func heldUpBy(n *node) *Finding {
	f := *n.finding
	f.Summary = "The pod waits for a GPU node that is out of use. " + f.Summary
	f.Evidence = []string{fmt.Sprintf("see node %s of pool %s", n.Name, n.pool)}
	return &f
}
