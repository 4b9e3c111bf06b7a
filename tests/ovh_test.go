//go:build sandbox

package tests

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/tests/harness"
)

func ovhPoolsAreHourlyAndPatient(t *testing.T, s liveStack) {
	const twoHours = 7200.0
	pool := s.state.One("KubeNodePool", "main")
	for path, want := range map[string]any{"autoscale": true, "monthlyBilled": false, "minNodes": 3.0, "maxNodes": 10.0} {
		assert.Equal(t, want, pool.Inputs.Get(path), path)
	}
	assert.GreaterOrEqual(t, pool.CustomTimeouts.Create, twoHours)
	assert.GreaterOrEqual(t, s.state.One("batch/v1:Job", "sample").CustomTimeouts.Create, twoHours)
	assert.Empty(t, s.state.One("KubeNodePool", "system").Inputs.Get("template.spec.taints"))
	// The refresh that follows must not take this for a change.
	harness.Scale(t, "main", 4)
}

func TestPoolsJoinAnOVHClusterAndOneInErrorFailsTheUpdate(t *testing.T) {
	t.Parallel()
	if !harness.Enter(t) {
		return
	}
	stack := harness.NewStack(t, `
config:
  gpukube:cloud: ovh
  gpukube:ovh: {projectId: 0123456789abcdef0123456789abcdef, region: GRA11, clusterId: 11111111-2222-3333-4444-555555555555}
  gpukube:operator: {version: v26.7.0}
  gpukube:gpuPools:
    main: {gpuType: V100, maxNodes: 2, taints: ["team=a:NoExecute"]}
`)
	// mend follows the advice of a failed update.
	mend := func(pool string) harness.Result {
		failed, err := stack.TryUp()
		require.ErrorContains(t, err, "gpuPools."+pool+": OVHcloud reports the pool in ERROR")
		assert.Empty(t, failed.Steps.Of("batch/v1:Job", "").Changes(), "nothing waits for the pool's nodes")
		advice := regexp.MustCompile(`pulumi up --replace '([^']+)'`).FindStringSubmatch(failed.Output)
		require.NotNil(t, advice)
		stack.Preview("--replace", advice[1])
		return stack.Up("--replace", advice[1])
	}
	harness.Fault(t, "pool-error", "main")
	s := liveStack{Stack: stack, up: mend("main"), state: stack.State()}
	samples, _ := harness.AwaitPods(t, "default", "app.kubernetes.io/name=gpukube-sample", 1, 0)
	assert.Equal(t, "main", harness.NodeOf(t, samples[0]).Labels[gpu.PoolLabel])
	assert.True(t, s.state.One("Kube", "").External)
	assert.Equal(t, s.state.One("KubeNodePool", "main").Provider, s.state.One("Kube", "").Provider, "the cluster is read through the pinned plugin")
	assert.Len(t, s.state.All("KubeNodePool", ""), 1, "the cluster has its own system nodes")
	assert.NotContains(t, s.state.Raw, "current-context")
	everyOperatorValueTakesEffect(t, s)
	operatorKeepsVoltaWorking(t, s)

	stack.Set("gpuPools.main.minNodes", "2")
	_, err := stack.TryPreview()
	require.ErrorContains(t, err, "refuses the bounds 2 to 2 for a pool of size 0; resize it to 2")
	harness.Scale(t, "main", 2)
	assert.Contains(t, stack.Up("--refresh").Output, "also sets the pool's size to 2")

	// No workload depends on this pool.
	stack.Set("gpuPools.spare.gpuType", "L4")
	stack.Set("gpuPools.spare.maxNodes", "1")
	harness.Fault(t, "pool-error", "spare")
	_, err = stack.TryUp()
	require.ErrorContains(t, err, "gpuPools.spare: OVHcloud reports the pool in ERROR")
	_, err = stack.TryUp()
	require.ErrorContains(t, err, "gpuPools.spare: OVHcloud reports the pool in ERROR", "the next update does not forget it")

	stack.Destroy()
	assert.Empty(t, harness.CloudResources(t))
	assert.Empty(t, harness.Nodes(t, gpu.PoolLabel))
	assert.Len(t, harness.Nodes(t, ""), 1, "the cluster and its own node stay")
}
