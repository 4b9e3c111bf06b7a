package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const smallestStack = "../../examples/stacks/gke-l4.yaml"

func invoke(args ...string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = run(args, strings.NewReader(""), &out, &errs)
	return status, out.String(), errs.String()
}

func TestPlanJSONKeepsItsShape(t *testing.T) {
	status, out, _ := invoke("plan", smallestStack, "--json")
	require.Equal(t, 0, status)
	var parts map[string]json.RawMessage
	require.NoError(t, json.Unmarshal([]byte(out), &parts))
	for key, want := range map[string]string{
		"version": `1`, "cloud": `"gke"`, "monthlyUsd": `{"idle": 131.58, "max": 1260.49}`,
		"pools": `[{"name": "main", "gpuType": "L4", "gpusPerNode": 1, "machineType": "g2-standard-4", "minNodes": 0, "maxNodes": 2,
			"zones": ["us-central1-a"], "capacity": "on-demand", "slicesPerNode": 1, "sliceHourUsd": 0.7068}]`,
		"workloads": `[{"name": "sample", "pools": ["main"], "kind": "sample", "namespace": "default", "pods": 1, "gpus": 1}]`,
		"problems":  `[{"severity": "notice", "path": "allowedCidrs", "message": "is not set, so anyone with credentials can reach the API server from any address"}]`,
	} {
		assert.JSONEq(t, want, string(parts[key]), key)
	}
	assert.Contains(t, string(parts["quotas"]), `"name": "NVIDIA_L4_GPUS"`)
	assert.Contains(t, string(parts["cost"]), `"item": "control plane"`)
}

func TestTheReadmeShowsWhatPlanPrints(t *testing.T) {
	_, out, _ := invoke("plan", smallestStack)
	readme, err := os.ReadFile("../../README.md")
	require.NoError(t, err)
	assert.Contains(t, string(readme), out)
}

func TestPlanShowsSlicesAndThePriceOfOne(t *testing.T) {
	_, out, _ := invoke("plan", "../../examples/stacks/gke-research-teams.yaml")
	assert.Regexp(t, `notebooks +1 x L4 as 4 slices \(time\) .* \$0.18 a slice`, out)
	assert.Regexp(t, `partitioned +1 x A100-40GB as 7 slices \(1g.5gb\) .* \$0.52 a slice`, out)
}

func TestExitStatusTellsAWrongConfigFromAWrongCall(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "Pulumi.bad.yaml"), []byte("config:\n  gpukube:cloud: gkee\n"), 0o600))
	t.Chdir(folder)
	for _, c := range []struct {
		call   string
		status int
		says   string
	}{
		{"plan", 1, `error: cloud: "gkee" is not a cloud that gpukube knows; did you mean gke?`},
		{"plan -s acme/gpukube/bad --json", 1, `"max": null`},
		{"plan -s gone", 2, "Pulumi.gone.yaml"},
		{"plan Pulumi.bad.yaml -s bad", 2, "give a file or --stack, not both"},
		{"plan --jsno", 2, "unknown flag: --jsno"},
		{"paln", 2, `unknown command "paln"`},
		{"gpus --gpu H1000", 2, "did you mean H100?"},
		{"gpus --cloud eks --region us-central1", 2, `the catalog has no GPU in "us-central1"`},
		{"--version", 0, "gpukube version"},
		{"__complete plan -s b", 0, "bad\n"},
	} {
		status, out, errs := invoke(strings.Fields(c.call)...)
		assert.Equal(t, c.status, status, c.call)
		assert.Contains(t, out+errs, c.says, c.call)
		assert.NotContains(t, out, "\x1b[", "colour is for terminals")
	}
}

func TestGPUsArePricedByTheCard(t *testing.T) {
	_, out, _ := invoke("gpus", "--cloud", "aws", "--gpu", "a100", "--region", "us-east-1", "--json")
	var listed struct{ GPUs []gpuOffer }
	require.NoError(t, json.Unmarshal([]byte(out), &listed))
	require.Len(t, listed.GPUs, 2)
	first := listed.GPUs[0]
	assert.Equal(t, []any{"p4d.24xlarge", 40, 8}, []any{first.MachineType, first.MemoryGB, first.GPUsPerNode})
	assert.InDelta(t, 21.957642/8, float64(first.GPUHourUSD), 1e-3)

	_, out, _ = invoke("gpus", "--cloud", "gke")
	assert.Regexp(t, `T4 +16 GB +gke +us-central1 +n1-standard-4 +1 +\$0.54 .* retires 2027-08-01`, out)
	assert.Regexp(t, `B200 .* unknown .* spot or reserved only`, out)
}
