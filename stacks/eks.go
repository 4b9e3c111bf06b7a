//go:build eks || !(gke || ovh || rancher || existing)

package stacks

import (
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/servicequotas"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/eks"
	"github.com/gpukube/gpukube/internal/cost"
	"github.com/gpukube/gpukube/internal/plan"
)

func init() { clouds[plan.EKS] = cloud{buildEKS, awsLimit} }

func buildEKS(ctx *pulumi.Context, p *plan.Plan) (cluster, error) {
	c, err := eks.NewCluster(ctx, plan.Component, &eks.ClusterArgs{
		Region: p.Account.AWSRegion, Profile: p.Account.AWSProfile, AssumeRoleARN: p.Account.AWSRole.ARN,
		GPUPools: p.GPUPools, SystemPool: p.SystemPool, ClusterName: p.ClusterName, KubernetesVersion: p.KubernetesVersion,
		NetworkCIDR: p.NetworkCIDR, AllowedCIDRs: p.AllowedCIDRs, PrivateEndpoint: p.PrivateEndpoint, Labels: p.Labels, DeletionProtection: p.DeletionProtection,
		Subnets: pulumi.ToStringMap(p.EKS.Subnets), NATPerZone: p.EKS.NATPerZone, AdminRoleARNs: p.EKS.AdminRoleARNs,
		PermissionsBoundary: p.EKS.PermissionsBoundary, ChartRepository: p.ChartRepository,
		Disks: p.HasDisks(), Buckets: buckets[eks.BucketAccess](p), Teams: p.Teams,
	})
	if err != nil {
		return cluster{}, err
	}
	return cluster{c.Target, c.Provider, c.Pools, c.Name, c.Endpoint, c.Kubeconfig}, nil
}

func awsLimit(ctx *pulumi.Context, _ *plan.Plan, q cost.Quota) (float64, error) {
	quota, err := servicequotas.LookupServiceQuota(ctx, &servicequotas.LookupServiceQuotaArgs{ServiceCode: "ec2", QuotaCode: &q.ID})
	if err != nil {
		return 0, err
	}
	return quota.Value, nil
}
