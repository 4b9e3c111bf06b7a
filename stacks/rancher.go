package stacks

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/rancher"
	"github.com/gpukube/gpukube/internal/component"
	"github.com/gpukube/gpukube/internal/plan"
)

func init() { clouds[plan.Rancher] = cloud{build: buildRancher} }

func buildRancher(ctx *pulumi.Context, p *plan.Plan) (cluster, error) {
	r, text := p.Rancher, component.Optional
	c, err := rancher.NewCluster(ctx, plan.Component, &rancher.ClusterArgs{
		Region: r.Region, Zone: r.Zone, GPUPools: p.GPUPools, SystemPool: p.SystemPool, ClusterName: p.ClusterName, KubernetesVersion: p.KubernetesVersion,
		Labels: p.Labels, DeletionProtection: p.DeletionProtection,
		CloudCredentialID: text(r.CloudCredentialID), AccessKey: text(string(r.AccessKey)), SecretKey: text(string(r.SecretKey)),
		VPCID: text(r.VPCID), SubnetID: text(r.SubnetID), AMI: text(r.AMI), SecurityGroups: pulumi.ToStringArray(r.SecurityGroups), ControlPlaneNodes: r.ControlPlaneNodes,
	})
	if err != nil {
		return cluster{}, err
	}
	return cluster{c.Target, c.Provider, c.Pools, c.Name, c.Endpoint, c.Kubeconfig}, nil
}
