//go:build sandbox

package tests

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/tests/harness"
)

func assertExampleProvedItsGPU(t *testing.T) {
	t.Helper()
	pods := harness.Pods(t, "", "app.kubernetes.io/name=gpukube-sample")
	require.Len(t, pods, 1)
	assert.Equal(t, corev1.PodSucceeded, pods[0].Status.Phase)
	assert.Equal(t, "main", harness.NodeOf(t, pods[0]).Labels[gpu.PoolLabel])
}

func TestExampleProgramProvesAGPU(t *testing.T) {
	t.Parallel()
	for cloud, config := range map[string]string{"gke": "gcp:project: demo-project", "eks": "aws:region: us-east-1"} {
		t.Run(cloud, func(t *testing.T) {
			t.Parallel()
			if !harness.EnterWith(t, "examples/"+cloud) {
				return
			}
			harness.NewStack(t, "config:\n  "+config).Up()
			assertExampleProvedItsGPU(t)
		})
	}
}

func TestExampleProgramPreviewsTwoCloudsAtOnce(t *testing.T) {
	t.Parallel()
	if !harness.EnterWith(t, "examples/two-clouds") {
		return
	}
	created := harness.NewStack(t, "config:\n  gcp:project: demo-project\n  aws:region: us-east-1").Preview().Steps.Op("create")

	assert.Len(t, created.Of("gcp:container/cluster:Cluster", "google"), 1)
	assert.Len(t, created.Of("aws:eks/cluster:Cluster", "amazon"), 1)
	for _, name := range []string{"google", "amazon"} {
		assert.Len(t, created.Of("gpukube:gpuoperator:Operator", name), 1, name)
		assert.Len(t, created.Of("Job", name), 1, name)
	}
}

func TestExampleProgramUsesItsOwnProviderAndVPC(t *testing.T) {
	t.Parallel()
	if !harness.EnterWith(t, "examples/own-vpc") {
		return
	}
	stack := harness.NewStack(t, "config:\n  project: research-project")
	// In the first preview the network's ID is unknown, which must hide no resource.
	preview, up := stack.Preview(), stack.Up()
	assert.Equal(t, up.Steps.URNs(), preview.Steps.URNs())
	assertExampleProvedItsGPU(t)

	state := stack.State()
	provider := state.One("pulumi:providers:gcp", "")
	for _, r := range state.Resources {
		if strings.HasPrefix(r.Type, "gcp:") {
			assert.Equal(t, provider.URN+"::"+provider.ID, r.Provider, r.URN)
		}
	}
	assert.Equal(t, state.One("Subnetwork", "").ID, state.One("gcp:container/cluster:Cluster", "").Inputs["subnetwork"])
	nat, pools := up.Steps.Of("RouterNat", "research"), up.Steps.Of("NodePool", "")
	require.Len(t, nat, 1)
	require.NotEmpty(t, pools)
	assert.Less(t, nat[0].Finished, pools[0].Started, "nodes started before their NAT")

	stack.Destroy()
	assert.Empty(t, harness.CloudResources(t))
}

func TestExampleProgramServesOnAClusterMadeElsewhere(t *testing.T) {
	t.Parallel()
	if !harness.EnterWith(t, "examples/existing-cluster") {
		return
	}
	harness.AddNode(t, "office", "--gpus=0")
	harness.AddNode(t, "rack", "--gpu=L4", "--driver=operator", "--label=example.com/rack=gpu", "--taint=dedicated=ml:NoSchedule")
	stack := harness.NewStack(t, "config:\n  context: sandbox")
	stack.Up()

	placed, _ := harness.AwaitPods(t, "default", "", 1, 0)
	assert.Equal(t, "gpu", harness.NodeOf(t, placed[0]).Labels["example.com/rack"])
	assert.Regexp(t, `^chat\.default\..*:8000$`, stack.Outputs()["address"])
}
