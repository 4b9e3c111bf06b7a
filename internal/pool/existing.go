package pool

import (
	"maps"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/problem"
	"github.com/gpukube/gpukube/internal/syntax"
)

// Describe settles pools that only describe the nodes of a cluster made elsewhere. Nothing is built
// from them, so no cloud's rules apply.
func Describe(l *problem.List, platform catalog.Platform, pools map[string]gpu.Pool) Layout {
	layout := Layout{Site: Site{Platform: platform}}
	if !withinLimit(l, pools) {
		return layout
	}
	for name, request := range ordered.All(pools) {
		r := resolver{l, Site{Platform: catalog.PlatformOf(gpu.Generic)}, "gpuPools." + name, &Pool{Pool: request, Name: name}}
		r.name()
		r.refuseBuildKeys()
		r.describeMachine(platform)
		r.Zones = Tidy(r.Zones)
		r.taints()
		for key, value := range ordered.All(r.Labels) {
			syntax.Label(l, r.path+".labels."+key, key, value)
		}
		r.Labels = maps.Collect(maps.All(r.Labels))
		if r.MachineType != "" {
			r.Labels[MachineLabel] = r.MachineType
		}
		if len(r.Labels) == 0 && len(pools) > 1 {
			r.errorf("labels", "is missing, so these nodes cannot be told from the other pools'; give a label that they have, or machineType")
		}
		if r.Sharing.MIG != "" && r.GPUType == "" {
			r.errorf("gpuType", "is missing, and sharing.mig is checked against it; name the card")
		}
		if r.checkSharing() {
			for key, value := range ordered.All(sharingLabels(r.Sharing)) {
				if key != SharingLabel && r.Labels[key] != value {
					r.notef("sharing", "gpukube does not label these nodes; for its operator to share them, label them %s=%s", key, value)
				}
			}
		}
		layout.Pools = append(layout.Pools, *r.Pool)
	}
	return layout
}

func (r resolver) refuseBuildKeys() {
	for key, set := range ordered.All(map[string]bool{
		"minNodes": r.MinNodes != 0, "capacity": r.Capacity != "", "reservation": r.Reservation != "",
		"diskSizeGb": r.DiskSizeGB != 0, "interconnect": r.Interconnect,
	}) {
		if set {
			r.errorf(key, "has no effect on an existing cluster, where a pool only describes nodes; remove it")
		}
	}
	for key, value := range ordered.All(map[string]int{"maxNodes": r.MaxNodes, "gpusPerNode": r.GPUsPerNode}) {
		if value < 0 || value > mostNodes {
			r.errorf(key, "%d is out of range; use 1 to %d, or leave it out", value, mostNodes)
		}
	}
}

func (r resolver) describeMachine(platform catalog.Platform) {
	if r.MachineType = machineName(r.MachineType); r.MachineType != "" && r.wellFormedMachine() {
		r.Machine, _ = platform.Machine(r.MachineType)
	}
	if r.GPUType == "" {
		r.GPUType = r.Machine.GPU
	}
	if r.GPUsPerNode == 0 {
		r.GPUsPerNode = r.Machine.GPUs
	}
	if card, known := catalog.FindGPU(r.GPUType); known {
		r.Card, r.GPUType = card, card.Type
	} else if r.GPUType != "" {
		r.warnf("gpuType", "%q is not a GPU that gpukube knows, so no check that depends on the card is made", r.GPUType)
	}
}
