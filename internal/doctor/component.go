package doctor

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// component is a part of the software that makes a node offer its GPUs. The value is its name in a sentence.
type component string

const (
	operator        component = "the GPU Operator"
	discoveryMaster component = "the Node Feature Discovery master"
	discoveryWorker component = "the Node Feature Discovery worker"
	driver          component = "the NVIDIA driver"
	toolkit         component = "the NVIDIA container toolkit"
	validator       component = "the operator's validator"
	devicePlugin    component = "the NVIDIA device plugin"
	migManager      component = "the MIG manager"
	draDriver       component = "the NVIDIA DRA driver"
)

// componentOf knows the GPU Operator's pods and those of GKE and of NVIDIA's stand-alone manifests and charts.
func componentOf(name string, labels map[string]string) component {
	switch app := labels["app"]; {
	case app == "gpu-operator":
		return operator
	case labels["app.kubernetes.io/component"] == "nvidia-driver":
		return driver
	case app == "nfd-worker", labels["app.kubernetes.io/name"] == "node-feature-discovery" && labels["role"] == "worker":
		return discoveryWorker
	case app == "nfd-master", labels["app.kubernetes.io/name"] == "node-feature-discovery" && labels["role"] == "master":
		return discoveryMaster
	}
	if part := componentNamed(name); part != operator {
		return part
	}
	return ""
}

// componentNamed tells a component by the name of its pod or controller, which is all that an event has.
func componentNamed(name string) component {
	switch {
	case !strings.Contains(name, "nvidia") && !containsAny(name, "gpu-operator", "node-feature-discovery"):
		return ""
	case strings.Contains(name, "node-feature-discovery-worker"):
		return discoveryWorker
	case strings.Contains(name, "node-feature-discovery-master"):
		return discoveryMaster
	case containsAny(name, "feature-discovery", "mps-control-daemon", "plugin-validator"):
		return ""
	case containsAny(name, "nvidia-driver-", "nvidia-gpu-driver-"):
		return driver
	case strings.Contains(name, "nvidia-container-toolkit"):
		return toolkit
	case strings.Contains(name, "nvidia-operator-validator"):
		return validator
	case containsAny(name, "nvidia-device-plugin", "nvidia-gpu-device-plugin"):
		return devicePlugin
	case strings.Contains(name, "nvidia-mig-manager"):
		return migManager
	case strings.Contains(name, "nvidia-dra-driver"):
		return draDriver
	case strings.HasPrefix(name, "gpu-operator"):
		return operator
	}
	return ""
}

// isValidationPod picks out the validator's own short GPU pods, whose node is diagnosed instead.
func isValidationPod(pod *corev1.Pod) bool {
	return pod.Labels["app"] == "nvidia-cuda-validator" || pod.Labels["app"] == "nvidia-device-plugin-validator"
}

func podCondition(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == kind {
			return condition
		}
	}
	return corev1.PodCondition{}
}

func isReady(pod *corev1.Pod) bool {
	return podCondition(pod, corev1.PodReady).Status == corev1.ConditionTrue
}

// holdup is the first container of a pod that is neither done nor ready.
type holdup struct {
	container string
	evidence  []string
	// reason is the kubelet's word for a waiting container, such as CrashLoopBackOff.
	reason   string
	restarts int32
}

func holdupOf(pod *corev1.Pod) holdup {
	statuses := slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
	i := slices.IndexFunc(statuses, func(s corev1.ContainerStatus) bool {
		return !s.Ready && (s.State.Terminated == nil || s.State.Terminated.ExitCode != 0)
	})
	if i < 0 {
		evidence := fmt.Sprintf("%s is %s and not ready", podObject(pod), pod.Status.Phase)
		if scheduled := podCondition(pod, corev1.PodScheduled); scheduled.Message != "" {
			evidence = quote(podObject(pod).String()+" is not scheduled", scheduled.Message)
		}
		return holdup{evidence: []string{evidence}}
	}

	status := statuses[i]
	h := holdup{container: status.Name, restarts: status.RestartCount}
	state, ended := "running and not finished or ready", status.LastTerminationState.Terminated
	switch {
	case status.State.Waiting != nil:
		h.reason = status.State.Waiting.Reason
		state = strings.TrimSpace(h.reason + " " + status.State.Waiting.Message)
	case status.State.Terminated != nil:
		state, ended = "failed", status.State.Terminated
	}
	h.evidence = []string{quote(fmt.Sprintf("%s, container %s", podObject(pod), status.Name), state)}
	if ended != nil {
		source := fmt.Sprintf("after %s it exited with code %d", count(int(status.RestartCount), "restart"), ended.ExitCode)
		h.evidence = append(h.evidence, quote(source, ended.Reason+" "+ended.Message))
	}
	return h
}

func (h holdup) cannotPull() bool {
	return slices.Contains([]string{"ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull"}, h.reason)
}

func (h holdup) cannotCreate() bool {
	return h.reason == "CreateContainerConfigError" || h.reason == "CreateContainerError"
}

// final reports whether more time will not help. Operands crash once or twice while containerd restarts under them.
func (h holdup) final() bool {
	return h.cannotPull() || h.restarts >= 3
}

// logs is the command that shows why the container is held up.
func (h holdup) logs(pod *corev1.Pod) string {
	if h.container == "" || h.cannotPull() {
		return fmt.Sprintf("kubectl describe pod -n %s %s", pod.Namespace, pod.Name)
	}
	return fmt.Sprintf("kubectl logs -n %s %s -c %s", pod.Namespace, pod.Name, h.container)
}
