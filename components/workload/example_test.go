package workload_test

import (
	"fmt"
	"time"

	"github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/components/workload"
	"github.com/gpukube/gpukube/internal/mocktest"
)

func Example() {
	err := pulumi.RunErr(func(ctx *pulumi.Context) error {
		// On a cluster of gpukube's, these two are its Provider and its Target.
		provider, err := kubernetes.NewProvider(ctx, "lab", &kubernetes.ProviderArgs{Context: pulumi.String("lab")})
		if err != nil {
			return err
		}
		target := gpu.Target{Platform: gpu.GKE, Pools: map[string]gpu.Nodes{
			"small": {GPUType: gpu.L4, GPUsPerNode: 1, Selector: map[string]string{"size": "small"}},
			"large": {GPUType: gpu.H100, GPUsPerNode: 8, Selector: map[string]string{"size": "large"}},
		}}
		in := pulumi.Providers(provider)

		sample, err := workload.NewSample(ctx, "check", &workload.SampleArgs{Target: target}, in)
		if err != nil {
			return err
		}
		weights, err := workload.NewVolume(ctx, "weights", &workload.VolumeArgs{Target: target, SizeGB: 200}, in)
		if err != nil {
			return err
		}
		chat, err := workload.NewService(ctx, "chat", &workload.ServiceArgs{
			Target: target, GPUType: gpu.L4,
			Image: pulumi.String("vllm/vllm-openai:v0.33.0"), Port: 8000, HealthPath: "/health",
			Mounts: map[string]*workload.Volume{"/root/.cache/huggingface": weights},
		}, in)
		if err != nil {
			return err
		}
		train, err := workload.NewJob(ctx, "train", &workload.JobArgs{
			Target: target, Pool: "large", GPUs: new(4),
			Image: pulumi.String("registry.example/train:1.0"), Command: []string{"torchrun", "train.py"}, Timeout: 12 * time.Hour,
		}, in)
		if err != nil {
			return err
		}
		fmt.Println(sample.Name, sample.Pools)
		fmt.Println(chat.Name, chat.Pools)
		fmt.Println(train.Name, train.Pools)
		return nil
	}, mocktest.Mocks()) // A real program calls pulumi.Run, without mocks.
	if err != nil {
		fmt.Println(err)
	}
	// Output:
	// gpukube-check [small]
	// chat [small]
	// train [large]
}
