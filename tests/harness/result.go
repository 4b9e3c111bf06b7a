package harness

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// Step is what the engine did, or would do, to one resource.
type Step struct {
	// Op is same, create, update, delete, read, refresh, or for a replacement each of create-replacement,
	// replace and delete-replaced.
	Op              string
	URN, Type, Name string
	// Inputs are the new ones, or the old ones of a resource that is deleted. Secrets are masked.
	Inputs Properties
	// Changed holds the paths that differ, sorted.
	Changed []string
	// Started and Finished order the steps of one result; Finished is 0 for a step that did not succeed.
	Started, Finished int
}

// Steps are in the order in which they started.
type Steps []Step

// Of keeps the steps of a type, given whole or by its last part ("NodePool"), whose name contains name.
func (steps Steps) Of(token, name string) Steps {
	return slices.DeleteFunc(slices.Clone(steps), func(s Step) bool { return !matches(s.URN, token, name) })
}

// Op keeps the steps with one of the operations.
func (steps Steps) Op(ops ...string) Steps {
	return slices.DeleteFunc(slices.Clone(steps), func(s Step) bool { return !slices.Contains(ops, s.Op) })
}

// Changes keeps the steps that change something.
func (steps Steps) Changes() Steps {
	return steps.Op("create", "update", "delete", "create-replacement", "replace", "delete-replaced", "import")
}

// URNs returns the steps' URNs, sorted and without repeats.
func (steps Steps) URNs() []string {
	var urns []string
	for _, s := range steps {
		urns = append(urns, s.URN)
	}
	slices.Sort(urns)
	return slices.Compact(urns)
}

// Lines returns "OP TYPE NAME" for each step, with the last part of the type.
func (steps Steps) Lines() []string {
	var lines []string
	for _, s := range steps {
		lines = append(lines, s.Op+" "+s.Type[strings.LastIndex(s.Type, ":")+1:]+" "+s.Name)
	}
	return lines
}

// Diagnostic is a message from the program, the engine or a provider.
type Diagnostic struct{ Severity, URN, Message string }

// Result is the record of a preview, up, refresh or destroy.
type Result struct {
	Steps       Steps
	Diagnostics []Diagnostic
	// Output is all that Pulumi printed.
	Output string
}

// Messages returns the diagnostics of one severity: info, warning or error.
func (r Result) Messages(severity string) []string {
	var messages []string
	for _, d := range r.Diagnostics {
		if d.Severity == severity {
			messages = append(messages, d.Message)
		}
	}
	return messages
}

func parseEvents(log []byte) (Result, error) {
	var r Result
	decoder := json.NewDecoder(bytes.NewReader(log))
	for position := 1; ; position++ {
		var event apitype.EngineEvent
		// A killed engine leaves half a line.
		if err := decoder.Decode(&event); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return r, nil
		} else if err != nil {
			return r, err
		}
		switch {
		case event.DiagnosticEvent != nil && !event.DiagnosticEvent.Ephemeral:
			d := event.DiagnosticEvent
			r.Diagnostics = append(r.Diagnostics, Diagnostic{d.Severity, d.URN, strings.TrimSpace(d.Message)})
		case event.ResourcePreEvent != nil:
			r.Steps = append(r.Steps, newStep(event.ResourcePreEvent.Metadata, position))
		case event.ResOutputsEvent != nil:
			done := event.ResOutputsEvent.Metadata
			for i, s := range r.Steps {
				// A refresh ends under the name of what it found.
				if s.URN == done.URN && s.Finished == 0 && (s.Op == string(done.Op) || s.Op == "refresh") {
					r.Steps[i].Finished = position
				}
			}
		}
	}
}

func newStep(m apitype.StepEventMetadata, position int) Step {
	s := Step{Op: string(m.Op), URN: m.URN, Type: m.Type, Name: resource.URN(m.URN).Name(), Started: position}
	if m.New != nil {
		s.Inputs = m.New.Inputs
	} else if m.Old != nil {
		s.Inputs = m.Old.Inputs
	}
	if s.Changed = slices.Sorted(maps.Keys(m.DetailedDiff)); len(s.Changed) == 0 {
		s.Changed = slices.Sorted(slices.Values(m.Diffs))
	}
	return s
}
