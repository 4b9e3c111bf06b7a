package cost

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/cluster"
	"github.com/gpukube/gpukube/internal/pool"
)

// Quota is one limit of the account, and how much of it the pools need at their maximums.
type Quota struct {
	// Name is what the cloud's console calls the quota, and ID what its API does.
	Name string `json:"name"`
	ID   string `json:"id"`
	// Family is the gpu_family dimension, where Google has one quota for several cards.
	Family string `json:"family,omitzero"`
	// Region is empty for a quota that covers all regions.
	Region string `json:"region"`
	Spot   bool   `json:"spot"`
	Unit   string `json:"unit"`
	Needed int    `json:"needed"`
	// Incomplete says that a machine which the catalog lacks needs more on top.
	Incomplete bool `json:"incomplete,omitzero"`
}

// Quotas lists what the pools need. Reserved nodes need none: their quota was taken with the reservation.
func Quotas(c cluster.Cluster, controlPlaneNodes int) []Quota {
	var all []Quota
	add := func(q Quota) {
		i := slices.IndexFunc(all, func(have Quota) bool { return have.ID == q.ID && have.Family == q.Family })
		if i < 0 {
			all = append(all, q)
			return
		}
		all[i].Needed += q.Needed
		all[i].Incomplete = all[i].Incomplete || q.Incomplete
	}
	for _, p := range c.All() {
		for _, g := range p.Groups {
			switch spot := g.Capacity == gpu.Spot; {
			case p.Reserved() || p.MachineType == "":
			case c.Platform.Vendor == gpu.EKS:
				add(ec2Quota(c.Region, p.Machine, spot, g.Max))
			case c.Platform.Vendor == gpu.GKE:
				for _, q := range computeQuotas(c.Region, p, spot, g.Max) {
					add(q)
				}
			}
		}
	}
	if controlPlaneNodes > 0 {
		machine, _ := c.Platform.Machine(cluster.ControlPlaneMachine)
		add(ec2Quota(c.Region, machine, false, controlPlaneNodes))
	}
	return all
}

func ec2Quota(region string, m catalog.Machine, spot bool, nodes int) Quota {
	families, onDemandCode, spotCode := "Standard", "L-1216C47A", "L-34B43A08"
	switch m.Name[0] {
	case 'g':
		families, onDemandCode, spotCode = "G and VT", "L-DB2E81BA", "L-3819A6DF"
	case 'p':
		families, onDemandCode, spotCode = "P", "L-417A185B", "L-7212CCBC"
	}
	q := Quota{Name: "Running On-Demand " + families + " instances", ID: onDemandCode, Region: region, Spot: spot, Unit: "vCPUs", Needed: nodes * m.VCPUs, Incomplete: m.VCPUs == 0}
	if spot {
		q.Name, q.ID = "All "+families+" Spot Instance Requests", spotCode
	}
	return q
}

// familyQuota lists the cards whose on-demand quota is a dimension of one quota for all GPU families.
var familyQuota = []gpu.Type{gpu.H100, gpu.H100Mega, gpu.RTXPro6000}

func computeQuotas(region string, p pool.Pool, spot bool, nodes int) []Quota {
	regional := func(metric, unit string, each int) Quota {
		if spot {
			metric = "PREEMPTIBLE_" + metric
		}
		return Quota{Name: metric, ID: strings.ReplaceAll(metric, "_", "-") + "-per-project-region", Region: region, Spot: spot, Unit: unit, Needed: nodes * each}
	}
	var all []Quota
	// The A and G series need no CPU quota.
	if metric, ok := map[string]string{"n1": "CPUS", "e2": "CPUS", "n2": "N2_CPUS"}[p.Machine.Family()]; ok {
		if spot {
			metric = "CPUS"
		}
		q := regional(metric, "vCPUs", p.Machine.VCPUs)
		q.Incomplete = p.Machine.VCPUs == 0
		all = append(all, q)
	}
	if p.GPUsPerNode == 0 {
		return all
	}
	model := "NVIDIA_" + cmp.Or(p.Card.Quota, strings.ToUpper(strings.ReplaceAll(strings.TrimPrefix(string(p.GPUType), "nvidia-"), "-", "_")))
	q := regional(model+"_GPUS", "GPUs", p.GPUsPerNode)
	if !spot && slices.Contains(familyQuota, p.GPUType) {
		q.Name, q.ID, q.Family = "GPUS_PER_GPU_FAMILY "+model, "GPUS-PER-GPU-FAMILY-per-project-region", model
	}
	return append(all, q, Quota{Name: "GPUS_ALL_REGIONS", ID: "GPUS-ALL-REGIONS-per-project", Unit: "GPUs", Needed: q.Needed})
}
