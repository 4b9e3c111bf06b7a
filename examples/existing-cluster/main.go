// This program puts the GPU Operator and a service on a cluster made elsewhere, and imports no cloud's SDK.
// It needs the config context, which names one of kubectl's, and takes a mirror of the chart as chartRepository.
package main

import (
	"github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/config"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/components/gpuoperator"
	"github.com/gpukube/gpukube/components/workload"
)

func main() { pulumi.Run(run) }

func run(ctx *pulumi.Context) error {
	provider, err := kubernetes.NewProvider(ctx, "lab", &kubernetes.ProviderArgs{Context: pulumi.String(config.Require(ctx, "context"))})
	if err != nil {
		return err
	}
	target := gpu.Target{
		Platform: gpu.Generic,
		Pools: map[string]gpu.Nodes{"lab": {
			GPUType: gpu.L4, GPUsPerNode: 1,
			Selector: map[string]string{"example.com/rack": "gpu"},
			Taints:   []gpu.Taint{{Key: "dedicated", Value: "ml", Effect: gpu.NoSchedule}},
		}},
	}
	in := pulumi.Providers(provider)
	operator, err := gpuoperator.NewOperator(ctx, "lab", &gpuoperator.OperatorArgs{
		Target: target, ChartRepository: config.Get(ctx, "chartRepository"),
	}, in)
	if err != nil {
		return err
	}
	chat, err := workload.NewService(ctx, "chat", &workload.ServiceArgs{
		Target: target,
		Image:  pulumi.String("vllm/vllm-openai:v0.33.0"),
		Args:   []string{"--model", "Qwen/Qwen2.5-7B-Instruct"},
		Port:   8000, HealthPath: "/health",
	}, in, pulumi.DependsOn([]pulumi.Resource{operator}))
	if err != nil {
		return err
	}
	ctx.Export("address", chat.Address)
	return nil
}
