package stacks

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/ovh"
	"github.com/gpukube/gpukube/internal/component"
	"github.com/gpukube/gpukube/internal/plan"
)

func init() { clouds[plan.OVH] = cloud{build: buildOVH} }

func buildOVH(ctx *pulumi.Context, p *plan.Plan) (cluster, error) {
	c, err := ovh.NewCluster(ctx, plan.Component, &ovh.ClusterArgs{
		ProjectID: p.OVH.ProjectID, Region: p.OVH.Region, ClusterID: component.Optional(p.OVH.ClusterID),
		GPUPools: p.GPUPools, SystemPool: p.SystemPool, ClusterName: p.ClusterName, KubernetesVersion: p.KubernetesVersion, DeletionProtection: p.DeletionProtection,
	})
	if err != nil {
		return cluster{}, err
	}
	return cluster{c.Target, c.Provider, c.Pools, c.Name, c.Endpoint, c.Kubeconfig}, nil
}
