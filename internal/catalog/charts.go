package catalog

// Chart is a pinned Helm chart.
type Chart struct{ Repository, Name, Version string }

// The charts that gpukube installs.
var (
	// Operator v26.3.3 has been run on GKE and EKS by others, and its defaults work on V100.
	Operator   = Chart{"https://helm.ngc.nvidia.com/nvidia", "gpu-operator", "v26.3.3"}
	Autoscaler = Chart{"https://kubernetes.github.io/autoscaler", "cluster-autoscaler", "9.59.0"}
	EFAPlugin  = Chart{"https://aws.github.io/eks-charts", "aws-efa-k8s-device-plugin", "v0.5.30"}
	Kueue      = Chart{"oci://registry.k8s.io/kueue/charts", "kueue", "0.19.2"}
)

// OperatorRange is the Kubernetes minors that the operator supports, from one version of it on.
type OperatorRange struct {
	From           string
	Oldest, Newest string
}

// OperatorRanges is in order. Versions before the first lack the CDI defaults that our values rely on.
var OperatorRanges = []OperatorRange{
	{"v25.10.0", "1.30", "1.35"},
	{"v26.3.0", "1.32", "1.36"},
	{"v26.7.0", "1.33", "1.36"},
	{"v26.7.2", "1.33", "1.37"},
}

// What the operator's versions mean for old cards.
const (
	NewestOperator = "v26.7.3"
	// OperatorDropsVolta is the first version whose default driver and validator fail on Volta and Pascal.
	OperatorDropsVolta = "v26.7.0"
	LastVoltaDriver    = "580.173.02"
)

// The samples' images.
const (
	CUDASample = "nvcr.io/nvidia/k8s/cuda-sample:vectoradd-cuda12.5.0-ubuntu22.04"
	// TensorFlow 2.17 is the last image that is reported to find a GPU unaided.
	TensorFlow = "tensorflow/tensorflow:2.17.0-gpu"
	// PyTorch 2.9 has one build for Volta to Blackwell.
	PyTorch = "pytorch/pytorch:2.9.1-cuda12.8-cudnn9-runtime"
)
