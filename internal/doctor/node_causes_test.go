package doctor

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
)

const (
	driverApp    = "nvidia-driver-daemonset"
	toolkitApp   = "nvidia-container-toolkit-daemonset"
	validatorApp = "nvidia-operator-validator"
	pluginApp    = "nvidia-device-plugin-daemonset"
	workerSet    = "gpu-operator-node-feature-discovery-worker"
	noRuntime    = `Failed to create pod sandbox: rpc error: code = Unknown desc = failed to get sandbox runtime: no runtime for "nvidia" is configured`
)

var teamTaint = corev1.Taint{Key: "team", Value: "llm", Effect: corev1.TaintEffectNoSchedule}

func addTaint(n *corev1.Node) { n.Spec.Taints = append(n.Spec.Taints, teamTaint) }

func notReady(n *corev1.Node) *corev1.Node {
	n.Status.Conditions[0].Status, n.Status.Conditions[0].Message = corev1.ConditionUnknown, "Kubelet stopped posting node status."
	n.Status.Conditions[0].LastTransitionTime = ago(time.Minute)
	return n
}

func TestNodeState(t *testing.T) {
	runCases(t, "node a", []causeCase{
		{"not ready", func(s *stage) { notReady(s.node("a", 1)) }, Problem, CauseNodeNotReady, says("Kubelet stopped posting")},
		{"not ready a minute after it joined", func(s *stage) { notReady(s.node("a", 0)).CreationTimestamp = ago(time.Minute) },
			Waiting, CauseNodeStarting, says("joined 60s ago")},
		{"disk pressure", func(s *stage) {
			n := s.node("a", 1)
			n.Status.Conditions = append(n.Status.Conditions, corev1.NodeCondition{Type: corev1.NodeDiskPressure, Status: corev1.ConditionTrue})
		}, Problem, CauseNodeNotReady, says("diskSizeGb")},
		{"cordoned", func(s *stage) { s.node("a", 1).Spec.Unschedulable = true }, Problem, CauseNodeCordoned, says("kubectl uncordon")},
		{"cordoned for a driver upgrade", func(s *stage) { s.node("a", 1, driverUpgradeLabel+"=pod-restart-required").Spec.Unschedulable = true },
			Waiting, CauseDriver, says("upgrading the driver")},
		{"a driver upgrade whose image is missing", func(s *stage) {
			s.node("a", 0, driverUpgradeLabel+"=pod-restart-required")
			stuck(s.operand(driverApp, "a"), "nvidia-driver-ctr", "ImagePullBackOff", 0)
		}, Problem, CauseDriver, says("ImagePullBackOff", "pod-restart-required")},
		{"a failed driver upgrade", func(s *stage) { s.node("a", 1, driverUpgradeLabel+"=upgrade-failed").Spec.Unschedulable = true },
			Problem, CauseDriver, says("upgrade-failed")},
		{"one GPU of four is unhealthy", func(s *stage) { s.node("a", 4).Status.Allocatable = resources("nvidia.com/gpu=3") },
			Problem, CauseDevicePlugin, says("3 of the node's 4 GPUs", "XID")},
		{"MIG failed and left the GPU whole", func(s *stage) { s.node("a", 1, migConfigLabel+"=all-1g.5gb", migStateLabel+"=failed") },
			Problem, CauseMIG, says("all-1g.5gb")},
		{"MIG reboots the node", func(s *stage) { notReady(s.node("a", 0, migStateLabel+"=rebooting")) }, Waiting, CauseMIG, says("partitioning")},
		{"it never came back from that reboot", func(s *stage) {
			notReady(s.node("a", 0, migStateLabel+"=rebooting")).Status.Conditions[0].LastTransitionTime = ago(40 * time.Minute)
		}, Problem, CauseNodeNotReady, says("not ready")},
		{"the MIG manager crashes", func(s *stage) {
			s.node("a", 0, migStateLabel+"=pending")
			stuck(s.operand("nvidia-mig-manager", "a"), "nvidia-mig-manager", "CrashLoopBackOff", 5)
		}, Problem, CauseMIG, says("WITH_REBOOT")},
	})
}

func TestNodeWithoutGPUs(t *testing.T) {
	runCases(t, "node a", []causeCase{
		{"nothing installed", func(s *stage) { s.node("a", 0) }, Problem, CauseOperator, says("Neither the GPU Operator nor a device plugin")},
		{"GKE wants a quota for critical pods", func(s *stage) {
			s.node("a", 0)
			s.event("ReplicaSet/gpu-operator/gpu-operator-5d", time.Minute, "FailedCreate", "Error creating: insufficient quota to match these scopes: [{PriorityClass In [system-node-critical]}]")
		}, Problem, CauseOperator, says("add a ResourceQuota", "replicaset gpu-operator/gpu-operator-5d")},
		{"the operator has no node", func(s *stage) {
			s.node("a", 0)
			pod := s.pending("gpu-operator-5d-x")
			pod.Labels = pairs("app=gpu-operator")
		}, Problem, CauseOperator, says("is not scheduled", "untainted node")},
		{"pod security refuses the discovery worker", func(s *stage) {
			s.operand("gpu-operator", "system")
			s.node("a", 0)
			s.daemonSet(workerSet)
			s.event("DaemonSet/gpu-operator/"+workerSet, time.Minute, "FailedCreate", `pods "x" is forbidden: violates PodSecurity "baseline:latest"`)
		}, Problem, CauseOperator, says("pod-security.kubernetes.io/enforce=privileged")},
		{"the discovery worker lacks a toleration, even on a new node", func(s *stage) {
			s.operand("gpu-operator", "system")
			n := s.node("a", 0)
			n.CreationTimestamp = ago(time.Minute)
			addTaint(n)
			s.daemonSet(workerSet)
		}, Problem, CauseFeatureDiscovery, says("team=llm:NoSchedule", "node-feature-discovery.worker.tolerations")},
		{"discovery is off", func(s *stage) { s.operand("gpu-operator", "system"); s.node("a", 0) },
			Problem, CauseFeatureDiscovery, says("nfd.enabled", "no label "+pciLabels[0])},
		{"the discovery master is down", func(s *stage) {
			s.operand("gpu-operator", "system")
			s.node("a", 0)
			s.operand("nfd-worker", "a")
			stuck(s.operand("nfd-master", "system"), "master", "CrashLoopBackOff", 9)
		}, Problem, CauseFeatureDiscovery, says("master is not running")},
		{"the operator ignores the node", func(s *stage) { s.operand("gpu-operator", "system"); s.node("a", 0, pciLabels[0]+"=true") },
			Problem, CauseOperator, says("ClusterPolicy", "no label nvidia.com/gpu.present")},
		{"operands are switched off", func(s *stage) { s.discovered("nvidia.com/gpu.deploy.operands=false") },
			Problem, CauseOperandsDisabled, says("nvidia.com/gpu.deploy.operands=false")},
		{"operands lack a toleration", func(s *stage) { addTaint(s.discovered()); s.daemonSet(driverApp) },
			Problem, CauseOperandTaint, says("daemonsets.tolerations", "DaemonSet gpu-operator/"+driverApp)},
		{"the driver crashes, and all after it wait", func(s *stage) {
			s.discovered()
			stuck(s.operand(pluginApp, "a"), "toolkit-validation", "PodInitializing", 0)
			s.event("Pod/gpu-operator/"+pluginApp+"-x", time.Minute, "FailedCreatePodSandBox", noRuntime)
			stuck(s.operand(toolkitApp, "a"), "driver-validation", "", 0)
			stuck(s.operand(driverApp, "a"), "nvidia-driver-ctr", "CrashLoopBackOff", 7)
		}, Problem, CauseDriver, says("after 7 restarts it exited with code 1", "kubectl logs -n gpu-operator "+driverApp+"-x -c nvidia-driver-ctr")},
		{"the driver builds on a new node", func(s *stage) {
			s.discovered().CreationTimestamp = ago(3 * time.Minute)
			stuck(s.operand(driverApp, "a"), "nvidia-driver-ctr", "", 0)
		}, Waiting, CauseNodeStarting, says("The NVIDIA driver is not ready")},
		{"the driver builds on an old node", func(s *stage) {
			s.discovered()
			stuck(s.operand(driverApp, "a"), "nvidia-driver-ctr", "", 0).CreationTimestamp = ago(3 * time.Minute)
		}, Waiting, CauseNodeStarting, says("The NVIDIA driver is not ready")},
		{"a new node has no driver image", func(s *stage) {
			s.discovered().CreationTimestamp = ago(3 * time.Minute)
			stuck(s.operand(driverApp, "a"), "nvidia-driver-ctr", "ImagePullBackOff", 0)
		}, Problem, CauseDriver, says("no driver image for the node's OS")},
		{"nothing brings a driver", func(s *stage) { s.discovered(); stuck(s.operand(toolkitApp, "a"), "driver-validation", "", 0) },
			Problem, CauseDriver, says("driver.enabled off")},
		{"GKE's own installer fails", func(s *stage) {
			s.node("a", 0)
			stuck(s.operand("nvidia-gpu-device-plugin-small-cos", "a"), "nvidia-driver-installer", "CrashLoopBackOff", 4)
		}, Problem, CauseDriver, says("-c nvidia-driver-installer")},
		{"the toolkit crashes", func(s *stage) {
			s.discovered()
			s.operand(driverApp, "a")
			stuck(s.operand(toolkitApp, "a"), "nvidia-container-toolkit-ctr", "CrashLoopBackOff", 4)
		}, Problem, CauseToolkit, says("containerd socket")},
		{"the toolkit configured the wrong containerd", func(s *stage) {
			s.discovered()
			s.operand(toolkitApp, "a")
			stuck(s.operand(validatorApp, "a"), "driver-validation", "PodInitializing", 0)
			s.event("Pod/gpu-operator/"+validatorApp+"-x", time.Minute, "FailedCreatePodSandBox", noRuntime)
		}, Problem, CauseToolkit, says(`no runtime for "nvidia"`)},
		{"CUDA validation fails, after an early runtime error", func(s *stage) {
			s.discovered()
			stuck(s.operand(validatorApp, "a"), "cuda-validation", "CrashLoopBackOff", 4)
			s.event("Pod/gpu-operator/"+validatorApp+"-x", 50*time.Minute, "FailedCreatePodSandBox", noRuntime)
		}, Problem, CauseValidator, says("WITH_WORKLOAD=false")},
		{"an operand cannot be pulled", func(s *stage) {
			s.discovered()
			stuck(s.operand(validatorApp, "a"), "driver-validation", "ErrImagePull", 0)
		}, Problem, CauseValidator, says("cannot pull its image", "NAT")},
		{"the plugin crashes while the validator waits for it", func(s *stage) {
			s.discovered()
			stuck(s.operand(validatorApp, "a"), "plugin-validation", "CrashLoopBackOff", 4)
			stuck(s.operand(pluginApp, "a"), "config-manager-init", "CrashLoopBackOff", 4)
		}, Problem, CauseDevicePlugin, says("nvidia.com/device-plugin.config", "-c config-manager-init")},
		{"the plugin finds no GPUs", func(s *stage) { s.node("a", 0); s.operand(pluginApp, "a") }, Problem, CauseDevicePlugin, says("registered no GPUs")},
		{"the only GPU is unhealthy", func(s *stage) { s.node("a", 0).Status.Capacity = resources(oneGPU); s.operand(pluginApp, "a") },
			Problem, CauseDevicePlugin, says("0 of the node's 1 GPUs")},
		{"the plugin is off", func(s *stage) { s.discovered() }, Problem, CauseDevicePlugin, says("devicePlugin.enabled")},
		{"the MIG layout is invalid", func(s *stage) {
			s.discovered(migConfigLabel+"=all-balanced", "nvidia.com/gpu.product=NVIDIA-A100-SXM4-40GB-MIG-INVALID")
			stuck(s.operand(pluginApp, "a"), "nvidia-device-plugin", "CrashLoopBackOff", 4)
		}, Problem, CauseMIG, says("all-balanced", "mig.strategy single")},
	})
}

func TestBrokenOperatorShowsWithEveryPoolAtZero(t *testing.T) {
	runCases(t, "pod gpu-operator/gpu-operator-x", []causeCase{
		{"crashing", func(s *stage) { stuck(s.operand("gpu-operator", "system"), "gpu-operator", "CrashLoopBackOff", 5) },
			Problem, CauseOperator, says("The GPU Operator is not running", "CrashLoopBackOff")},
	})
}
