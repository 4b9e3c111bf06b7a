// Package gpu holds the plain types that gpukube's components share.
//
// A [Pool] is a request: a GPU and a size. A cluster component turns its pools into a [Target], which
// says what the nodes are. The operator, the workloads and the queues derive all that they need from
// the Target, so nobody states a pool twice.
package gpu

// Type names a GPU model. Wherever one is read, the spellings that clouds and guides use mean the same:
// T4, tesla-t4, nvidia-tesla-t4 and "NVIDIA T4".
type Type string

// The GPUs in the catalog. `gpukube gpus` shows where each is sold.
const (
	P4         Type = "P4"
	T4         Type = "T4"
	V100       Type = "V100"
	V100x32GB  Type = "V100-32GB"
	V100S      Type = "V100S"
	RTX5000    Type = "RTX-5000"
	A10        Type = "A10"
	A10G       Type = "A10G"
	L4         Type = "L4"
	L40S       Type = "L40S"
	A100x40GB  Type = "A100-40GB"
	A100x80GB  Type = "A100-80GB"
	H100       Type = "H100"
	H100Mega   Type = "H100-Mega"
	RTXPro6000 Type = "RTX-PRO-6000"
	H200       Type = "H200"
	B200       Type = "B200"
	B300       Type = "B300"
)

// Platform is a kind of Kubernetes cluster. It decides who installs the driver and what a cluster can do.
type Platform string

// The platforms. Generic is any cluster whose nodes run containerd on a plain Linux without a driver.
const (
	GKE     Platform = "gke"
	EKS     Platform = "eks"
	OVH     Platform = "ovh"
	RKE2    Platform = "rke2"
	Generic Platform = "generic"
)

// What every GPU node of a gpukube cluster carries from boot.
const (
	// PoolLabel's value is the pool's name. System nodes have it too, with the value "system".
	PoolLabel = "gpukube/pool"
	// TypeLabel's value is the pool's Type in lower case.
	TypeLabel = "gpukube/gpu"
	// Resource is what a pod requests, be it a card or a slice. It is also the key of the nodes' taint.
	Resource = "nvidia.com/gpu"
)
