package gpu

// Pool asks for a group of like GPU nodes. MaxNodes and one of GPUType and MachineType are enough.
type Pool struct {
	// GPUType is the card, such as L4 or H100. Left out, it follows from the machine type.
	GPUType Type `json:"gpuType"`
	// GPUsPerNode is the number of cards in each node. Left out, it is the fewest on offer.
	GPUsPerNode int `json:"gpusPerNode"`
	// MachineType is the cloud's machine or flavor. Left out, it is the smallest with those cards. With
	// the GPU type and count beside it, a machine or zone that the catalog lacks is accepted.
	MachineType string `json:"machineType"`
	// MinNodes is the least number of nodes, over all zones. Left out, the pool scales from zero.
	MinNodes int `json:"minNodes"`
	// MaxNodes is the greatest number of nodes, over all zones. It is required.
	MaxNodes int `json:"maxNodes"`
	// Capacity is how the nodes are bought: on-demand, spot, spot-first (on-demand when spot runs out),
	// reserved, or block (an EC2 Capacity Block). Left out, it is on-demand.
	Capacity Capacity `json:"capacity"`
	// Reservation is the name (GKE) or ID (EKS) of the reservation or Capacity Block to use.
	Reservation string `json:"reservation"`
	// Zones lists where nodes may start; on EKS by ID or by name. Left out, it is a zonal cluster's own
	// zone, or else the region's zones that sell the machine.
	Zones []string `json:"zones"`
	// DiskSizeGB is the size of each node's boot disk, which holds the images. Left out, it is 200.
	DiskSizeGB int `json:"diskSizeGb"`
	// Labels are put on every node, beside gpukube's own.
	Labels map[string]string `json:"labels"`
	// Taints are put on every node, beside nvidia.com/gpu=present:NoSchedule.
	Taints []Taint `json:"taints"`
	// Sharing splits each card between pods. Left out, a pod gets whole cards.
	Sharing Sharing `json:"sharing"`
	// Interconnect puts the nodes close together in one zone, with EFA on EKS and gVNIC on GKE.
	Interconnect bool `json:"interconnect"`
}

// SystemPool asks for the untainted nodes that run the operator, DNS and workloads without GPUs.
// Its zero value is one small node that may grow to two.
type SystemPool struct {
	// MachineType is a machine without GPUs. Left out, it is the smallest that holds the system's pods.
	MachineType string `json:"machineType"`
	// MinNodes is the least number of nodes. Left out, it is 1.
	MinNodes int `json:"minNodes"`
	// MaxNodes is the greatest number of nodes. Left out, it is one more than the least.
	MaxNodes int `json:"maxNodes"`
	// Capacity is on-demand or spot. Left out, it is on-demand.
	Capacity Capacity `json:"capacity"`
}

// Capacity is a way to buy nodes.
type Capacity string

// The ways to buy nodes.
const (
	OnDemand Capacity = "on-demand"
	Spot     Capacity = "spot"
	// SpotFirst is spot, and on-demand when spot runs out.
	SpotFirst Capacity = "spot-first"
	// Reserved is a Compute Engine or EC2 reservation.
	Reserved Capacity = "reserved"
	// Block is an EC2 Capacity Block.
	Block Capacity = "block"
)

// Sharing splits each card of a pool into slices. Set one field at most.
type Sharing struct {
	// TimeSlices is the number of pods that take turns on one card, with no memory isolation.
	TimeSlices int `json:"timeSlices"`
	// MIG is the profile, such as 1g.5gb, by which each card is partitioned in hardware.
	MIG string `json:"mig"`
}

// Taint keeps pods that do not tolerate it off a node.
type Taint struct {
	// Key is the taint's key. It is required.
	Key string `json:"key"`
	// Value is the taint's value. It is required on EKS, whose autoscaler overlooks a taint without one.
	Value string `json:"value"`
	// Effect is NoSchedule, PreferNoSchedule or NoExecute. Left out, it is NoSchedule.
	Effect Effect `json:"effect"`
}

// Effect is what a taint does, in Kubernetes' spelling. The clouds' own, such as NO_SCHEDULE, is read too.
type Effect string

// The effects of a taint.
const (
	NoSchedule       Effect = "NoSchedule"
	PreferNoSchedule Effect = "PreferNoSchedule"
	NoExecute        Effect = "NoExecute"
)
