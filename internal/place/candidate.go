package place

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/pool"
	"github.com/gpukube/gpukube/internal/problem"
)

// candidate is a pool that a pod might run on.
type candidate struct {
	name string
	gpu.Nodes
}

func (c candidate) shared() bool { return c.Sharing != gpu.Sharing{} }

// ours reports whether gpukube labelled the pool's nodes.
func (c candidate) ours() bool { return c.Selector[gpu.PoolLabel] != "" }

// wakesIn reports whether the autoscaler can be relied on to start a node of the pool in a zone.
func (c candidate) wakesIn(platform catalog.Platform, zone string) bool {
	return len(c.Zones) == 0 || slices.Contains(c.Zones, zone) && (platform.AutoscalerSeesZones || len(c.Zones) == 1)
}

func (c candidate) String() string {
	var has []string
	if c.GPUType != "" {
		has = append(has, strings.TrimPrefix(fmt.Sprintf("%d %s", c.GPUsPerNode, c.GPUType), "0 "))
	}
	if c.shared() {
		has = append(has, problem.Count(pool.Slots(c.Nodes), "slice"))
	}
	if c.MilliCPU > 0 {
		has = append(has, cpuAndMemory(c.MilliCPU, c.MemoryMiB)+" for pods")
	} else if c.MemoryMiB > 0 {
		has = append(has, fmt.Sprintf("%dGi for pods", c.MemoryMiB/1024))
	}
	if c.MachineType != "" {
		has = append(has, c.MachineType)
	}
	for key, value := range ordered.All(c.Labels) {
		if !pool.SetByUs(key) {
			has = append(has, key+"="+value)
		}
	}
	return fmt.Sprintf("%s (%s)", c.name, cmp.Or(strings.Join(has, ", "), "not described"))
}

func candidates(target gpu.Target) []candidate {
	all := make([]candidate, 0, len(target.Pools))
	for name, nodes := range ordered.All(target.Pools) {
		all = append(all, candidate{name, nodes})
	}
	return all
}

func keep(pools []candidate, test func(candidate) bool) []candidate {
	var kept []candidate
	for _, c := range pools {
		if test(c) {
			kept = append(kept, c)
		}
	}
	return kept
}
