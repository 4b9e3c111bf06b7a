package doctor

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// The texts matched here are those of the Cluster Autoscaler (processors/status, core/scaleup/orchestrator,
// clusterstate and its GCE and AWS providers), of GKE's variant of it, and of Karpenter.

var (
	// triggeredGroup finds each group in "pod triggered scale-up: [{NAME 0->1 (max: 4)}]".
	triggeredGroup = regexp.MustCompile(`\{(\S+) \d+->\d+`)
	// nominatedClaim finds the claim in "Pod should schedule on: nodeclaim/NAME".
	nominatedClaim = regexp.MustCompile(`nodeclaim/([^\s,]+)`)
)

// lastAutoscalerEvent returns the newest thing that an autoscaler said about a pod, or nil.
func lastAutoscalerEvent(events []*corev1.Event) *corev1.Event {
	for _, e := range slices.Backward(events) {
		switch e.Reason {
		case "TriggeredScaleUp", "NotTriggerScaleUp", "FailedScaleUp", "Nominated":
			return e
		case "FailedScheduling":
			if strings.HasPrefix(e.Message, "Failed to schedule pod") { // Karpenter's, not the scheduler's
				return e
			}
		}
	}
	return nil
}

// wantsNode reports whether one more node, perhaps of a pool that is now empty, is the likely cure.
func (p placement) wantsNode() bool {
	return p.Finding != nil && p.heldUpBy == nil && (p.Cause == CauseInUse || p.Cause == CauseNoGPUNodes || p.Cause == CauseSelector)
}

// autoscalerVerdict is nil where the autoscaler knows no more than the existing nodes show. It outranks them
// otherwise, because only the autoscaler sees the pools that are at zero.
func (c *cluster) autoscalerVerdict(pod *corev1.Pod, local placement) *Finding {
	events := c.podEvents(pod)
	last := lastAutoscalerEvent(events)
	switch {
	case last == nil && local.wantsNode():
		return c.silentAutoscaler(pod, local)
	case last == nil:
		return nil
	case last.Reason == "TriggeredScaleUp", last.Reason == "Nominated":
		return c.scaleUp(last, local)
	case last.Reason == "FailedScaleUp":
		return cloudFailure(last.Message, quoteEvent(last))
	case local.Finding == nil || local.heldUpBy != nil:
		return nil
	}

	trigger := newest(events, "TriggeredScaleUp", "Nominated")
	failure := newest(events, "FailedScaleUp")
	if !local.wantsNode() && trigger == nil && failure == nil {
		return nil
	}
	var f *Finding
	switch {
	case strings.Contains(last.Message, "in backoff after failed scale-up"):
		f = c.backoff(pod, trigger, failure, local)
	case containsAny(last.Message, "max total nodes in cluster reached", "exceeded quota: ", "max cluster "):
		f = problem(CausePoolAtMaximum, "The cluster has reached the autoscaler's own limit on nodes or resources.",
			"Raise the autoscaler's limit that the event names, or wait for a pod to end.")
	// The autoscaler lists every full group, whether or not the pod could run there. A full group has nodes,
	// so it matters only if some existing node would do for the pod.
	case strings.Contains(last.Message, "max node group size reached") && local.Cause == CauseInUse,
		containsAny(last.Message, "exceed limits for nodepool", "limits have been exhausted for nodepool"):
		f = atMaximum(local)
	case trigger != nil && last.Reason == "FailedScheduling":
		f = c.failureAfter(trigger)
	}
	if f == nil && local.Cause != CauseInUse {
		f = templateMismatch(pod, last.Message, local)
	}
	if f == nil {
		return nil
	}
	return f.with(quoteEvent(last))
}

// autoscalerRemarks is evidence to add to a cause that the existing nodes show.
func (c *cluster) autoscalerRemarks(pod *corev1.Pod) []string {
	var remarks []string
	if last := lastAutoscalerEvent(c.podEvents(pod)); last != nil {
		remarks = append(remarks, quoteEvent(last))
	}
	if c.autoscaler.trouble != "" {
		remarks = append(remarks, c.autoscaler.trouble)
	}
	return remarks
}

// scaleUp follows a request for a node to its outcome.
func (c *cluster) scaleUp(trigger *corev1.Event, local placement) *Finding {
	if f := c.failureAfter(trigger); f != nil {
		return f.with(quoteEvent(trigger))
	}
	asked := lastSeen(trigger)
	// Karpenter repeats its event while it waits, so there the first one tells when the node was asked for.
	if trigger.Reason == "Nominated" && !trigger.FirstTimestamp.IsZero() {
		asked = trigger.FirstTimestamp.Time
	}
	switch n := local.heldUpBy; {
	case n != nil && n.CreationTimestamp.After(asked):
		return nil // the node came
	case c.within(asked, c.Grace):
		return waiting(CauseScalingUp, "The autoscaler is adding a node for the pod.", "Wait: a GPU node takes several minutes to start.",
			"asked for "+c.ago(asked), quoteEvent(trigger))
	case local.wantsNode():
		return scaleUpFailed("asked for "+c.ago(asked)+", and no node has joined for the pod", quoteEvent(trigger))
	}
	return nil
}

// failureAfter finds the failure of the scale-up that an event announced, or nil.
func (c *cluster) failureAfter(trigger *corev1.Event) *Finding {
	if claim := nominatedClaim.FindStringSubmatch(trigger.Message); claim != nil {
		if e := newest(c.events[Object{Kind: "NodeClaim", Name: claim[1]}], "InsufficientCapacityError"); e != nil {
			return cloudFailure(e.Reason+" "+e.Message, quoteEvent(e))
		}
	}
	var first *Finding
	for _, match := range triggeredGroup.FindAllStringSubmatch(trigger.Message, -1) {
		f := c.groupFailure(match[1], trigger)
		if f == nil {
			return nil // this group may still deliver
		}
		if first == nil {
			first = f
		}
	}
	return first
}

// groupFailure finds why a group did not grow, leaving out events from before since. Events come first, as
// only they have the cloud's whole message.
func (c *cluster) groupFailure(name string, since *corev1.Event) *Finding {
	for _, e := range slices.Backward(c.autoscaler.failures) {
		if containsAny(e.Message, "group "+name+" ", "group "+name+":") && (since == nil || !lastSeen(e).Before(lastSeen(since))) {
			return cloudFailure(e.Message, quoteEvent(e))
		}
	}
	for _, g := range c.autoscaler.groups {
		if g.Name == name && g.ScaleUp.Status == "Backoff" {
			reason := g.ScaleUp.BackoffInfo.ErrorCode + " " + g.ScaleUp.BackoffInfo.ErrorMessage
			return cloudFailure(reason, quote("node group "+g.shortName()+" is backing off", reason))
		}
	}
	return nil
}

// backoff looks behind "in backoff after failed scale-up", which gives no reason.
func (c *cluster) backoff(pod *corev1.Pod, trigger, failure *corev1.Event, local placement) *Finding {
	if failure != nil {
		return cloudFailure(failure.Message, quoteEvent(failure))
	}
	if trigger != nil {
		if f := c.failureAfter(trigger); f != nil {
			return f
		}
	}
	groups := c.autoscaler.groupsFor(pod, trigger, local.full)
	for _, g := range groups {
		if g.ScaleUp.Status == "Backoff" {
			return c.groupFailure(g.Name, nil)
		}
	}
	if len(groups) < len(c.autoscaler.groups) {
		return allAtMaximum(groups, local) // the group that backs off is not this pod's
	}
	return scaleUpFailed()
}

// silentAutoscaler covers a pod that has no event. The autoscaler writes none for a pod that fits on a node
// which is already on its way, and events expire after an hour.
func (c *cluster) silentAutoscaler(pod *corev1.Pod, local placement) *Finding {
	groups := c.autoscaler.groupsFor(pod, nil, local.full)
	for _, g := range groups {
		if g.ScaleUp.Status == "InProgress" && c.within(pod.CreationTimestamp.Time, c.Grace) {
			return waiting(CauseScalingUp, "The autoscaler is adding a node for the pod.", "Wait: a GPU node takes several minutes to start.",
				quote("node group "+g.shortName(), fmt.Sprintf("growing to %s", count(g.Health.Target, "node"))))
		}
	}
	if f := allAtMaximum(groups, local); f != nil {
		return f
	}
	if c.autoscaler.running && c.within(pod.CreationTimestamp.Time, reactionTime) {
		return waiting(CauseScalingUp, "The pod needs a new node, and the autoscaler has not answered yet.", "Look again in a minute.",
			"the pod was made "+c.ago(pod.CreationTimestamp.Time), local.Summary)
	}
	return nil
}

func allAtMaximum(groups []nodeGroup, local placement) *Finding {
	if local.Cause != CauseInUse || len(groups) == 0 || slices.ContainsFunc(groups, func(g nodeGroup) bool { return g.Health.Target < g.Health.MaxSize }) {
		return nil
	}
	g := groups[0]
	return atMaximum(local).with(quote("node group "+g.shortName(), fmt.Sprintf("%d of at most %s", g.Health.Target, count(g.Health.MaxSize, "node"))))
}

func atMaximum(local placement) *Finding {
	return problem(CausePoolAtMaximum, "The pool is at its maximum size, and has no room for the pod.",
		"Raise the pool's maxNodes (with Karpenter, the NodePool's limits), or wait for a pod to end.", local.Evidence...)
}

// templateMismatch reads why the autoscaler's model of an empty pool does not take the pod. The message joins
// the objections of all pools, CPU pools too.
func templateMismatch(pod *corev1.Pod, message string, local placement) *Finding {
	gpuTaint := &corev1.Taint{Key: wholeGPU, Value: "present", Effect: corev1.TaintEffectNoSchedule}
	tainted := containsAny(message, "untolerated taint", "had taint", "did not tolerate")
	tooSmall := containsAny(message, "Insufficient ", "no instance type has enough resources")
	tooLarge := problem(CauseTooLarge, "The pod would not fit on a new node of any pool.",
		"Ask for less, or use a larger machine. The autoscaler knows of shares and MIG slices in an empty pool only if it is told (node-template tags on EKS).")
	switch late := lateLabel(pod); {
	case tainted && !tolerates(pod.Spec.Tolerations, gpuTaint) && local.Cause == CauseNoGPUNodes:
		return problem(CauseTaint, "The pod does not tolerate the taint of the empty GPU pools.",
			"Add the toleration {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule} to the pod, and one for any other taint of the pool.")
	case tooSmall && hasSelector(pod) && local.wantsNode():
		return tooLarge // some pool passed the selector
	case local.Cause != CauseNoGPUNodes:
		return nil
	case late != "":
		return problem(CauseSelector, fmt.Sprintf("The pod selects on %s, which a pool at zero does not have.", late), selectByPool)
	case tainted:
		return problem(CauseTaint, "The pod does not tolerate a taint of an empty pool.",
			"Add a toleration for each taint of the pool. If the pod has them all, check its selector.")
	case containsAny(message, "node affinity/selector", "incompatible requirements"):
		return problem(CauseSelector, "No pool, empty or not, matches the pod's selector.", selectByPool)
	case tooSmall:
		return tooLarge
	}
	return nil
}

// cloudFailure classifies the cloud's reason for not giving a node.
func cloudFailure(reason string, evidence ...string) *Finding {
	switch reason = strings.ToLower(reason); {
	case containsAny(reason, "quota", "vcpulimitexceeded", "maxspotinstancecountexceeded", "instancelimitexceeded"):
		return problem(CauseCloudQuota, "The cloud refused a node because the account's quota is used up.",
			"Ask for more GPU quota in this region: GPUs on Google Cloud, vCPUs of the G or P family on AWS. Spot has a quota of its own.", evidence...)
	case containsAny(reason, "reservation"):
		return problem(CauseStockOut, "The pool's reservation has no machine to give.",
			"Check that the reservation is active, in the pool's zone, for its machine type and not used up.", evidence...)
	// On AWS the Cluster Autoscaler reports every failed launch in these words.
	case containsAny(reason, "placeholder-cannot-be-fulfilled", "cannot provision any more instances"):
		return problem(CauseStockOut, "AWS launched no instance: it is out of this type, or the account's vCPU quota is used up.",
			"See which with aws autoscaling describe-scaling-activities. For stock, add zones or another GPU type; for quota, ask for more vCPUs.", evidence...)
	case containsAny(reason, "ip_space_exhausted", "ip space"):
		return problem(CauseScaleUpFailed, "The subnet has no addresses left for another node.", "Widen the node or pod range.", evidence...)
	case containsAny(reason, "resource_pool_exhausted", "out of resources", "does not have enough resources", "insufficient_capacity",
		"insufficientcapacity", "insufficientinstancecapacity", "unfulfillablecapacity"):
		return problem(CauseStockOut, "The cloud has no such GPU machine free in the pool's zones.",
			"The autoscaler keeps trying. To get one sooner, add zones, allow another GPU type or capacity, or reserve machines.", evidence...)
	}
	return scaleUpFailed(evidence...)
}

func scaleUpFailed(evidence ...string) *Finding {
	return problem(CauseScaleUpFailed, "The autoscaler asked for a node and did not get one.",
		"Read the node group's activity in the cloud's console. Quota, stock and nodes that cannot reach the API server are the usual reasons.", evidence...)
}
