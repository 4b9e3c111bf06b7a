package cluster

import (
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Fate is what becomes of a pod once it is bound to a node.
type Fate string

// The fates. The model never writes the status of a Manual pod, so that a test can.
const (
	Run      Fate = "run"
	Complete Fate = "complete"
	Fail     Fate = "fail"
	Unready  Fate = "unready"
	Manual   Fate = "manual"
)

// Fates lists every fate.
var Fates = []Fate{Run, Complete, Fail, Unready, Manual}

const (
	fateAnnotation = "sandbox.gpukube.dev/pod"
	fateVariable   = "SANDBOX_POD"
	// endlessImages stand for a user's own long-running programs in examples.
	endlessImages = "registry.example/"
)

// PodRules overrides the fate of chosen pods in every cluster of a run. The zero value has no rules.
type PodRules struct {
	mu    sync.Mutex
	rules []podRule
}

type podRule struct {
	match string
	fate  Fate
}

// Add gives a fate to present and future pods that have the label KEY=VALUE, or else whose
// NAMESPACE/NAME contains match. The latest rule wins.
func (r *PodRules) Add(fate Fate, match string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.rules = append(r.rules, podRule{match, fate})
}

// Clear removes every rule.
func (r *PodRules) Clear() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.rules = nil
}

func (r *PodRules) fate(pod *corev1.Pod) Fate {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, rule := range slices.Backward(r.rules) {
		key, value, isLabel := strings.Cut(rule.match, "=")
		if isLabel && pod.Labels[key] == value || strings.Contains(pod.Namespace+"/"+pod.Name, rule.match) {
			return rule.fate
		}
	}
	return ownFate(pod)
}

func ownFate(pod *corev1.Pod) Fate {
	if fate := pod.Annotations[fateAnnotation]; fate != "" {
		return Fate(fate)
	}
	fate := Run
	if owner := metav1.GetControllerOf(pod); owner != nil && owner.Kind == "Job" {
		fate = Complete
	}
	for _, container := range pod.Spec.Containers {
		for _, variable := range container.Env {
			if variable.Name == fateVariable && variable.Value != "" {
				return Fate(variable.Value)
			}
		}
		if strings.HasPrefix(container.Image, endlessImages) {
			fate = Run
		}
	}
	return fate
}
