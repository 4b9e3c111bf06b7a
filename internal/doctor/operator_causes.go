package doctor

import (
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// stall is the step at which a node's GPU software stands. Each step waits for the one before it, so only
// the first one says anything.
type stall struct {
	*Finding
	// object is the pod or controller that shows the stall, where there is one.
	object Object
	// since is when the step began, where that is known.
	since time.Time
	// final is set where waiting cannot help.
	final bool
}

// excuses reports whether a stall is no more than a start that takes its usual time.
func (c *cluster) excuses(started time.Time, s *stall) bool {
	return !s.final && (c.within(started, c.Grace) || c.within(s.since, c.Grace))
}

// remedies holds, for each component that does not come up, its cause and the usual reasons.
var remedies = map[component]struct {
	cause Cause
	fix   string
}{
	operator: {CauseOperator,
		"The operator tolerates no GPU taint, so it needs an untainted node with room (systemPool) that can pull its image."},
	discoveryMaster: {CauseFeatureDiscovery,
		"The master tolerates no GPU taint, so it needs an untainted node with room (systemPool) that can pull its image."},
	discoveryWorker: {CauseFeatureDiscovery,
		"The worker must run on every GPU node: turn nfd.enabled on in the operator's values unless the cluster has its own."},
	driver: {CauseDriver,
		"Usual reasons: no driver image for the node's OS, no egress for kernel packages, nouveau loaded, or a driver too new " +
			"for the card (V100 and P4 end at 580). With driver.enabled off, the node image or an installer must bring the driver."},
	toolkit: {CauseToolkit,
		"Check that toolkit.env names the node's containerd socket and config; on GKE set RUNTIME_CONFIG_SOURCE=file. " +
			"With toolkit.enabled off, the node image must bring the nvidia runtime."},
	validator: {CauseValidator,
		"Read the log of the nvidia-cuda-validator pod. On V100, P100 and P4 set WITH_WORKLOAD=false in validator.cuda.env. " +
			`"system not yet initialized" means that Fabric Manager is not running.`},
	devicePlugin: {CauseDevicePlugin,
		"Usual reasons: the label nvidia.com/device-plugin.config names no entry of the plugin's config, " +
			"the MIG layout is invalid, the node has no driver, or a GPU reports an XID."},
	migManager: {CauseMIG,
		"Check that the label nvidia.com/mig.config names a profile that this GPU has; some clouds need WITH_REBOOT=true in migManager.env."},
}

// blamedFor maps an init container that waits for, or installs, another component to that component.
var blamedFor = map[string]component{
	"driver-validation":       driver,
	"nvidia-driver-installer": driver,
	"toolkit-validation":      toolkit,
}

func notUp(part component, summary string, evidence ...string) *Finding {
	summary = fmt.Sprintf(summary, part)
	return problem(remedies[part].cause, strings.ToUpper(summary[:1])+summary[1:], remedies[part].fix, evidence...)
}

// firstStall follows NVIDIA's order of troubleshooting for a ready node without GPUs.
func (c *cluster) firstStall(n *node) *stall {
	if s := c.operatorStall(); s != nil {
		return s
	}
	if len(c.components[operator]) > 0 && n.components[devicePlugin] == nil {
		if s := c.discoveryStall(n); s != nil {
			return s
		}
	}
	for _, part := range []component{driver, toolkit, validator} {
		if s := c.operandStall(n, part); s != nil {
			return s
		}
	}
	if f := migFailure(n); f != nil {
		return &stall{Finding: f, final: true}
	}
	if s := c.operandStall(n, devicePlugin); s != nil {
		return s
	}

	pod := n.components[devicePlugin]
	switch capacity := gpuCount(n.Status.Capacity); {
	case pod != nil && capacity > 0:
		return &stall{Finding: unhealthyGPUs(n, capacity), since: podCondition(pod, corev1.PodReady).LastTransitionTime.Time}
	case pod != nil:
		f := notUp(devicePlugin, "%s runs but has registered no GPUs.", fmt.Sprintf("see kubectl logs -n %s %s", pod.Namespace, pod.Name))
		return &stall{Finding: f, since: pod.CreationTimestamp.Time}
	case len(c.components[operator])+len(c.components[devicePlugin])+len(c.daemonSets[devicePlugin]) == 0:
		return &stall{final: true, Finding: problem(CauseOperator, "Neither the GPU Operator nor a device plugin is installed.",
			"Install the GPU Operator (operator.enabled, then pulumi up).", "no pod or DaemonSet in the cluster is either of them")}
	default:
		s := &stall{Finding: problem(CauseDevicePlugin, "No device plugin is set to run on the node.",
			"Turn devicePlugin.enabled on in the operator's values, or make the plugin's DaemonSet select this node.",
			"no device plugin DaemonSet selects the node")}
		if pods := c.components[operator]; len(pods) > 0 {
			s.since = pods[0].CreationTimestamp.Time
		}
		return s
	}
}

// operatorStall is nil where the operator runs, and also where nobody tried to install it.
func (c *cluster) operatorStall() *stall {
	return c.deploymentStall(operator)
}

func (c *cluster) deploymentStall(part component) *stall {
	pods := c.components[part]
	if len(pods) == 0 {
		return c.refusal(part)
	}
	if slices.ContainsFunc(pods, isReady) {
		return nil
	}
	h := holdupOf(pods[0])
	return &stall{
		Finding: notUp(part, "%s is not running.", h.evidence...).with("see " + h.logs(pods[0])),
		object:  podObject(pods[0]), since: pods[0].CreationTimestamp.Time, final: h.final(),
	}
}

func (c *cluster) discoveryStall(n *node) *stall {
	if firstLabel(n.Labels, pciLabels) == "" {
		s := c.operandStall(n, discoveryWorker)
		if s == nil {
			s = c.deploymentStall(discoveryMaster)
		}
		if s == nil {
			s = &stall{Finding: notUp(discoveryWorker, "%s has not reported an NVIDIA card.")}
			if pod := n.components[discoveryWorker]; pod != nil {
				s.since = pod.CreationTimestamp.Time
				s.Fix = "Read the worker's log, and check that the machine has a GPU and that NFD reports PCI vendors."
			}
		}
		s.Finding = s.with("no label " + pciLabels[0])
		return s
	}
	for _, key := range []string{"nvidia.com/gpu.deploy.operands", "nvidia.com/gpu.deploy.device-plugin"} {
		if n.Labels[key] == "false" {
			return &stall{final: true, Finding: problem(CauseOperandsDisabled, "A label keeps the operator's pods off the node.",
				"Remove the label from the node and from its pool.", label(n, key))}
		}
	}
	if n.Labels["nvidia.com/gpu.present"] != "true" {
		pod := c.components[operator][0]
		return &stall{since: pod.CreationTimestamp.Time, Finding: problem(CauseOperator, "The GPU Operator has not taken up the node.",
			"Check that the ClusterPolicy exists (kubectl get clusterpolicy) and read the operator's log.", label(n, "nvidia.com/gpu.present"))}
	}
	return nil
}

// operandStall is nil where the component is ready on the node or is not meant to run there.
func (c *cluster) operandStall(n *node, part component) *stall {
	if pod := n.components[part]; pod != nil {
		if isReady(pod) || part == validator && holdupOf(pod).container == "plugin-validation" {
			return nil
		}
		return c.podStall(n, part)
	}
	i := slices.IndexFunc(c.daemonSets[part], func(set *appsv1.DaemonSet) bool {
		matches, _ := nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: set.Spec.Template.Spec}).Match(n.Node)
		return matches
	})
	if i < 0 {
		return nil
	}
	set := c.daemonSets[part][i]
	name := fmt.Sprintf("DaemonSet %s/%s", set.Namespace, set.Name)
	if taint := n.untolerated(set.Spec.Template.Spec.Tolerations); taint != nil {
		cause, key := CauseOperandTaint, "daemonsets.tolerations"
		if part == discoveryWorker {
			cause, key = CauseFeatureDiscovery, "node-feature-discovery.worker.tolerations and daemonsets.tolerations"
		}
		return &stall{final: true, Finding: problem(cause, fmt.Sprintf("The taint %s keeps %s off the node.", taint.ToString(), part),
			fmt.Sprintf("Tolerate it in %s of the operator's values. Helm replaces lists, so repeat the entry for nvidia.com/gpu.", key),
			name+" does not tolerate it")}
	}
	if s := c.refusal(part); s != nil {
		return s
	}
	return &stall{Finding: notUp(part, "%s has no pod on the node.", name+" selects the node"), since: set.CreationTimestamp.Time}
}

// podStall says why the component's pod on the node is not ready.
func (c *cluster) podStall(n *node, part component) *stall {
	pod := n.components[part]
	h := holdupOf(pod)
	s := &stall{object: podObject(pod), since: pod.CreationTimestamp.Time, final: h.final()}
	if f := c.missingRuntime(pod); f != nil && part != driver {
		s.Finding = f
		return s
	}
	if h.cannotPull() && part != driver {
		s.Finding = notUp(part, "%s cannot pull its image.", h.evidence...)
		s.Fix = "Give the node a way out to the image's registry (NAT or a mirror), and check the image's tag."
		return s
	}
	if other, ok := blamedFor[h.container]; ok {
		part = other
	}
	s.Finding = notUp(part, "%s is not ready.", h.evidence...).with("see " + h.logs(pod))
	return s
}

// missingRuntime finds a pod that containerd cannot start for want of the toolkit. Every operand meets that
// error while the toolkit installs, so it counts only until the pod's first container has been made.
func (c *cluster) missingRuntime(pod *corev1.Pod) *Finding {
	e := newest(c.podEvents(pod), "FailedCreatePodSandBox")
	if e == nil || !strings.Contains(e.Message, `no runtime for "nvidia`) {
		return nil
	}
	if h := holdupOf(pod); h.container != "" && h.reason != "PodInitializing" && h.reason != "ContainerCreating" {
		return nil
	}
	return problem(CauseToolkit, "containerd has no nvidia runtime.", remedies[toolkit].fix,
		quote("event on "+podObject(pod).String(), e.Message))
}

// refusal finds a component whose pods the API server does not admit.
func (c *cluster) refusal(part component) *stall {
	e := c.refusals[part]
	if e == nil {
		return nil
	}
	fix := "Remove what refuses the pods; the event names it."
	switch {
	case strings.Contains(e.Message, "PodSecurity"):
		fix = "Label the operator's namespace pod-security.kubernetes.io/enforce=privileged."
	case strings.Contains(e.Message, "insufficient quota to match these scopes"):
		fix = "GKE admits critical pods only under a quota: add a ResourceQuota for the priority classes " +
			"system-node-critical and system-cluster-critical to the operator's namespace."
	case strings.Contains(e.Message, "exceeded quota"):
		fix = "Raise the ResourceQuota of the operator's namespace: each GPU node runs about eight of its pods."
	}
	return &stall{object: involved(e), final: true, Finding: problem(CauseOperator,
		fmt.Sprintf("The API server refuses the pods of %s.", part), fix, quote("event FailedCreate on "+involved(e).String(), e.Message))}
}
