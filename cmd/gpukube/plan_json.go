package main

import (
	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/cost"
	"github.com/gpukube/gpukube/internal/plan"
	"github.com/gpukube/gpukube/internal/problem"
)

// planJSON is read by users' programs, so it only ever grows. No list in it is null.
type planJSON struct {
	Version    int            `json:"version"`
	Cloud      string         `json:"cloud"`
	Pools      []poolJSON     `json:"pools"`
	Workloads  []workloadJSON `json:"workloads"`
	MonthlyUSD cost.Monthly   `json:"monthlyUsd"`
	Cost       cost.Estimate  `json:"cost"`
	Quotas     []cost.Quota   `json:"quotas"`
	Problems   problem.List   `json:"problems"`
}

type poolJSON struct {
	Name        string       `json:"name"`
	GPUType     gpu.Type     `json:"gpuType"`
	GPUsPerNode int          `json:"gpusPerNode"`
	MachineType string       `json:"machineType"`
	MinNodes    int          `json:"minNodes"`
	MaxNodes    int          `json:"maxNodes"`
	Zones       []string     `json:"zones"`
	Capacity    gpu.Capacity `json:"capacity"`
	// SlicesPerNode is the nvidia.com/gpu that a node offers: its cards, unless they are shared.
	SlicesPerNode int         `json:"slicesPerNode"`
	SliceHourUSD  catalog.USD `json:"sliceHourUsd"`
}

type workloadJSON struct {
	Name      string   `json:"name"`
	Pools     []string `json:"pools"`
	Kind      string   `json:"kind"`
	Namespace string   `json:"namespace"`
	Pods      int      `json:"pods"`
	GPUs      int      `json:"gpus"`
}

func newPlanJSON(p *plan.Plan) planJSON {
	out := planJSON{
		Version: 1, Cloud: p.Cloud, Pools: []poolJSON{}, Workloads: []workloadJSON{},
		MonthlyUSD: p.Cost.Total(), Cost: p.Cost, Quotas: orEmpty(p.Quotas), Problems: orEmpty(p.Problems),
	}
	for _, pool := range p.Cluster.Pools {
		out.Pools = append(out.Pools, poolJSON{
			pool.Name, pool.GPUType, pool.GPUsPerNode, pool.MachineType, pool.MinNodes, pool.MaxNodes, orEmpty(pool.Zones),
			pool.Capacity, pool.Slots(), cost.SliceHour(p.Cluster.Site, pool),
		})
	}
	for _, w := range p.Workloads {
		out.Workloads = append(out.Workloads, workloadJSON{w.Pod.Name, orEmpty(w.Pools), w.Kind, w.Pod.NamespaceName(), w.Pods, w.Size.GPUs})
	}
	return out
}

func orEmpty[S ~[]T, T any](list S) S { return append(S{}, list...) }
