package doctor

import (
	"testing"

	"github.com/stretchr/testify/assert"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func gpuTemplate() corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{{Resources: corev1.ResourceRequirements{Limits: resources(oneGPU)}}}}}
}

// queuedJob adds the suspended Job "train" and, given Kueue's message, its Workload.
func (s *stage) queuedJob(message string) *batchv1.Job {
	if message != "" {
		s.workload("Job", message)
	}
	s.Jobs = append(s.Jobs, batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{Namespace: "ml", Name: "train", UID: "owner", Labels: pairs(queueLabel + "=vision")},
		Spec:       batchv1.JobSpec{Suspend: new(true), Template: gpuTemplate()},
	})
	return &s.Jobs[len(s.Jobs)-1]
}

func (s *stage) workload(ownerKind, message string) {
	s.Workloads = append(s.Workloads, Workload{
		ObjectMeta: metav1.ObjectMeta{Namespace: "ml", Name: "train-1", OwnerReferences: []metav1.OwnerReference{{Kind: ownerKind, Name: "train", UID: "owner"}}},
		Spec:       WorkloadSpec{QueueName: "vision", PodSets: []PodSet{{Template: gpuTemplate()}}},
		Status:     WorkloadStatus{Conditions: []metav1.Condition{{Type: "QuotaReserved", Status: metav1.ConditionFalse, Message: message}}},
	})
}

const (
	noFlavor  = "couldn't assign flavors to pod set main: "
	quotaUsed = noFlavor + "insufficient unused quota for nvidia.com/gpu in flavor main, 1 more needed"
)

func TestQueuedJobs(t *testing.T) {
	runCases(t, "job ml/train", []causeCase{
		{"without its Workload", func(s *stage) { s.queuedJob("") }, Waiting, CauseQueued, says("queue vision", "suspended")},
		{"its turn will come", func(s *stage) { s.queuedJob(quotaUsed + ", flavor big doesn't match node affinity") }, Waiting, CauseQueued, says("1 more needed")},
		{"the queue is missing", func(s *stage) { s.queuedJob("LocalQueue vision doesn't exist") }, Problem, CauseQueued, says("missing or stopped")},
		{"larger than the queue", func(s *stage) {
			s.queuedJob(noFlavor + "insufficient quota for nvidia.com/gpu in flavor main, previously considered podsets requests (0) + current podset request (16) > maximum capacity (8)")
		}, Problem, CauseQueued, says("can ever grant")},
		{"no flavor fits", func(s *stage) { s.queuedJob(noFlavor + "flavor main doesn't match node affinity") }, Problem, CauseQueued, says("fits no pool")},
	})
	runCases(t, "jobset ml/train", []causeCase{
		{"another kind of job", func(s *stage) { s.workload("JobSet", quotaUsed) }, Waiting, CauseQueued, says("Workload train-1")},
	})
}

func TestGatedPods(t *testing.T) {
	gated := func(s *stage, gate string) *corev1.Pod {
		pod := s.pending("train", oneGPU)
		pod.UID, pod.Spec.SchedulingGates = "owner", []corev1.PodSchedulingGate{{Name: gate}}
		return pod
	}
	runCases(t, thePod, []causeCase{
		{"by Kueue", func(s *stage) {
			gated(s, "kueue.x-k8s.io/admission").Labels = pairs(queueLabel + "=vision")
			s.workload("Pod", quotaUsed)
		}, Waiting, CauseQueued, says("queue vision", "1 more needed")},
		{"by something else", func(s *stage) { gated(s, "example.com/approval") }, Waiting, CauseQueued, says("example.com/approval")},
	})
}

func TestAJobAndItsWorkloadAreOneFinding(t *testing.T) {
	var s stage
	s.queuedJob(quotaUsed)
	assert.Len(t, s.diagnose().Findings, 1)
}
