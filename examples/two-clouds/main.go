// This program builds the same pools on GKE and on EKS, and deploys to both through one function.
// It needs the config gcp:project and aws:region, and takes a mirror of the charts as chartRepository.
package main

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/config"

	"github.com/gpukube/gpukube/components/eks"
	"github.com/gpukube/gpukube/components/gke"
	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/components/gpuoperator"
	"github.com/gpukube/gpukube/components/workload"
)

func main() { pulumi.Run(run) }

func run(ctx *pulumi.Context) error {
	mirror := config.Get(ctx, "chartRepository")
	pools := map[string]gpu.Pool{"main": {GPUType: gpu.L4, MaxNodes: 2}}

	// A Target and a provider are all that the other components know of a cluster.
	equip := func(name string, target gpu.Target, provider pulumi.ProviderResource, pool pulumi.Resource) error {
		in := pulumi.Providers(provider)
		operator, err := gpuoperator.NewOperator(ctx, name, &gpuoperator.OperatorArgs{Target: target, ChartRepository: mirror}, in)
		if err != nil {
			return err
		}
		_, err = workload.NewSample(ctx, name, &workload.SampleArgs{Target: target}, in, pulumi.DependsOn([]pulumi.Resource{operator, pool}))
		return err
	}

	google, err := gke.NewCluster(ctx, "google", &gke.ClusterArgs{Location: "us-central1-a", GPUPools: pools})
	if err != nil {
		return err
	}
	if err := equip("google", google.Target, google.Provider, google.Pools["main"]); err != nil {
		return err
	}
	amazon, err := eks.NewCluster(ctx, "amazon", &eks.ClusterArgs{
		Region: config.Require(ctx, "aws:region"), GPUPools: pools, ChartRepository: mirror,
		// Ranges that do not overlap leave room for a VPN between the two.
		NetworkCIDR: "10.1.0.0/16",
	})
	if err != nil {
		return err
	}
	ctx.Export("kubeconfigs", pulumi.StringMap{"google": google.Kubeconfig, "amazon": amazon.Kubeconfig})
	return equip("amazon", amazon.Target, amazon.Provider, amazon.Pools["main"])
}
