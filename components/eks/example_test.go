package eks_test

import (
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/eks"
	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/mocktest"
)

func ExampleNewCluster() {
	err := pulumi.RunErr(func(ctx *pulumi.Context) error {
		cluster, err := eks.NewCluster(ctx, "ml", &eks.ClusterArgs{
			Region:   "us-east-1",
			GPUPools: map[string]gpu.Pool{"main": {GPUType: gpu.L4, MaxNodes: 2, Capacity: gpu.SpotFirst}},
		})
		if err != nil {
			return err
		}
		ctx.Export("kubeconfig", cluster.Kubeconfig)
		nodes := cluster.Target.Pools["main"]
		fmt.Println(nodes.MachineType, nodes.Selector)
		return nil
	}, mocktest.Mocks()) // A real program calls pulumi.Run, without mocks.
	if err != nil {
		fmt.Println(err)
	}
	// Output: g6.xlarge map[gpukube/pool:main]
}
