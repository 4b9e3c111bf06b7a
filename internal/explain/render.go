package explain

import (
	"fmt"
	"slices"
	"strings"
)

// Section is the changes of one impact, as they are shown.
type Section struct {
	Impact Impact
	Title  string
	Lines  []Line
}

// Line is a sentence in three parts, so that the name can be set off.
type Line struct{ Kind, Name, Effect string }

func (c Change) line() Line {
	return Line{Kind: strings.ToUpper(c.Kind[:1]) + c.Kind[1:], Name: c.Name, Effect: c.Effect}
}

// Sections lists the changes from the worst down. Harmless new supporting resources, of which a first preview
// has dozens, are only counted. So are harmless updates of them where there are many, as after a new label.
func (r *Report) Sections() []Section {
	sections := []Section{{Impact: Data, Title: "Data at risk"}, {Impact: Disruption, Title: "Disruption"},
		{Impact: Caution, Title: "Worth knowing"}, {Impact: None, Title: "Harmless"}}
	for i := range sections {
		s, supporting := &sections[i], 0
		var updated []Line
		for _, c := range r.Changes {
			switch {
			case c.Impact != s.Impact:
			case c.Kind == kindResource && c.Action == Create:
				supporting++
			case c.Kind == kindResource && c.Action == Update && c.Impact == None:
				updated = append(updated, c.line())
			default:
				s.Lines = append(s.Lines, c.line())
			}
		}
		if len(updated) > longestList {
			updated = []Line{{Effect: "Pulumi updates " + count(len(updated), "supporting resource") + "."}}
		}
		s.Lines = append(s.Lines, updated...)
		if supporting > 0 {
			s.Lines = append(s.Lines, Line{Effect: "Pulumi creates " + count(supporting, "supporting resource") + "."})
		}
	}
	return slices.DeleteFunc(sections, func(s Section) bool { return len(s.Lines) == 0 })
}

// Headline is the verdict in one sentence.
func (r *Report) Headline() string {
	switch {
	case len(r.Changes) == 0:
		return "No changes."
	case r.Impact == Data:
		return "This change puts data at risk."
	case r.Impact == Disruption:
		return "This change can stop running pods."
	default:
		return "This change stops no running pod."
	}
}

// String words the counts, and is empty where nothing changes.
func (c Counts) String() string {
	var parts []string
	for _, part := range []struct {
		n      int
		action Action
	}{{c.Create, Create}, {c.Update, Update}, {c.Replace, Replace}, {c.Delete, Delete}} {
		if part.n > 0 {
			parts = append(parts, fmt.Sprintf("%d to %s", part.n, part.action))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return "Resources: " + strings.Join(parts, ", ") + "."
}
