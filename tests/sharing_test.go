//go:build sandbox

package tests

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/gpukube/gpukube/tests/harness"
)

func awaitSlotsInPools(t *testing.T, slots map[string]int64) {
	t.Helper()
	for pool, count := range slots {
		harness.AwaitAllocatable(t, "gpukube/pool="+pool, "nvidia.com/gpu", count)
	}
}

// expectHintsTrue compares what the autoscaler is told of a pool's new nodes with what its node offers,
// for every resource that the machine type does not give away.
func expectHintsTrue(t *testing.T, state harness.State, pool string) {
	t.Helper()
	var tags map[string]string
	state.One("NodeGroup", "-"+pool+"-").Inputs.Decode(t, "tags", &tags)
	nodes := harness.Nodes(t, "gpukube/pool="+pool)
	require.NotEmpty(t, nodes)
	for _, name := range []corev1.ResourceName{"nvidia.com/gpu", "vpc.amazonaws.com/efa", "hugepages-2Mi"} {
		var hinted resource.Quantity
		if text, ok := tags["k8s.io/cluster-autoscaler/node-template/resources/"+string(name)]; ok {
			hinted = resource.MustParse(text)
		}
		offered := nodes[0].Status.Allocatable[name]
		assert.Equal(t, offered.Value(), hinted.Value(), "%s in pool %s", name, pool)
	}
}

func TestSharingOnGKE(t *testing.T) {
	t.Parallel()
	if !harness.Enter(t) {
		return
	}
	stack := harness.NewStack(t, `config:
  gcp:project: demo-project
  gcp:zone: us-central1-a
  gpukube:cloud: gke
  gpukube:gpuPools:
    sliced: {gpuType: L4, maxNodes: 2, sharing: {timeSlices: 4}}
    partitioned: {gpuType: A100-40GB, maxNodes: 2, sharing: {mig: 1g.5gb}}
    whole: {gpuType: L4, maxNodes: 2}
  gpukube:services:
    sliced: {image: registry.example/model:1.0, pool: sliced, replicas: 4}
    partitioned: {image: registry.example/model:1.0, pool: partitioned, replicas: 7}
    whole: {image: registry.example/model:1.0, gpuType: L4}
`)
	result := stack.Up()

	t.Run("one card takes as many pods as it has slices and no more", func(t *testing.T) {
		for _, tc := range []struct {
			pool     string
			fit      int
			replicas string
		}{{"sliced", 4, "5"}, {"partitioned", 7, "8"}, {"whole", 1, "2"}} {
			require.Len(t, harness.Nodes(t, "gpukube/pool="+tc.pool), 1)
			harness.Kubectl(t, "scale", "deployment", tc.pool, "--replicas="+tc.replicas)
			placed, refused := harness.AwaitPods(t, "default", podsOfWorkload(tc.pool), tc.fit, 1)
			for _, pod := range placed {
				assert.Contains(t, pod.Spec.NodeName, tc.pool)
			}
			assert.Contains(t, harness.Unschedulable(refused[0]), "Insufficient nvidia.com/gpu")
		}
	})

	t.Run("whole cards select no sharing", func(t *testing.T) {
		labels := harness.Nodes(t, "gpukube/pool=whole")[0].Labels
		for _, key := range []string{"nvidia.com/device-plugin.config", "nvidia.com/mig.config", "gpukube/sharing"} {
			assert.NotContains(t, labels, key)
		}
	})

	t.Run("the chart renders slices and partitions with no default", func(t *testing.T) {
		policy := harness.Get[harness.Properties](t, "clusterpolicy", "", "cluster-policy")
		assert.Empty(t, policy.Text("spec.devicePlugin.config.default"))
		assert.Equal(t, "single", policy.Get("spec.mig.strategy"))
		assert.Contains(t, policy.Get("spec.migManager.env"), map[string]any{"name": "WITH_REBOOT", "value": "true"})
		if harness.RealChart("gpu-operator") {
			assert.Equal(t, "all-disabled", policy.Get("spec.migManager.config.default"))
		}
		settings := harness.Get[corev1.ConfigMap](t, "configmap", "gpu-operator", policy.Text("spec.devicePlugin.config.name")).Data
		assert.Len(t, settings, 1)
		assert.Contains(t, settings["time-slices-4"], "failRequestsGreaterThanOne: true")
	})

	t.Run("the overshoot of an empty pool is stated", func(t *testing.T) {
		warnings := strings.Join(result.Messages("warning"), "\n")
		assert.Regexp(t, `gpuPools.sliced.sharing: .*up to 4 times the nodes it needs \(never more than 2\)`, warnings)
		assert.Regexp(t, `gpuPools.partitioned.sharing: .*up to 7 times`, warnings)
		assert.NotContains(t, warnings, "gpuPools.whole")
	})
}

func TestSharingOnEKS(t *testing.T) {
	t.Parallel()
	if !harness.Enter(t) {
		return
	}
	stack := harness.NewStack(t, `config:
  aws:region: us-west-2
  gpukube:cloud: eks
  gpukube:sample: none
  gpukube:gpuPools:
    sliced: {gpuType: T4, maxNodes: 2, sharing: {timeSlices: 4}}
    partitioned: {gpuType: A100-40GB, gpusPerNode: 8, maxNodes: 1, sharing: {mig: 1g.5gb}}
    whole: {gpuType: T4, gpusPerNode: 4, maxNodes: 1}
`)
	expect := func(t *testing.T, slots map[string]int64) {
		awaitSlotsInPools(t, slots)
		state := stack.State()
		for pool := range slots {
			expectHintsTrue(t, state, pool)
		}
	}
	stack.Up()
	t.Run("the autoscaler is told what nodes offer", func(t *testing.T) {
		expect(t, map[string]int64{"sliced": 4, "partitioned": 56, "whole": 4})
	})

	stack.Set("gpuPools.sliced.sharing.timeSlices", "8")
	stack.Set("gpuPools.partitioned.sharing.mig", "3g.20gb")
	changes := stack.Up().Steps.Changes()
	t.Run("a change reaches running nodes through their labels", func(t *testing.T) {
		assert.ElementsMatch(t, []string{"update NodeGroup gpu-sliced-od", "update NodeGroup gpu-partitioned-od"}, changes.Of("NodeGroup", "").Lines())
		assert.Empty(t, changes.Of("LaunchTemplate", "").Lines(), "a new template would recycle the nodes")
		// A running device plugin watches this label, and not the settings that it names.
		assert.Len(t, harness.Nodes(t, "nvidia.com/device-plugin.config=time-slices-8"), 1)
		expect(t, map[string]int64{"sliced": 8, "partitioned": 16, "whole": 4})
	})
}
