package pool

import (
	"cmp"
	"slices"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/problem"
)

func resolveSystem(l *problem.List, site Site, request gpu.SystemPool) Pool {
	platform := site.Platform
	r := resolver{l, site, "systemPool", &Pool{Name: System, Pool: gpu.Pool{
		MachineType: machineName(cmp.Or(request.MachineType, platform.SystemMachine)),
		MinNodes:    cmp.Or(request.MinNodes, 1),
		MaxNodes:    request.MaxNodes,
		Capacity:    request.Capacity,
		DiskSizeGB:  platform.SystemDiskGB,
		Labels:      map[string]string{gpu.PoolLabel: System},
	}}}
	if r.MaxNodes == 0 {
		r.MaxNodes = r.MinNodes
		if platform.Can(catalog.Autoscaling) {
			r.MaxNodes++
		}
	}
	r.bounds()
	r.chooseCapacity(slices.DeleteFunc(slices.Clone(platform.Capacities), func(c gpu.Capacity) bool { return c != gpu.OnDemand && c != gpu.Spot }))

	machine, known := platform.Machine(r.MachineType)
	r.Machine = machine
	switch {
	case machine.GPUs > 0:
		r.errorf("machineType", "%s has GPUs; give it a pool under gpuPools, and use %s here", machine.Name, platform.SystemMachine)
	case machine.Offer == catalog.TooSmall:
		r.errorf("machineType", "%s is too small for DNS and the operator; use %s or larger", machine.Name, platform.SystemMachine)
	case !known && r.wellFormedMachine():
		r.warnf("machineType", "%s is not in the catalog, so it is used unchecked and its price is unknown; it must be an x86 machine", machine.Name)
	}
	if platform.Name == gpu.GKE {
		// GKE starts the same number of nodes in each zone, so there are no more zones than nodes.
		if r.Zones = []string{site.Zone}; site.Zone == "" {
			zones := platform.AllZones().DefaultsIn(site.Region)
			r.Zones = zones[:min(len(zones), max(r.MinNodes, 1))]
		}
	}
	r.Groups = groups(site, *r.Pool)
	return *r.Pool
}
