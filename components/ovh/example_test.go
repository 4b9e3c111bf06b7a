package ovh_test

import (
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/components/ovh"
	"github.com/gpukube/gpukube/internal/mocktest"
)

func ExampleNewCluster() {
	err := pulumi.RunErr(func(ctx *pulumi.Context) error {
		cluster, err := ovh.NewCluster(ctx, "ml", &ovh.ClusterArgs{
			ProjectID: "0123456789abcdef0123456789abcdef",
			Region:    "GRA11",
			GPUPools:  map[string]gpu.Pool{"main": {GPUType: gpu.L4, MaxNodes: 2}},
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
	// Output: l4-90 map[gpukube/pool:main]
}
