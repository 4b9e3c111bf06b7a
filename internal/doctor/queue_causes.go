package doctor

import (
	"cmp"
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
)

const queueLabel = "kueue.x-k8s.io/queue-name"

// queuedJobs finds GPU work that has no pods because Kueue holds it back.
func (c *cluster) queuedJobs(s *Snapshot) map[Object]*Finding {
	found := map[Object]*Finding{}
	for i := range s.Jobs {
		job := &s.Jobs[i]
		// A Job that is suspended outside any queue was paused by its owner.
		queue := job.Labels[queueLabel]
		if queue != "" && isSuspended(job) && c.inScope(job.Namespace) && wantsGPU(&job.Spec.Template.Spec) {
			found[Object{Kind: "Job", Namespace: job.Namespace, Name: job.Name}] = inQueue(queue, c.workloads[job.UID], "the Job is suspended")
		}
	}
	// Other kinds, such as JobSet and RayJob, are known only through their Workload.
	for i := range s.Workloads {
		w := &s.Workloads[i]
		if len(w.OwnerReferences) == 0 || !c.inScope(w.Namespace) || w.is("Admitted") || w.is("Finished") ||
			!slices.ContainsFunc(w.Spec.PodSets, func(set PodSet) bool { return wantsGPU(&set.Template.Spec) }) {
			continue
		}
		owner := Object{Kind: w.OwnerReferences[0].Kind, Namespace: w.Namespace, Name: w.OwnerReferences[0].Name}
		if owner.Kind != "Pod" && found[owner] == nil {
			found[owner] = inQueue(w.Spec.QueueName, w, "Workload "+w.Name+" is not admitted")
		}
	}
	return found
}

func isSuspended(job *batchv1.Job) bool {
	finished := slices.ContainsFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool {
		return (c.Type == batchv1.JobComplete || c.Type == batchv1.JobFailed) && c.Status == corev1.ConditionTrue
	})
	return job.Spec.Suspend != nil && *job.Spec.Suspend && !finished && job.DeletionTimestamp == nil
}

func (w *Workload) is(condition string) bool {
	return meta.IsStatusConditionTrue(w.Status.Conditions, condition)
}

func (c *cluster) gated(pod *corev1.Pod) *Finding {
	gates := make([]string, len(pod.Spec.SchedulingGates))
	for i, gate := range pod.Spec.SchedulingGates {
		gates[i] = gate.Name
	}
	evidence := "scheduling gates: " + distinct(gates)
	if queue := pod.Labels[queueLabel]; queue != "" {
		return inQueue(queue, c.workloads[pod.UID], evidence)
	}
	return waiting(CauseQueued, "The pod waits behind a scheduling gate.", "Wait for the controller that set the gate to lift it.", evidence)
}

// inQueue tells a wait for one's turn from a wait that cannot end, by the texts of Kueue's scheduler and
// workload controller. w may be nil.
func inQueue(queue string, w *Workload, evidence string) *Finding {
	f := waiting(CauseQueued, fmt.Sprintf("It waits in the queue %s.", queue),
		"Wait for the team's other jobs to end, or raise its share (teams).", evidence)
	if w == nil {
		return f
	}
	reserved := meta.FindStatusCondition(w.Status.Conditions, "QuotaReserved")
	if reserved == nil {
		return f
	}
	f = f.with(quote("Kueue", cmp.Or(reserved.Message, reserved.Reason)))
	switch {
	case containsAny(reserved.Message, "insufficient unused quota"): // some flavor will do, in time
	case containsAny(reserved.Message, "doesn't exist", "is inactive"):
		return problem(CauseQueued, fmt.Sprintf("It waits in the queue %s, which is missing or stopped.", queue),
			"Name a LocalQueue of this namespace in the label "+queueLabel+", and check that its ClusterQueue is active.", f.Evidence...)
	case containsAny(reserved.Message, "> maximum capacity", "unavailable in ClusterQueue"):
		return problem(CauseQueued, fmt.Sprintf("It asks for more than the queue %s can ever grant.", queue),
			"Ask for less, or raise the team's share or let it borrow (teams).", f.Evidence...)
	case containsAny(reserved.Message, "untolerated taint", "doesn't match node affinity"):
		return problem(CauseQueued, fmt.Sprintf("It fits no pool of the queue %s.", queue),
			"Select and tolerate a pool in which the team has a share (teams).", f.Evidence...)
	}
	return f
}
