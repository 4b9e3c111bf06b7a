//go:build sandbox

package tests

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gpukube/gpukube/tests/harness"
)

func rancherHasThreeKindsOfPool(t *testing.T, s liveStack) {
	type roles struct{ ControlPlaneRole, EtcdRole, WorkerRole bool }
	var pools []roles
	cluster := s.state.One("ClusterV2", "").Inputs
	cluster.Decode(t, "rkeConfig.machinePools", &pools)
	assert.Equal(t, []roles{{true, true, false}, {WorkerRole: true}, {WorkerRole: true}}, pools)
	assert.Regexp(t, `^v1\.\d+\.\d+\+rke2r\d$`, cluster.Text("kubernetesVersion"))
	machine := s.state.One("MachineConfigV2", "main").Inputs
	assert.Equal(t, "a", machine.Text("amazonec2Config.zone"))
	assert.Equal(t, "200", machine.Text("amazonec2Config.rootSize"))
}

func TestRancherKeepsItsKeysSecretAndResizesAPoolInPlace(t *testing.T) {
	t.Parallel()
	if !harness.Enter(t) {
		return
	}
	const accessKey, secretKey = "planted-access-key", "planted/secret+key"
	stack := harness.LoadStack(t, "examples/stacks/rancher-three-pools.yaml")
	stack.Remove("rancher.cloudCredentialId")
	stack.SetSecret("rancher.accessKey", accessKey)
	stack.SetSecret("rancher.secretKey", secretKey)
	stack.Set("labels.owner", "ml")
	s := bringUp(stack)
	foundNowhere(t, []string{accessKey, secretKey}, s.state.Raw, s.up.Output)
	opened := stack.Pulumi("stack", "export", "--show-secrets")
	assert.Contains(t, opened, accessKey)
	assert.Contains(t, opened, secretKey)
	assert.Equal(t, s.state.One("CloudCredential", "").ID, s.state.One("ClusterV2", "").Inputs.Text("rkeConfig.machinePools[2].cloudCredentialSecretName"))
	assert.Equal(t, "owner,ml", s.state.One("MachineConfigV2", "main").Inputs.Text("amazonec2Config.tags"))

	stack.Set("gpuPools.main.minNodes", "2")
	stack.Set("gpuPools.main.maxNodes", "3")
	preview := stack.Preview()
	assert.Contains(t, saidOnce(t, preview, "warning", "gpuPools.main"), "autoscale")
	assert.Empty(t, preview.Steps.Op("replace", "delete", "create").Lines())
	resized := preview.Steps.Of("ClusterV2", "").Op("update")
	require.Len(t, resized, 1)
	assert.Equal(t, 2.0, resized[0].Inputs.Get("rkeConfig.machinePools[2].quantity"))
}
