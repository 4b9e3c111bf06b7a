package pool

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/problem"
)

// Target describes the pools to the operator, the workloads and the queues. It shares nothing with the layout.
func (l Layout) Target(owned bool, kubernetesVersion string) gpu.Target {
	target := gpu.Target{Platform: l.Platform.Name, Owned: owned, KubernetesVersion: kubernetesVersion, Pools: map[string]gpu.Nodes{}}
	for _, p := range l.All() {
		nodes := gpu.Nodes{
			GPUType: p.GPUType, GPUsPerNode: p.GPUsPerNode, MachineType: p.MachineType, MaxNodes: p.MaxNodes, Capacity: p.Capacity,
			Zones: slices.Clone(p.Zones), Selector: maps.Clone(p.Labels), Labels: maps.Clone(p.Labels),
			Taints: slices.Clone(p.Taints), Sharing: p.Sharing,
		}
		if len(p.Groups) > 0 {
			nodes.Selector = map[string]string{gpu.PoolLabel: p.Name}
		}
		nodes.MilliCPU, nodes.MemoryMiB = allocatable(l.Platform.Name, p.Machine)
		if p.EFAs() > 0 {
			nodes.EFAs, nodes.HugePagesMiB = p.EFAs(), 2*HugePages
			nodes.MemoryMiB -= nodes.HugePagesMiB
		}
		if p.Name == l.System.Name && p.GPUsPerNode == 0 {
			target.System = nodes
		} else {
			target.Pools[p.Name] = nodes
		}
	}
	return target
}

// allocatable estimates what a node has left for pods, after the kubelet's reservations by each cloud's
// formula and the requests of the DaemonSets that run on every node.
func allocatable(platform gpu.Platform, m catalog.Machine) (milliCPU, memoryMiB int) {
	if m.VCPUs > 0 {
		milliCPU = m.VCPUs*1000 - int(tiered(float64(m.VCPUs*1000), []tier{{1000, .06}, {1000, .01}, {2000, .005}}, .0025))
	}
	if m.MemoryGiB == 0 {
		return 0, 0
	}
	const eviction = 100
	memory := m.MemoryGiB * 1024
	if platform == gpu.EKS {
		// The guest sees about 7.5% less than EC2 lists, and the kubelet keeps 11 MiB for each pod it could run.
		pods := min(15*m.VCPUs, 250)
		return max(milliCPU-200, 0), int(memory*0.925) - 255 - 11*pods - eviction - 100
	}
	reserved := tiered(memory, []tier{{4096, .25}, {4096, .2}, {8192, .1}, {112 * 1024, .06}}, .02)
	return max(milliCPU-400, 0), int(memory*0.975-reserved) - eviction - 400
}

type tier struct{ size, share float64 }

func tiered(amount float64, tiers []tier, beyond float64) float64 {
	total := 0.0
	for _, t := range tiers {
		total += min(amount, t.size) * t.share
		amount -= min(amount, t.size)
	}
	return total + amount*beyond
}

// Settle checks a Target that a caller may have written by hand, and returns it with its spellings settled.
func Settle(l *problem.List, target gpu.Target) gpu.Target {
	var platforms []gpu.Platform
	for _, p := range catalog.Platforms {
		platforms = append(platforms, p.Name)
	}
	platform, known := problem.Match(cmp.Or(target.Platform, gpu.Generic), platforms)
	if !known {
		l.Errorf("target.platform", "%q is not a platform; %s", target.Platform, problem.Suggest(target.Platform, platforms))
	}
	pools := make(map[string]gpu.Nodes, len(target.Pools))
	for name, nodes := range ordered.All(target.Pools) {
		if card, ok := catalog.FindGPU(nodes.GPUType); ok {
			nodes.GPUType = card.Type
		}
		nodes.Taints = slices.Clone(nodes.Taints)
		for i, taint := range nodes.Taints {
			if nodes.Taints[i].Effect, known = EffectOf(taint.Effect); !known {
				l.Errorf("target.pools."+name+".taints", "%q is not an effect; use %s", taint.Effect, problem.Or(effects))
			}
		}
		if len(nodes.Selector) == 0 && len(target.Pools) > 1 && !target.Owned && len(nodes.Labels) > 0 {
			nodes.Selector = nodes.Labels
		}
		pools[name] = nodes
	}
	target.Platform, target.Pools = platform, pools
	return target
}

// Slots is the number of nvidia.com/gpu that each node offers, or 0 where that is unknown.
func Slots(n gpu.Nodes) int {
	card, _ := catalog.FindGPU(n.GPUType)
	return n.GPUsPerNode * card.Slices(n.Sharing)
}
