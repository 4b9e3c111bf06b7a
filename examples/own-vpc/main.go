// This program builds a GKE cluster under a provider of its own, in a VPC that it makes itself.
// It needs the config project, and takes a mirror of the charts as chartRepository.
package main

import (
	"github.com/pulumi/pulumi-gcp/sdk/v7/go/gcp"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/config"

	"github.com/gpukube/gpukube/components/gke"
	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/components/gpuoperator"
	"github.com/gpukube/gpukube/components/workload"
)

func main() { pulumi.Run(run) }

func run(ctx *pulumi.Context) error {
	google, err := gcp.NewProvider(ctx, "research", &gcp.ProviderArgs{
		Project: pulumi.String(config.Require(ctx, "project")), Region: pulumi.String("us-central1"),
	})
	if err != nil {
		return err
	}
	subnetwork, nat, err := newVPC(ctx, pulumi.Provider(google))
	if err != nil {
		return err
	}
	// The nodes are private, and pull no image until the NAT is there.
	cluster, err := gke.NewCluster(ctx, "ml", &gke.ClusterArgs{
		Location:   "us-central1-a",
		GPUPools:   map[string]gpu.Pool{"main": {GPUType: gpu.L4, MaxNodes: 2}},
		Network:    subnetwork.Network,
		Subnetwork: subnetwork.ID(),
	}, pulumi.Providers(google), pulumi.DependsOn([]pulumi.Resource{nat}))
	if err != nil {
		return err
	}
	ctx.Export("kubeconfig", cluster.Kubeconfig)

	in := pulumi.Providers(cluster.Provider)
	operator, err := gpuoperator.NewOperator(ctx, "ml", &gpuoperator.OperatorArgs{
		Target: cluster.Target, ChartRepository: config.Get(ctx, "chartRepository"),
	}, in)
	if err != nil {
		return err
	}
	_, err = workload.NewSample(ctx, "check", &workload.SampleArgs{Target: cluster.Target}, in,
		pulumi.DependsOn([]pulumi.Resource{operator, cluster.Pools["main"]}))
	return err
}
