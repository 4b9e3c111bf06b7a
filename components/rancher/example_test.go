package rancher_test

import (
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/components/rancher"
	"github.com/gpukube/gpukube/internal/mocktest"
)

func ExampleNewCluster() {
	err := pulumi.RunErr(func(ctx *pulumi.Context) error {
		cluster, err := rancher.NewCluster(ctx, "ml", &rancher.ClusterArgs{
			Region:            "us-east-1",
			Zone:              "us-east-1a",
			GPUPools:          map[string]gpu.Pool{"main": {GPUType: gpu.T4, MinNodes: 1, MaxNodes: 1}},
			CloudCredentialID: pulumi.String("cattle-global-data:cc-demo"),
			VPCID:             pulumi.String("vpc-0123456789abcdef0"),
			SubnetID:          pulumi.String("subnet-0123456789abcdef0"),
			AMI:               pulumi.String("ami-0123456789abcdef0"),
			SecurityGroups:    pulumi.ToStringArray([]string{"rancher-nodes"}),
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
	// Output: g4dn.xlarge map[gpukube/pool:main]
}
