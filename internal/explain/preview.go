package explain

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

const stackToken = "pulumi:pulumi:Stack"

// digest is the part that we read of PreviewDigest in Pulumi's pkg/display.
type digest struct {
	Steps       []step `json:"steps"`
	Diagnostics []struct {
		URN      string `json:"urn"`
		Severity string `json:"severity"`
		Message  string `json:"message"`
	} `json:"diagnostics"`
	// ChangeSummary is written when the engine ends, after a failure too.
	ChangeSummary map[string]int `json:"changeSummary"`
}

type step struct {
	Op             string                     `json:"op"`
	URN            string                     `json:"urn"`
	OldState       state                      `json:"oldState"`
	NewState       state                      `json:"newState"`
	DiffReasons    []string                   `json:"diffReasons"`
	ReplaceReasons []string                   `json:"replaceReasons"`
	DetailedDiff   map[string]json.RawMessage `json:"detailedDiff"`
}

type state struct {
	Custom         bool            `json:"custom"`
	Inputs         json.RawMessage `json:"inputs"`
	Outputs        json.RawMessage `json:"outputs"`
	Protect        bool            `json:"protect"`
	RetainOnDelete bool            `json:"retainOnDelete"`
}

// preview is a digest cut down to the resources that change.
type preview struct {
	resources []*resource
	// refreshed is set where the old states were read from the cloud just now.
	refreshed bool
	// warnings holds what the program warned of. Only numbers are taken from it.
	warnings []string
	// unprotected holds the resources that lose their protection, which the engine does not count as a change.
	unprotected []*resource
}

func readPreview(r io.Reader) (*preview, error) {
	const notPreview = "the input is not the output of `pulumi preview --json`"
	var d digest
	decoder := json.NewDecoder(r)
	switch err := decoder.Decode(&d); {
	case errors.Is(err, io.EOF):
		return nil, errors.New("the input is empty; did `pulumi preview --json` fail before it started?")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("the preview is cut short; run `pulumi preview --json` again")
	case errors.As(err, new(*json.SyntaxError)), errors.As(err, new(*json.UnmarshalTypeError)):
		return nil, errors.New(notPreview) // the decoder's own message would quote the input
	case err != nil:
		return nil, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New(notPreview + ": more follows the first JSON value")
	}

	for _, diagnostic := range d.Diagnostics {
		if diagnostic.Severity != "error" {
			continue
		}
		where := ""
		if token, name := splitURN(diagnostic.URN); name != "" && token != stackToken {
			where = " at " + printable(name)
		}
		return nil, fmt.Errorf("the preview failed%s, so its changes are not known; run `pulumi preview` to read the error", where)
	}
	switch {
	case d.Steps == nil && d.ChangeSummary == nil:
		return nil, errors.New(notPreview)
	case len(d.Steps) == 0 || len(d.ChangeSummary) == 0:
		return nil, errors.New("the preview did not finish; run `pulumi preview --json` again")
	}
	return d.changes()
}

func (d digest) changes() (*preview, error) {
	p := &preview{refreshed: slices.ContainsFunc(d.Steps, func(s step) bool { return s.Op == "refresh" })}
	for _, diagnostic := range d.Diagnostics {
		if diagnostic.Severity == "warning" {
			p.warnings = append(p.warnings, diagnostic.Message)
		}
	}
	steps := d.Steps
	// A refresh reports drift as updates and deletes that Pulumi will not perform. They come before the program starts.
	if start := slices.IndexFunc(steps, isProgramStart); p.refreshed && start >= 0 {
		steps = steps[start:]
	}
	for _, s := range steps {
		if s.OldState.Protect && !s.NewState.Protect && s.NewState.Custom && (s.Op == "same" || s.Op == "update") {
			p.unprotected = append(p.unprotected, newResource(s, Update))
		}
		var action Action
		switch s.Op {
		case "create", "import":
			action = Create
		case "update":
			action = Update
		case "replace", "import-replacement":
			action = Replace
		case "delete":
			action = Delete
		case "same", "refresh", "read", "read-replacement", "discard", "discard-replaced", "diff", "extend-parameterize",
			"create-replacement", "delete-replaced", "remove-pending-replace":
			continue // nothing changes, or the step is one half of a replacement that has its own
		default:
			return nil, fmt.Errorf("the preview has a step of the unknown kind %q; update gpukube", s.Op)
		}
		if s.OldState.Custom || s.NewState.Custom {
			p.resources = append(p.resources, newResource(s, action))
		}
	}
	return p, nil
}

func isProgramStart(s step) bool {
	token, _ := splitURN(s.URN)
	return token == stackToken && s.Op == "same"
}

// splitURN takes apart urn:pulumi:STACK::PROJECT::PARENT$TYPE::NAME.
func splitURN(urn string) (token, name string) {
	parts := strings.SplitN(urn, "::", 4)
	if len(parts) < 4 {
		return "", urn
	}
	return parts[2][strings.LastIndex(parts[2], "$")+1:], parts[3]
}
