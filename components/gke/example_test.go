package gke_test

import (
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/gke"
	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/mocktest"
)

func ExampleNewCluster() {
	err := pulumi.RunErr(func(ctx *pulumi.Context) error {
		cluster, err := gke.NewCluster(ctx, "ml", &gke.ClusterArgs{
			Location: "us-central1-a",
			GPUPools: map[string]gpu.Pool{"main": {GPUType: gpu.L4, MaxNodes: 2}},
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
	// Output: g2-standard-4 map[gpukube/pool:main]
}

// A constructor reports every fault at once, and registers nothing.
func ExampleNewCluster_faults() {
	err := pulumi.RunErr(func(ctx *pulumi.Context) error {
		_, err := gke.NewCluster(ctx, "ml", &gke.ClusterArgs{
			Location: "us-central1-a",
			GPUPools: map[string]gpu.Pool{"main": {GPUType: gpu.L4, MinNodes: 3, MaxNodes: 2}, "spare": {GPUType: gpu.L4}},
		})
		fmt.Println(err)
		return nil
	}, mocktest.Mocks()) // A real program calls pulumi.Run, without mocks.
	if err != nil {
		fmt.Println(err)
	}
	// Output:
	// gpukube:gke:Cluster "ml": 2 errors:
	//   gpuPools.main.minNodes: 3 is above maxNodes (2); lower it or raise maxNodes
	//   gpuPools.spare.maxNodes: is missing or 0; set the most nodes that you would pay for, such as 2
}
