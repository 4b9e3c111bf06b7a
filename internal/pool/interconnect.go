package pool

import (
	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/problem"
)

// What a node with EFA offers to pods.
const (
	EFAResource       = "vpc.amazonaws.com/efa"
	HugePagesResource = "hugepages-2Mi"
	// HugePages is the number of 2 MiB pages that AWS's EFA driver sets aside on a node.
	HugePages = 5128
)

// EFAs is the number of EFA interfaces that each node gets.
func (p Pool) EFAs() int {
	if !p.Interconnect {
		return 0
	}
	return p.Machine.EFAs
}

func (r resolver) interconnect() {
	if !r.Interconnect || !r.can("interconnect", catalog.Interconnect) || r.GPUsPerNode == 0 {
		return
	}
	platform := r.site.Platform
	if !platform.HasInterconnect(r.Machine) {
		fast := platform.Machines(func(m catalog.Machine) bool { return m.GPU == r.GPUType && platform.HasInterconnect(m) })
		fix := "remove interconnect, or choose a GPU such as H100"
		if len(fast) > 0 {
			fix = "set machineType to " + problem.Or(names(fast))
		}
		r.errorf("interconnect", "%s has no fast network between nodes that gpukube knows of; %s", r.MachineType, fix)
	} else if platform.Name == gpu.GKE {
		r.notef("interconnect", "on GKE this gives compact placement and gVNIC; GPUDirect is not set up, so NCCL uses plain TCP between nodes")
	}
}
