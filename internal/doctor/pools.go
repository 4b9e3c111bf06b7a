package doctor

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

func pools(nodes []*node) []Pool {
	byName := map[string][]*node{}
	for _, n := range nodes {
		byName[n.pool] = append(byName[n.pool], n)
	}
	out := []Pool{}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		pool := Pool{Name: name, Nodes: len(byName[name]), GPUs: []Usage{}}
		total, inUse := map[corev1.ResourceName]int64{}, map[corev1.ResourceName]int64{}
		var gpuTypes []string
		for _, n := range byName[name] {
			if n.usable() {
				pool.UsableNodes++
			}
			if gpuType := firstLabel(n.Labels, gpuTypeLabels); gpuType != "" {
				gpuTypes = append(gpuTypes, gpuType)
			}
			for resource, amount := range n.allocatable {
				if isGPUResource(resource) && amount+n.used[resource] > 0 {
					total[resource] += amount / 1000
					inUse[resource] += n.used[resource] / 1000
				}
			}
		}
		pool.GPUType = distinct(gpuTypes)
		for _, resource := range slices.Sorted(maps.Keys(total)) {
			pool.GPUs = append(pool.GPUs, Usage{Resource: string(resource), Total: total[resource], InUse: inUse[resource]})
		}
		out = append(out, pool)
	}
	return out
}
