//go:build sandbox

package tests

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gpukube/gpukube/tests/harness"
)

const destroyedStack = faultedStack + `  gpukube:services:
    llm: {image: "registry.example/llm:1", port: 8000, expose: internal}
`

// destroyOrders holds chains of deletions, each of which must end before the next starts.
var destroyOrders = map[string][][]string{
	"gke": {
		{"delete Service llm", "delete NodePool gpu-main", "delete NodePool gpu-system", "delete Cluster", "delete Subnetwork", "delete Network"},
		{"delete Deployment", "delete Release", "delete Namespace", "delete NodePool gpu-system", "delete RouterNat"},
		{"delete Cluster", "delete IAMMember", "delete Account"},
	},
	"eks": {
		{"delete Service llm", "delete NodeGroup", "delete Addon gpu-vpc-cni", "delete RolePolicyAttachment gpu-nodes", "delete Role gpu-nodes"},
		{"delete Deployment", "delete Release gpu-operator", "delete Namespace", "delete Addon gpu-coredns", "delete NodeGroup gpu-system"},
		{"delete Release gpu-autoscaler", "delete NodeGroup gpu-system", "delete NatGateway"},
		{"delete NodeGroup", "delete Cluster", "delete Subnet gpu-private", "delete Vpc gpu"},
		{"delete Cluster", "delete RolePolicyAttachment gpu-cluster"},
	},
}

func TestAClusterDeletedByHandIsRebuiltAndThenDestroyedInOrder(t *testing.T) {
	onEachDayTwoCloud(t, destroyedStack, func(t *testing.T, cloud string, stack *harness.Stack) {
		stack.Up()
		deleteClusterByHand(t, stack, cloud)
		stack.Up()
		assertOneOfEverything(t, stack, "system", "main")
		harness.AwaitPods(t, "default", "app.kubernetes.io/name=llm", 1, 0)

		steps := withoutComponentSteps(stack.Destroy().Steps)
		for _, chain := range destroyOrders[cloud] {
			assertStepsInOrder(t, steps, chain...)
		}
		assert.Empty(t, harness.CloudResources(t))
	})
}

// deleteClusterByHand deletes the cluster behind Pulumi's back, and runs the recovery of docs/changes.md.
func deleteClusterByHand(t *testing.T, stack *harness.Stack, cloud string) {
	t.Helper()
	harness.Sandbox(t, "delete-cluster")
	provider := fmt.Sprintf("urn:pulumi:%s::gpukube::gpukube:%s:Cluster$pulumi:providers:kubernetes::gpu", stack.Name, cloud)
	stack.Pulumi("state", "delete", "--target-dependents", "--yes", provider)
	stack.Refresh()
}
