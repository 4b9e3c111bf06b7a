package gpuoperator_test

import (
	"fmt"

	"github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/components/gpuoperator"
	"github.com/gpukube/gpukube/internal/mocktest"
)

func ExampleNewOperator() {
	err := pulumi.RunErr(func(ctx *pulumi.Context) error {
		// On a cluster of gpukube's, these two are its Provider and its Target.
		provider, err := kubernetes.NewProvider(ctx, "lab", &kubernetes.ProviderArgs{Context: pulumi.String("lab")})
		if err != nil {
			return err
		}
		target := gpu.Target{Platform: gpu.EKS, Pools: map[string]gpu.Nodes{"main": {GPUType: gpu.L4}}}

		operator, err := gpuoperator.NewOperator(ctx, "lab", &gpuoperator.OperatorArgs{
			Target: target,
			Values: map[string]any{"dcgmExporter": map[string]any{"enabled": false}},
		}, pulumi.Providers(provider))
		if err != nil {
			return err
		}
		fmt.Println(operator.Namespace)
		return nil
	}, mocktest.Mocks()) // A real program calls pulumi.Run, without mocks.
	if err != nil {
		fmt.Println(err)
	}
	// Output: gpu-operator
}
