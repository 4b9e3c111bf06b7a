//go:build sandbox

package tests

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gpukube/gpukube/internal/explain"
	"github.com/gpukube/gpukube/tests/harness"
)

// dayTwoClouds holds the start of a stack file for each cloud.
var dayTwoClouds = map[string]string{
	"gke": "config:\n  gcp:project: day-two\n  gcp:region: us-central1\n  gpukube:cloud: gke\n",
	"eks": "config:\n  aws:region: us-east-1\n  gpukube:cloud: eks\n",
}

// onEachDayTwoCloud runs a test in a sandbox for each cloud, with a stack that ends in the given config.
func onEachDayTwoCloud(t *testing.T, config string, test func(t *testing.T, cloud string, stack *harness.Stack)) {
	t.Helper()
	t.Parallel()
	for cloud, start := range dayTwoClouds {
		t.Run(cloud, func(t *testing.T) {
			t.Parallel()
			if harness.Enter(t) {
				test(t, cloud, harness.NewStack(t, start+strings.TrimPrefix(config, "\n")))
			}
		})
	}
}

// stackEdit is one row of the edit table.
type stackEdit struct {
	name string
	// first changes the world, or the stack in a way that set and remove cannot.
	first func(*testing.T, *harness.Stack)
	// set holds PATH=VALUE.
	set, remove []string
	refresh     bool
	// applied keeps the edit for the rows below. The others are previewed and taken back.
	applied bool
	// then checks the world after an edit that is applied.
	then func(*testing.T, *harness.Stack)
	// A row is skipped on a cloud that has no outcome.
	gke, eks *editOutcome
}

// editOutcome is what an edit does on one cloud.
type editOutcome struct {
	// set adds to the row's what is spelled differently on each cloud.
	set []string
	// changes is every change, as harness.Steps.Lines words it; with others set, only some of them.
	changes []string
	others  bool
	// order holds chains of steps, each of which ends before the next starts.
	order [][]string
	// warns is a part of a warning of the program.
	warns string
	// impact and says are the verdict of gpukube explain, and parts of its sentences. An edit that is
	// applied is previewed, and so explained, only where it has says.
	impact explain.Impact
	says   []string
}

func TestEditsOfARunningStack(t *testing.T) {
	onEachDayTwoCloud(t, editedStack, func(t *testing.T, cloud string, stack *harness.Stack) {
		stack.SetSecret("services.llm.env.TOKEN", "first-secret")
		stack.Up()
		for _, edit := range stackEdits {
			want := map[string]*editOutcome{"gke": edit.gke, "eks": edit.eks}[cloud]
			if want != nil {
				t.Run(edit.name, func(t *testing.T) {
					row := stack.For(t)
					defer func() { stack.Name = row.Name }()
					edit.run(t, row, want)
				})
			}
		}
	})
}

func (e stackEdit) run(t *testing.T, stack *harness.Stack, want *editOutcome) {
	if !e.applied {
		before, err := os.ReadFile(stack.File())
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, os.WriteFile(stack.File(), before, 0o600)) })
	}
	if e.first != nil {
		e.first(t, stack)
	}
	for _, pair := range slices.Concat(e.set, want.set) {
		path, value, _ := strings.Cut(pair, "=")
		stack.Set(path, value)
	}
	for _, path := range e.remove {
		stack.Remove(path)
	}
	refresh := fmt.Sprint("--refresh=", e.refresh)

	if !e.applied || len(want.says) > 0 {
		preview, digest := stack.PreviewJSON(refresh)
		want.assertChanges(t, preview)
		want.assertExplained(t, digest)
	}
	if !e.applied {
		return
	}
	up := stack.Up(refresh)
	want.assertChanges(t, up)
	for _, chain := range want.order {
		assertStepsInOrder(t, up.Steps, chain...)
	}
	if e.then != nil {
		e.then(t, stack)
	}
}

func (want *editOutcome) assertChanges(t *testing.T, result harness.Result) {
	t.Helper()
	steps := withoutComponentSteps(result.Steps.Op("create", "update", "replace", "delete"))
	if want.others {
		assert.Subset(t, steps.Lines(), want.changes)
	} else {
		assert.Equal(t, slices.Sorted(slices.Values(want.changes)), slices.Sorted(slices.Values(steps.Lines())))
	}
	if want.warns != "" {
		assert.Contains(t, strings.Join(result.Messages("warning"), "\n"), want.warns)
		return
	}
	for _, d := range result.Diagnostics {
		// The plan's warnings belong to no resource, and come whatever the edit.
		assert.False(t, d.Severity == "warning" && d.URN != "", d.Message)
	}
}

func (want *editOutcome) assertExplained(t *testing.T, digest string) {
	t.Helper()
	report, err := explain.Explain(strings.NewReader(digest))
	require.NoError(t, err)
	var text string
	for _, c := range report.Changes {
		text += fmt.Sprintf("%s: %s %s %s\n", c.Impact, c.Kind, c.Name, c.Effect)
	}
	t.Log("\n" + text)
	assert.Equal(t, want.impact, report.Impact)
	for _, words := range want.says {
		assert.Contains(t, text, words)
	}
	assert.NotContains(t, text, "does not know this type")
}

func withoutComponentSteps(steps harness.Steps) harness.Steps {
	return slices.DeleteFunc(steps, func(s harness.Step) bool { return strings.HasPrefix(s.Type, "gpukube:") })
}

// assertStepsInOrder checks that the steps whose lines start with the words of each text end before those of the next text start.
func assertStepsInOrder(t *testing.T, steps harness.Steps, chain ...string) {
	t.Helper()
	var earlier harness.Steps
	for _, text := range chain {
		starts := regexp.MustCompile("^" + text + `\b`)
		found := slices.DeleteFunc(slices.Clone(steps), func(s harness.Step) bool { return !starts.MatchString(harness.Steps{s}.Lines()[0]) })
		assert.NotEmpty(t, found, "no step is %q among %q", text, steps.Changes().Lines())
		for _, before := range earlier {
			for _, after := range found {
				assert.True(t, before.Finished != 0 && before.Finished < after.Started, "out of order: %q", harness.Steps{before, after}.Lines())
			}
		}
		earlier = found
	}
}
