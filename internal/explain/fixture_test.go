package explain

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	gkePoolType    = "gcp:container/nodePool:NodePool"
	eksPoolType    = "aws:eks/nodeGroup:NodeGroup"
	releaseType    = "kubernetes:helm.sh/v3:Release"
	deploymentType = "kubernetes:apps/v1:Deployment"
	jobType        = "kubernetes:batch/v1:Job"
	unknown        = `"` + unknownValue + `"`

	stackURN    = "urn:pulumi:dev::gpukube::pulumi:pulumi:Stack::gpukube-dev"
	stackStep   = `{"op": "same", "urn": "` + stackURN + `"}`
	refreshStep = `{"op": "refresh", "urn": "` + stackURN + `"}`
)

// edit is one step of a preview. Its new inputs are the old ones after replacing each pair in swap.
type edit struct {
	op, token, name string
	inputs          string
	swap            []string
	outputs         string
	// extra holds more members of the step.
	extra string
}

func swap(pairs ...string) []string { return pairs }

func (e edit) String() string {
	before := cmp.Or(e.inputs, "{}")
	after := strings.NewReplacer(e.swap...).Replace(before)
	members := fmt.Sprintf(`"op": %q, "urn": %q`, e.op, "urn:pulumi:dev::gpukube::gpukube:gke:Cluster$"+e.token+"::"+cmp.Or(e.name, "gpu"))
	if e.op != "create" {
		members += fmt.Sprintf(`, "oldState": {"custom": true, "inputs": %s, "outputs": %s}`, before, cmp.Or(e.outputs, before))
	}
	if e.op != "delete" {
		members += fmt.Sprintf(`, "newState": {"custom": true, "inputs": %s}`, after)
	}
	if e.extra != "" {
		members += ", " + e.extra
	}
	return "{" + members + "}"
}

func digestOf(steps ...string) string {
	return `{"steps": [` + strings.Join(steps, ",") + `], "changeSummary": {"same": 1}}`
}

func explained(t *testing.T, steps ...string) *Report {
	t.Helper()
	report, err := Explain(strings.NewReader(digestOf(steps...)))
	require.NoError(t, err)
	return report
}

func sentences(report *Report) string {
	var lines []string
	for _, c := range report.Changes {
		lines = append(lines, c.Kind+" "+c.Name+" "+c.Effect)
	}
	return strings.Join(lines, "\n")
}

type editCase struct {
	name   string
	edit   edit
	impact Impact
	says   string
}

func runEdits(t *testing.T, cases []editCase) {
	t.Helper()
	for _, tc := range cases {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			report := explained(t, stackStep, tc.edit.String())
			assert.Contains(t, sentences(report), tc.says)
			assert.Equal(t, tc.impact, report.Impact, sentences(report))
		})
	}
}
