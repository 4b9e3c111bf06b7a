package gpu_test

import (
	"fmt"

	"github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/components/workload"
	"github.com/gpukube/gpukube/internal/mocktest"
)

// A Target written by hand describes a cluster made elsewhere, and places what is deployed on it.
func ExampleTarget() {
	target := gpu.Target{
		Platform: gpu.RKE2,
		Pools: map[string]gpu.Nodes{
			"desk": {GPUType: gpu.T4, Selector: map[string]string{"example.com/rack": "desk"}},
			"lab": {
				GPUType: gpu.L4, GPUsPerNode: 2,
				Selector: map[string]string{"example.com/rack": "lab"},
				Taints:   []gpu.Taint{{Key: "dedicated", Value: "ml", Effect: gpu.NoSchedule}},
			},
		},
	}
	err := pulumi.RunErr(func(ctx *pulumi.Context) error {
		provider, err := kubernetes.NewProvider(ctx, "lab", &kubernetes.ProviderArgs{Context: pulumi.String("lab")})
		if err != nil {
			return err
		}
		job, err := workload.NewJob(ctx, "train", &workload.JobArgs{
			Target: target, GPUType: gpu.L4, Image: pulumi.String("registry.example/train:1.0"),
		}, pulumi.Providers(provider))
		if err != nil {
			return err
		}
		fmt.Println(job.Pools)
		return nil
	}, mocktest.Mocks()) // A real program calls pulumi.Run, without mocks.
	if err != nil {
		fmt.Println(err)
	}
	// Output: [lab]
}
