//go:build gke || !(eks || ovh || rancher || existing)

package stacks

import (
	"cmp"
	"errors"
	"strconv"

	"github.com/pulumi/pulumi-gcp/sdk/v7/go/gcp/cloudquota"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/gke"
	"github.com/gpukube/gpukube/internal/component"
	"github.com/gpukube/gpukube/internal/cost"
	"github.com/gpukube/gpukube/internal/plan"
)

func init() { clouds[plan.GKE] = cloud{buildGKE, googleLimit} }

func buildGKE(ctx *pulumi.Context, p *plan.Plan) (cluster, error) {
	c, err := gke.NewCluster(ctx, plan.Component, &gke.ClusterArgs{
		Location: p.GKELocation(), GPUPools: p.GPUPools, SystemPool: p.SystemPool, ClusterName: p.ClusterName, KubernetesVersion: p.KubernetesVersion,
		NetworkCIDR: p.NetworkCIDR, AllowedCIDRs: p.AllowedCIDRs, PrivateEndpoint: p.PrivateEndpoint, Labels: p.Labels, DeletionProtection: p.DeletionProtection,
		Network: component.Optional(p.GKE.Network), Subnetwork: component.Optional(p.GKE.Subnetwork),
		PodRange: p.GKE.PodRange, ServiceRange: p.GKE.ServiceRange, MasterCIDR: p.GKE.MasterCIDR, CloudDriver: !p.OperatorOn(),
		Buckets: buckets[gke.BucketAccess](p), Teams: p.Teams, SecurityGroup: p.GKE.SecurityGroup, Queues: p.Queued(),
	})
	if err != nil {
		return cluster{}, err
	}
	return cluster{c.Target, c.Provider, c.Pools, c.Name, c.Endpoint, c.Kubeconfig}, nil
}

func googleLimit(ctx *pulumi.Context, p *plan.Plan, q cost.Quota) (float64, error) {
	info, err := cloudquota.GetSQuotaInfo(ctx, &cloudquota.GetSQuotaInfoArgs{
		Parent: "projects/" + p.Account.GCPProject, Service: "compute.googleapis.com", QuotaId: q.ID,
	})
	if err != nil {
		return 0, err
	}
	// The most specific entry comes first, and a dimension that it leaves out matches anything.
	for _, entry := range info.DimensionsInfos {
		if cmp.Or(entry.Dimensions["region"], q.Region) == q.Region && cmp.Or(entry.Dimensions["gpu_family"], q.Family) == q.Family {
			if len(entry.Details) == 0 {
				return 0, nil // Google leaves a zero out.
			}
			return strconv.ParseFloat(cmp.Or(entry.Details[0].Value, "0"), 64)
		}
	}
	return 0, errors.New("the answer has no entry for this region")
}
