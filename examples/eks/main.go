// This program builds an EKS cluster with an L4 pool, installs the GPU Operator and proves the GPU.
// It needs the config aws:region, and takes a mirror of the charts as chartRepository.
package main

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/config"

	"github.com/gpukube/gpukube/components/eks"
	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/components/gpuoperator"
	"github.com/gpukube/gpukube/components/workload"
)

func main() { pulumi.Run(run) }

func run(ctx *pulumi.Context) error {
	mirror := config.Get(ctx, "chartRepository")
	pools := map[string]gpu.Pool{"main": {GPUType: gpu.L4, MaxNodes: 2}}
	cluster, err := eks.NewCluster(ctx, "ml", &eks.ClusterArgs{Region: config.Require(ctx, "aws:region"), GPUPools: pools, ChartRepository: mirror})
	if err != nil {
		return err
	}
	in := pulumi.Providers(cluster.Provider)
	operator, err := gpuoperator.NewOperator(ctx, "ml", &gpuoperator.OperatorArgs{Target: cluster.Target, ChartRepository: mirror}, in)
	if err != nil {
		return err
	}
	_, err = workload.NewSample(ctx, "check", &workload.SampleArgs{Target: cluster.Target}, in, pulumi.DependsOn([]pulumi.Resource{operator, cluster.Pools["main"]}))
	return err
}
