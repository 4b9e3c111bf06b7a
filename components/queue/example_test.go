package queue_test

import (
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/components/queue"
	"github.com/gpukube/gpukube/internal/mocktest"
)

func ExampleNewQueues() {
	err := pulumi.RunErr(func(ctx *pulumi.Context) error {
		// On a cluster of gpukube's, these two are its Provider and its Target.
		provider, err := kubernetes.NewProvider(ctx, "lab", &kubernetes.ProviderArgs{Context: pulumi.String("lab")})
		if err != nil {
			return err
		}
		target := gpu.Target{Pools: map[string]gpu.Nodes{
			"main": {GPUType: gpu.H100, GPUsPerNode: 8, MaxNodes: 2, Selector: map[string]string{"rack": "gpu"}},
		}}

		queues, err := queue.NewQueues(ctx, "lab", &queue.QueuesArgs{
			Target: target,
			Teams: map[string]gpu.Team{
				"vision": {GPUs: map[string]int{"main": 12}, Members: []string{"group:vision"}},
				"speech": {GPUs: map[string]int{"main": 4}, Members: []string{"group:speech"}, Borrow: true},
			},
		}, pulumi.Providers(provider))
		if err != nil {
			return err
		}
		fmt.Println("a Job to start from, for", slices.Sorted(maps.Keys(queues.Manifests)))
		return nil
	}, mocktest.Mocks()) // A real program calls pulumi.Run, without mocks.
	if err != nil {
		fmt.Println(err)
	}
	// Output: a Job to start from, for [speech vision]
}
