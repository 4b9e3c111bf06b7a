package cluster

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// exitTerminated is the exit code of a process that SIGTERM ended.
const exitTerminated = 143

// syncPods does the kubelet's work: it reports each bound pod as started, and then as its fate has it.
func (c *Cluster) syncPods() error {
	var errs []error
	for _, pod := range c.seen.pods.list() {
		if pod.Spec.NodeName == "" {
			continue
		}
		fate := c.rules.fate(pod)
		if isKueue(pod) && !c.queueing.answers {
			fate = Unready
		}
		gone := c.drained[pod.Spec.NodeName]
		if status := nextStatus(pod, fate); status != nil && (!gone || pod.DeletionTimestamp != nil) {
			errs = append(errs, unlessStale(c.patch(pods, pod, fields{"status": status}, "status")))
		} else if gone && (pod.DeletionTimestamp == nil || *pod.DeletionGracePeriodSeconds > 0) {
			errs = append(errs, unlessStale(c.remove(pods, pod.Namespace, pod.Name)))
		}
	}
	return errors.Join(errs...)
}

// nextStatus returns the status that a bound pod moves to, or nil where it stays as it is.
func nextStatus(pod *corev1.Pod, fate Fate) *corev1.PodStatus {
	switch {
	case pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed:
		return nil
	case pod.DeletionTimestamp != nil:
		return exited(pod, corev1.PodFailed, "Error", exitTerminated)
	case fate == Manual:
		return nil
	case pod.Status.Phase != corev1.PodRunning || isReady(pod) != (fate != Unready):
		return running(pod, fate != Unready)
	case fate == Complete:
		return exited(pod, corev1.PodSucceeded, "Completed", 0)
	case fate == Fail:
		return exited(pod, corev1.PodFailed, "Error", 1)
	default:
		return nil
	}
}

func isReady(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

func running(pod *corev1.Pod, ready bool) *corev1.PodStatus {
	return podStatus(pod, corev1.PodRunning, ready, corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.Now()}})
}

func exited(pod *corev1.Pod, phase corev1.PodPhase, reason string, code int32) *corev1.PodStatus {
	return podStatus(pod, phase, false, terminated(reason, code))
}

func terminated(reason string, code int32) corev1.ContainerState {
	return corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
		Reason: reason, ExitCode: code, StartedAt: metav1.Now(), FinishedAt: metav1.Now(),
	}}
}

func podStatus(pod *corev1.Pod, phase corev1.PodPhase, ready bool, state corev1.ContainerState) *corev1.PodStatus {
	now, id := metav1.Now(), sha256.Sum256([]byte(pod.UID))
	status := &corev1.PodStatus{Phase: phase, StartTime: cmp.Or(pod.Status.StartTime, &now), PodIP: fmt.Sprintf("10.%d.%d.%d", id[0], id[1], id[2])}
	status.Conditions = slices.DeleteFunc(slices.Clone(pod.Status.Conditions), func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodInitialized || c.Type == corev1.ContainersReady || c.Type == corev1.PodReady
	})
	readiness := corev1.ConditionFalse
	if ready {
		readiness = corev1.ConditionTrue
	}
	status.Conditions = append(status.Conditions,
		corev1.PodCondition{Type: corev1.PodInitialized, Status: corev1.ConditionTrue, LastTransitionTime: now},
		corev1.PodCondition{Type: corev1.ContainersReady, Status: readiness, LastTransitionTime: now},
		corev1.PodCondition{Type: corev1.PodReady, Status: readiness, LastTransitionTime: now})
	for _, c := range pod.Spec.InitContainers {
		status.InitContainerStatuses = append(status.InitContainerStatuses,
			corev1.ContainerStatus{Name: c.Name, Image: c.Image, Ready: true, State: terminated("Completed", 0)})
	}
	for _, c := range pod.Spec.Containers {
		status.ContainerStatuses = append(status.ContainerStatuses, corev1.ContainerStatus{Name: c.Name, Image: c.Image, Ready: ready, State: state})
	}
	return status
}
