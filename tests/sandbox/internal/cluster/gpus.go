package cluster

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

const gpuResource = "nvidia.com/gpu"

// Driver says where a node's NVIDIA driver comes from, and so what must be installed before it offers GPUs.
type Driver int

const (
	// DriverImpossible is an image that has no driver and for which the operator cannot build one.
	DriverImpossible Driver = iota
	// DriverManaged is a platform that brings both driver and device plugin.
	DriverManaged
	// DriverInImage is an image with driver and toolkit, beside which the operator's driver fails.
	DriverInImage
	// DriverFromInstaller needs a pod of a driver installer on the node.
	DriverFromInstaller
	// DriverFromOperator needs the operator's driver and toolkit.
	DriverFromOperator
)

// operand is a part of the operator, which is on unless turned off.
type operand struct {
	Enabled *bool `json:"enabled"`
}

func (o operand) on() bool { return o.Enabled == nil || *o.Enabled }

// policy is what the model reads of a ClusterPolicy's spec.
type policy struct {
	Driver       operand `json:"driver"`
	Toolkit      operand `json:"toolkit"`
	MIGManager   operand `json:"migManager"`
	DevicePlugin struct {
		Enabled *bool `json:"enabled"`
		Config  struct {
			Name    string `json:"name"`
			Default string `json:"default"`
		} `json:"config"`
	} `json:"devicePlugin"`
	MIG struct {
		Strategy string `json:"strategy"`
	} `json:"mig"`
	DaemonSets struct {
		Tolerations []corev1.Toleration `json:"tolerations"`
	} `json:"daemonsets"`
}

// operator is an installed GPU Operator, as its chart rendered it.
type operator struct {
	policy
	// pluginConfigs is the data of the ConfigMap that the policy names.
	pluginConfigs map[string]string
}

// agents says which DaemonSets have a running pod on a node.
type agents struct{ discovery, installer, efa bool }

// gpusOffered returns the resource that a node's device plugin would advertise, and how much of it.
// op is nil where no operator is installed.
func gpusOffered(g Group, node *corev1.Node, running agents, op *operator) (string, int) {
	if g.Driver == DriverManaged {
		return gpuResource, g.GPUs
	}
	if op == nil || !op.reaches(node, running) || !op.hasDriver(g.Driver, running) {
		return gpuResource, 0
	}
	name, devices := op.partition(g, node.Labels["nvidia.com/mig.config"])
	return op.share(name, devices, node.Labels["nvidia.com/device-plugin.config"])
}

func (op *operator) reaches(node *corev1.Node, running agents) bool {
	for _, taint := range node.Spec.Taints {
		tolerated := slices.ContainsFunc(op.DaemonSets.Tolerations, func(t corev1.Toleration) bool {
			return t.ToleratesTaint(logr.Discard(), &taint, false)
		})
		// The DaemonSet controller itself adds tolerations for a node's conditions.
		if !tolerated && taint.Effect != corev1.TaintEffectPreferNoSchedule && !strings.HasPrefix(taint.Key, "node.kubernetes.io/") {
			return false
		}
	}
	optedOut := node.Labels["nvidia.com/gpu.deploy.operands"] == "false" || node.Labels["nvidia.com/gpu.deploy.device-plugin"] == "false"
	return running.discovery && operand{op.DevicePlugin.Enabled}.on() && !optedOut
}

func (op *operator) hasDriver(source Driver, running agents) bool {
	switch source {
	case DriverInImage:
		return !op.Driver.on()
	case DriverFromInstaller:
		return running.installer && !op.Driver.on()
	case DriverFromOperator:
		return op.Driver.on() && op.Toolkit.on()
	default:
		return false
	}
}

func (op *operator) partition(g Group, layout string) (string, int) {
	if layout == "" || layout == "all-disabled" || !op.MIGManager.on() {
		return gpuResource, g.GPUs
	}
	profile, uniform := strings.CutPrefix(layout, "all-")
	devices := g.GPUs * migSlices[g.GPU][profile]
	switch {
	case uniform && op.MIG.Strategy == "single":
		return gpuResource, devices
	case uniform && op.MIG.Strategy == "mixed":
		return "nvidia.com/mig-" + profile, devices
	default:
		return gpuResource, 0
	}
}

// pluginConfig is one entry of the device plugin's ConfigMap.
type pluginConfig struct {
	Version string `json:"version"`
	Sharing struct {
		TimeSlicing struct {
			RenameByDefault bool `json:"renameByDefault"`
			Resources       []struct {
				Name     string `json:"name"`
				Replicas int    `json:"replicas"`
			} `json:"resources"`
		} `json:"timeSlicing"`
	} `json:"sharing"`
}

// share applies time-slicing. A plugin whose entry is missing or invalid does not start, and offers nothing.
func (op *operator) share(name string, devices int, entry string) (string, int) {
	entry = cmp.Or(entry, op.DevicePlugin.Config.Default)
	if entry == "" || op.DevicePlugin.Config.Name == "" {
		return name, devices
	}
	var config pluginConfig
	if err := yaml.Unmarshal([]byte(op.pluginConfigs[entry]), &config); err != nil || config.Version != "v1" {
		return name, 0
	}
	for _, shared := range config.Sharing.TimeSlicing.Resources {
		switch {
		case shared.Replicas < 2:
			return name, 0
		case shared.Name != name:
		case config.Sharing.TimeSlicing.RenameByDefault:
			return name + ".shared", devices * shared.Replicas
		default:
			return name, devices * shared.Replicas
		}
	}
	return name, devices
}
