package gpu

// Target describes a cluster to whatever is deployed on it. Each cluster component offers one; for a
// cluster made elsewhere, write your own. A zero means unknown, and skips the checks that need it.
type Target struct {
	// Platform is the kind of cluster. Left out, it is Generic.
	Platform Platform
	// Owned says that gpukube built the cluster. On any other, a namespace may have been there before,
	// so it is joined and never deleted.
	Owned bool
	// KubernetesVersion is a minor such as "1.35".
	KubernetesVersion string
	// Pools holds the GPU pools by name. Without any, workloads go to whichever node offers a GPU.
	Pools map[string]Nodes
	// System describes the nodes that take workloads without GPUs.
	System Nodes
	// Lacks says what the cluster was built without. Clear a field where you have seen to that yourself.
	Lacks Lacks
}

// Lacks names the parts that a cluster gets only when its args of the same names ask for them. A component
// that needs one of them reports an error, where it would otherwise wait in vain.
type Lacks struct {
	// Disks and Buckets are the storage drivers.
	Disks, Buckets bool
	// Queues is the way from the control plane to Kueue's webhooks.
	Queues bool
}

// Nodes describes the nodes of one pool.
type Nodes struct {
	GPUType     Type
	GPUsPerNode int
	MachineType string
	MaxNodes    int
	Capacity    Capacity
	Zones       []string
	// Selector holds the labels that tell these nodes from all others.
	Selector map[string]string
	// Labels holds what the nodes are labelled with from boot, the Selector included.
	Labels map[string]string
	// Taints lists the nodes' taints. The taint nvidia.com/gpu is tolerated whether listed or not.
	Taints  []Taint
	Sharing Sharing
	// MilliCPU and MemoryMiB are what one node can give to pods, after the system's share.
	MilliCPU  int
	MemoryMiB int
	// EFAs is the number of EFA interfaces on each node, and HugePagesMiB the memory set aside for them.
	EFAs         int
	HugePagesMiB int
}
