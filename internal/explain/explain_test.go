package explain

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWhatIsNoWholePreviewIsAnError(t *testing.T) {
	whole := digestOf(stackStep)
	failed := func(urn string) string {
		return `{"diagnostics": [{"severity": "error", "urn": "` + urn + `", "message": "bad token hunter2"}], ` + whole[1:]
	}
	for name, tc := range map[string]struct{ input, want string }{
		"nothing":                {" \n", "the input is empty"},
		"plain output":           {"Previewing update (dev): hunter2", "is not the output of"},
		"other JSON":             {`{"version": 3, "deployment": {}}`, "is not the output of"},
		"null":                   {`null`, "is not the output of"},
		"a list":                 {`["hunter2"]`, "is not the output of"},
		"an update's events":     {`{"sequence": 0}` + "\n" + `{"sequence": 1}`, "is not the output of"},
		"two previews":           {whole + whole, "more follows"},
		"cut short":              {whole[:len(whole)-9], "cut short"},
		"no summary":             {`{"steps": [` + stackStep + `]}`, "did not finish"},
		"a failed program":       {failed(stackURN), "the preview failed, so"},
		"a failed resource":      {failed("urn:pulumi:dev::gpukube::" + gkePoolType + "::gpu-main-od"), "the preview failed at gpu-main-od"},
		"failed before any step": {`{"diagnostics": [{"severity": "error"}]}`, "the preview failed"},
		"a newer Pulumi's step":  {digestOf(edit{op: "evaporate", token: gkePoolType}.String()), `unknown kind "evaporate"`},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Explain(strings.NewReader(tc.input))
			require.ErrorContains(t, err, tc.want)
			assert.NotContains(t, err.Error(), "hunter2")
		})
	}
}

func TestStepsThatChangeNothing(t *testing.T) {
	component := `{"op": "delete", "urn": "urn:pulumi:dev::gpukube::gpukube:workload:Job::train", "oldState": {"custom": false}}`
	driftedAway := gkeEdit("delete").String()
	report := explained(t, refreshStep, driftedAway, stackStep, gkeEdit("same").String(), component)
	assert.Empty(t, report.Changes)
	assert.Equal(t, "No changes.", report.Headline())
}

func TestARefreshedDestroyIsNotTakenForDrift(t *testing.T) {
	report := explained(t, refreshStep, gkeEdit("delete").String(), `{"op": "delete", "urn": "`+stackURN+`"}`)
	assert.Equal(t, Disruption, report.Impact)
}

func TestAReplacementCountsOnce(t *testing.T) {
	report := explained(t, stackStep, gkeEdit("create-replacement").String(), gkeEdit("replace").String(), gkeEdit("delete-replaced").String())
	assert.Equal(t, Counts{Replace: 1}, report.Counts)
	assert.Len(t, report.Changes, 1)
}

func TestARetainedResourceIsNotDeleted(t *testing.T) {
	report := explained(t, stackStep, strings.Replace(gkeEdit("delete").String(), `"custom": true`, `"custom": true, "retainOnDelete": true`, 1))
	assert.Equal(t, Caution, report.Impact)
	assert.Contains(t, sentences(report), "is not deleted")
}

func TestNoValueOfThePreviewIsRepeated(t *testing.T) {
	var steps []string
	for token := range rules {
		for _, op := range []string{"create", "update", "replace", "delete"} {
			steps = append(steps, edit{op: op, token: token, name: op, swap: swap("hunter2", "hunter3"), inputs: `{
				"kubeconfig": "hunter2", "stringData": {"hunter2-key": "hunter2"}, "values": {"token": "hunter2"}, "userData": "hunter2",
				"chart": "oci://user:hunter2@registry.example/charts/kueue", "labels": {"a": "hunter2"},
				"spec": {"template": {"env": [{"name": "HF_TOKEN", "value": "hunter2"}]}}}`}.String())
		}
	}
	report := explained(t, steps...)
	asJSON, err := json.Marshal(report)
	require.NoError(t, err)
	assert.GreaterOrEqual(t, len(report.Changes), len(steps))
	assert.NotContains(t, string(asJSON)+report.Markdown(), "hunter")
}

func TestJSONKeepsItsShape(t *testing.T) {
	got, err := json.Marshal(explained(t, stackStep, gkeEdit("delete").String()))
	require.NoError(t, err)
	assert.JSONEq(t, `{"version": 1, "impact": "disruption", "counts": {"create": 0, "update": 0, "replace": 0, "delete": 1},
		"changes": [{"impact": "disruption", "kind": "pool", "name": "main", "action": "delete",
			"effect": "loses all its on-demand nodes: their group is deleted, and every pod on them stops.",
			"urn": "urn:pulumi:dev::gpukube::gpukube:gke:Cluster$gcp:container/nodePool:NodePool::gpu-main-od"}]}`, string(got))
}

func TestMarkdownPutsTheWorstFirst(t *testing.T) {
	report := explained(t, stackStep, edit{op: "create", token: "aws:iam/role:Role"}.String(),
		gkeEdit("create", "main", "next").String(), gkeEdit("delete").String())
	assert.Equal(t, `<!-- gpukube-explain -->
### gpukube: This change can stop running pods.

Resources: 2 to create, 1 to delete.

**Disruption**

- Pool **main** loses all its on-demand nodes: their group is deleted, and every pod on them stops.

<details><summary>Harmless</summary>

- Pool **next** gets a group of on-demand nodes, 0 to 4 in number.
- Pulumi creates 1 supporting resource.

</details>
`, report.Markdown())
}

func TestManyHarmlessUpdatesAreOnlyCounted(t *testing.T) {
	steps := []string{stackStep}
	for i := range longestList + 1 {
		steps = append(steps, edit{op: "update", token: "aws:ec2/subnet:Subnet", name: fmt.Sprint("subnet-", i)}.String())
	}
	assert.Equal(t, []Line{{Effect: "Pulumi updates 7 supporting resources."}}, explained(t, steps...).Sections()[0].Lines)
	assert.Len(t, explained(t, steps[:len(steps)-1]...).Sections()[0].Lines, longestList)
}

func TestMarkdownKeepsNamesAsText(t *testing.T) {
	name := "a*b_`c`\n# <img src=x> [l](https://x.example) @team #1"
	markdown := explained(t, stackStep, edit{op: "delete", token: jobType, name: name}.String()).Markdown()
	assert.Contains(t, markdown, "- Job **a\\*b\\_\\`c\\` #&#8203; &lt;img src=x&gt; \\[l\\](https:&#8203;//x.example) @&#8203;team #&#8203;1** is deleted")
	assert.Contains(t, FailureMarkdown(errors.New("failed at <b>")), "failed at &lt;b&gt;")
}

func TestMarkdownFitsAComment(t *testing.T) {
	steps := []string{stackStep, edit{op: "delete", token: "kubernetes:core/v1:Namespace"}.String()}
	for i := range 3000 {
		steps = append(steps, edit{op: "delete", token: jobType, name: fmt.Sprint("job-", i)}.String())
	}
	markdown := explained(t, steps...).Markdown()
	assert.Less(t, len(markdown), 65536)
	assert.Contains(t, markdown, "**Data at risk**")
	assert.Regexp(t, `leaves out \d+ more changes`, markdown)
}
