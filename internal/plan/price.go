package plan

import (
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/cost"
	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/place"
	"github.com/gpukube/gpukube/internal/problem"
)

func (p *Plan) price() {
	extras := cost.Extras{NATPerZone: p.EKS.NATPerZone}
	if p.Cloud == Rancher {
		extras.ControlPlaneNodes = max(p.Rancher.ControlPlaneNodes, 1)
	}
	for name, claim := range ordered.All(p.Claims) {
		if !claim.IsBucket {
			extras.Disks = append(extras.Disks, cost.Disk{Name: name, Type: claim.DiskType, SizeGB: claim.SizeGB})
		} else {
			extras.Buckets++
		}
	}
	for _, s := range p.Services {
		if (place.Service{Expose: s.Expose}).Exposure() != place.ExposeCluster {
			extras.LoadBalancers++
		}
	}
	if p.Cloud == Existing {
		p.Cost = cost.Unpriced("a cluster that gpukube did not build")
	} else {
		p.Cost, p.Quotas = cost.Of(p.Cluster, extras), cost.Quotas(p.Cluster, extras.ControlPlaneNodes)
	}

	const key = "maxMonthlyUsd"
	switch ceiling := p.Cost.Total().Max; {
	case p.MaxMonthlyUSD == nil:
	case !ceiling.Known():
		p.Problems.Errorf(key, "%v cannot be held to, since there is no price for %s; remove the limit, or choose what the catalog prices",
			*p.MaxMonthlyUSD, problem.And(p.Cost.Unknown()))
	case ceiling > catalog.USD(*p.MaxMonthlyUSD):
		p.Problems.Errorf(key, "the stack can cost %s a month, which is above %v; lower a pool's maxNodes, or raise the limit", ceiling, *p.MaxMonthlyUSD)
	}
}
