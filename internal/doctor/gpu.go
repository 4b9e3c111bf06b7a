package doctor

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// wholeGPU is the usual resource name, and also the key of the usual taint.
const wholeGPU = "nvidia.com/gpu"

// poolLabels name a node's pool; the first that a node has counts.
var poolLabels = []string{
	"gpukube/pool",
	"cloud.google.com/gke-nodepool",
	"eks.amazonaws.com/nodegroup",
	"alpha.eksctl.io/nodegroup-name",
	"karpenter.sh/nodepool",
	"kubernetes.azure.com/agentpool",
	"nodepool",
	corev1.LabelInstanceTypeStable,
}

// gpuTypeLabels name a node's GPU; the first that a node has counts.
var gpuTypeLabels = []string{"gpukube/gpu", "nvidia.com/gpu.product", "cloud.google.com/gke-accelerator"}

// pciLabels are what Node Feature Discovery sets for an NVIDIA card, by its configuration.
var pciLabels = []string{
	"feature.node.kubernetes.io/pci-10de.present",
	"feature.node.kubernetes.io/pci-0300_10de.present",
	"feature.node.kubernetes.io/pci-0302_10de.present",
}

// gpuMarks are other labels that give a GPU away, with the value that does.
var gpuMarks = map[string]string{
	"nvidia.com/gpu.present":           "true",
	"kubernetes.azure.com/accelerator": "nvidia",
	"node.k8s.ovh/type":                "gpu",
}

// ec2GPUFamily matches EC2's G and P families. g4ad, whose GPU is AMD's, is taken out by name.
var ec2GPUFamily = regexp.MustCompile(`^(p|g|gr)\d[a-z0-9-]*\.`)

// isGPUResource also accepts near misses such as nvidia.com/gpus, so that they are diagnosed and not overlooked.
func isGPUResource(name corev1.ResourceName) bool {
	rest, ok := strings.CutPrefix(string(name), "nvidia.com/")
	return ok && len(rest) >= 3 && (strings.EqualFold(rest[:3], "gpu") || strings.EqualFold(rest[:3], "mig"))
}

func wantsGPU(spec *corev1.PodSpec) bool {
	for _, containers := range [][]corev1.Container{spec.Containers, spec.InitContainers} {
		for i := range containers {
			if gpuCount(containers[i].Resources.Limits) > 0 {
				return true
			}
		}
	}
	return false
}

func gpuCount(resources corev1.ResourceList) int64 {
	var total int64
	for name, quantity := range resources {
		if isGPUResource(name) {
			total += quantity.Value()
		}
	}
	return total
}

// isGPUNode has to know a GPU node on which nothing works, so it also trusts what the cloud says at boot.
func isGPUNode(n *corev1.Node) bool {
	if strings.HasPrefix(n.Labels["nvidia.com/gpu.workload.config"], "vm-") {
		return false // its GPUs go to virtual machines, under other resource names
	}
	for key, value := range gpuMarks {
		if n.Labels[key] == value {
			return true
		}
	}
	machine := n.Labels[corev1.LabelInstanceTypeStable]
	return gpuCount(n.Status.Capacity) > 0 || gpuCount(n.Status.Allocatable) > 0 ||
		firstLabel(n.Labels, gpuTypeLabels) != "" || firstLabel(n.Labels, pciLabels) != "" ||
		ec2GPUFamily.MatchString(machine) && !strings.HasPrefix(machine, "g4ad.") ||
		slices.ContainsFunc(n.Spec.Taints, func(t corev1.Taint) bool { return t.Key == wholeGPU })
}

func firstLabel(labels map[string]string, keys []string) string {
	for _, key := range keys {
		if value := labels[key]; value != "" {
			return value
		}
	}
	return ""
}
