package doctor

import (
	"fmt"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var now = time.Date(2026, 12, 1, 12, 0, 0, 0, time.UTC)

func ago(d time.Duration) metav1.Time { return metav1.NewTime(now.Add(-d)) }

// pairs reads "key=value" strings.
func pairs(items ...string) map[string]string {
	out := map[string]string{}
	for _, item := range items {
		key, value, _ := strings.Cut(item, "=")
		out[key] = value
	}
	return out
}

func resources(items ...string) corev1.ResourceList {
	out := corev1.ResourceList{}
	for name, amount := range pairs(items...) {
		out[corev1.ResourceName(name)] = resource.MustParse(amount)
	}
	return out
}

var gpuToleration = corev1.Toleration{Key: wholeGPU, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule}

// stage builds a snapshot. Its methods return the object that they add, valid until the next of its kind is added.
type stage struct{ Snapshot }

// node adds a ready, tainted node of the pool "main" that joined an hour ago.
func (s *stage) node(name string, gpus int, labels ...string) *corev1.Node {
	offer := func() corev1.ResourceList {
		return resources("cpu=8", "memory=32Gi", fmt.Sprintf("nvidia.com/gpu=%d", gpus))
	}
	s.Nodes = append(s.Nodes, corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, CreationTimestamp: ago(time.Hour),
			Labels: pairs(append([]string{"gpukube/pool=main", "gpukube/gpu=l4"}, labels...)...)},
		Spec: corev1.NodeSpec{Taints: []corev1.Taint{{Key: wholeGPU, Value: "present", Effect: corev1.TaintEffectNoSchedule}}},
		Status: corev1.NodeStatus{Capacity: offer(), Allocatable: offer(),
			Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}},
	})
	return &s.Nodes[len(s.Nodes)-1]
}

// pending adds a pod that tolerates the GPU taint and that the scheduler has turned down.
func (s *stage) pending(name string, limits ...string) *corev1.Pod {
	s.Pods = append(s.Pods, corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "ml", Name: name, CreationTimestamp: ago(time.Hour)},
		Spec: corev1.PodSpec{Tolerations: []corev1.Toleration{gpuToleration}, Containers: []corev1.Container{
			{Name: "main", Resources: corev1.ResourceRequirements{Limits: resources(limits...), Requests: resources(limits...)}}}},
		Status: corev1.PodStatus{Phase: corev1.PodPending, Conditions: []corev1.PodCondition{{
			Type: corev1.PodScheduled, Status: corev1.ConditionFalse,
			Message: "0/2 nodes are available: 2 Insufficient nvidia.com/gpu. preemption: 0/2 nodes are available."}}},
	})
	return &s.Pods[len(s.Pods)-1]
}

func (s *stage) running(name, node string, limits ...string) *corev1.Pod {
	pod := s.pending(name, limits...)
	pod.Spec.NodeName = node
	pod.Status = corev1.PodStatus{Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}}
	return pod
}

// operand adds a ready pod of the GPU software.
func (s *stage) operand(app, node string) *corev1.Pod {
	pod := s.running(app+"-x", node)
	pod.Namespace, pod.Labels = "gpu-operator", pairs("app="+app)
	return pod
}

// discovered adds the operator and a node "a" without GPUs that it has labelled.
func (s *stage) discovered(labels ...string) *corev1.Node {
	s.operand("gpu-operator", "system")
	return s.node("a", 0, append(labels, pciLabels[0]+"=true", "nvidia.com/gpu.present=true")...)
}

func (s *stage) daemonSet(name string) {
	s.DaemonSets = append(s.DaemonSets, appsv1.DaemonSet{
		ObjectMeta: metav1.ObjectMeta{Namespace: "gpu-operator", Name: name, CreationTimestamp: ago(time.Hour)},
		Spec:       appsv1.DaemonSetSpec{Template: corev1.PodTemplateSpec{Spec: corev1.PodSpec{Tolerations: []corev1.Toleration{gpuToleration}}}},
	})
}

// stuck makes a container of the pod wait for a reason; an empty reason leaves it running and unready.
func stuck(pod *corev1.Pod, container, reason string, restarts int32) *corev1.Pod {
	status := corev1.ContainerStatus{Name: container, RestartCount: restarts}
	if reason != "" {
		status.State.Waiting = &corev1.ContainerStateWaiting{Reason: reason}
	}
	if restarts > 0 {
		status.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{ExitCode: 1, Reason: "Error"}
	}
	pod.Status = corev1.PodStatus{Phase: corev1.PodPending, InitContainerStatuses: []corev1.ContainerStatus{status}}
	return pod
}

// event adds an event on "Kind/namespace/name".
func (s *stage) event(object string, age time.Duration, reason, message string) {
	parts := strings.Split(object, "/")
	s.Events = append(s.Events, corev1.Event{
		InvolvedObject: corev1.ObjectReference{Kind: parts[0], Namespace: parts[1], Name: parts[2]},
		Reason:         reason, Message: message, LastTimestamp: ago(age),
	})
}

// status writes the Cluster Autoscaler's status as it does itself.
func (s *stage) status(groups ...string) {
	s.AutoscalerStatus = `time: 2026-12-01 11:59:55.1 +0000 UTC
autoscalerStatus: Running
clusterWide:
  health:
    status: Healthy
    lastProbeTime: "2026-12-01T11:59:55.1Z"
nodeGroups:
` + strings.Join(groups, "")
}

func statusGroup(name string, target, maxSize int, scaleUp, errorCode string) string {
	return fmt.Sprintf(`- name: %s
  health:
    status: Healthy
    cloudProviderTarget: %d
    minSize: 0
    maxSize: %d
  scaleUp:
    status: %s
    backoffInfo:
      errorCode: %q
`, name, target, maxSize, scaleUp, errorCode)
}

func (s *stage) diagnose() Report {
	s.Time = now
	return Diagnose(&s.Snapshot, Options{Grace: DefaultGrace})
}
