//go:build sandbox

package tests

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gpukube/gpukube/tests/harness"
)

// saidOnce is the one message of a severity that contains a text.
func saidOnce(t *testing.T, result harness.Result, severity, text string) string {
	t.Helper()
	found := slices.DeleteFunc(result.Messages(severity), func(message string) bool { return !strings.Contains(message, text) })
	require.Len(t, found, 1, "%s messages with %q in:\n%s", severity, text, result.Output)
	return found[0]
}

func TestPreviewComparesQuotasAndSaysEachThingOnce(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		cloud, account string
		// short is a quota's ID, and the other two are what the preview says of a short quota and of another.
		short, warning, notice string
	}{
		{"eks", "aws:region: us-east-1", "L-DB2E81BA",
			"Running On-Demand G and VT instances.* need 8 vCPUs.* the limit is 1;", "All G and VT Spot Instance Requests.* need 12 vCPUs.* within the limit of 100000"},
		{"gke", "gcp:project: demo-project\n  gcp:zone: us-central1-a", "NVIDIA-L4-GPUS-per-project-region",
			" NVIDIA_L4_GPUS.* need 2 GPUs.* the limit is 1;", "PREEMPTIBLE_NVIDIA_L4_GPUS.* need 3 GPUs.* within the limit of 100000"},
	} {
		t.Run(tc.cloud, func(t *testing.T) {
			t.Parallel()
			if !harness.Enter(t) {
				return
			}
			stack := harness.NewStack(t, `
config:
  `+tc.account+`
  gpukube:cloud: `+tc.cloud+`
  gpukube:gpuPools:
    main: {gpuType: L4, maxNodes: 2}
    cheap: {gpuType: L4, maxNodes: 3, capacity: spot}
  gpukube:services:
    crowd: {image: "registry.example/crowd:1", pool: main, replicas: 3}
`)
			harness.Sandbox(t, "quota", tc.short, "1")
			answered := stack.Preview()
			assert.Regexp(t, tc.warning, saidOnce(t, answered, "warning", "quota: "))
			assert.Regexp(t, tc.notice, answered.Output)
			saidOnce(t, answered, "warning", "only 2 of 3 replicas fit")
			saidOnce(t, answered, "info", "allowedCidrs: is not set")

			harness.Fault(t, "deny", "quota")
			denied := stack.Preview()
			assert.Equal(t, strings.Count(answered.Output, "quota: "), strings.Count(denied.Output, "not checked ("))
			assert.NotContains(t, denied.Output, "the limit")
			assert.Equal(t, answered.Steps.URNs(), denied.Steps.URNs())
		})
	}
}
