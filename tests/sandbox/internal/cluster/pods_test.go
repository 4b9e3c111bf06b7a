package cluster

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func jobPod(container corev1.Container) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: "default", Name: "train-0", Labels: map[string]string{"job-name": "train"},
			OwnerReferences: []metav1.OwnerReference{{Kind: "Job", Controller: new(true)}},
		},
		Spec: corev1.PodSpec{Containers: []corev1.Container{container}},
	}
}

func TestAPodChoosesItsFate(t *testing.T) {
	assert.Equal(t, Run, ownFate(&corev1.Pod{}))
	assert.Equal(t, Complete, ownFate(jobPod(corev1.Container{Image: "cuda"})))
	assert.Equal(t, Run, ownFate(jobPod(corev1.Container{Image: "registry.example/train"})))
	assert.Equal(t, Fail, ownFate(jobPod(corev1.Container{Env: []corev1.EnvVar{{Name: fateVariable, Value: "fail"}}})))
}

func TestTheLatestMatchingRuleWins(t *testing.T) {
	var rules PodRules
	pod := jobPod(corev1.Container{})
	rules.Add(Unready, "default/train")
	rules.Add(Run, "job-name=other")
	assert.Equal(t, Unready, rules.fate(pod))
	rules.Add(Fail, "job-name=train")
	assert.Equal(t, Fail, rules.fate(pod))
	rules.Clear()
	assert.Equal(t, Complete, rules.fate(pod))
}

func TestAPodRunsBeforeItEnds(t *testing.T) {
	for fate, want := range map[Fate][]corev1.PodPhase{
		Run: {"Running"}, Unready: {"Running"}, Complete: {"Running", "Succeeded"}, Fail: {"Running", "Failed"}, Manual: nil,
	} {
		pod := jobPod(corev1.Container{})
		var phases []corev1.PodPhase
		for status := nextStatus(pod, fate); status != nil; status = nextStatus(pod, fate) {
			pod.Status, phases = *status, append(phases, status.Phase)
		}
		assert.Equal(t, want, phases, fate)
		assert.Equal(t, fate == Run, isReady(pod), fate)
	}
}
