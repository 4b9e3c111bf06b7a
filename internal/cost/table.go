package cost

import (
	"fmt"
	"strings"

	"github.com/gpukube/gpukube/internal/problem"
)

// String lays the bill out as a table, with what it leaves out below.
func (e Estimate) String() string {
	const heading = "MONTHLY COST"
	width := len(heading)
	for _, line := range e.Lines {
		width = max(width, len(line.Item))
	}
	var text strings.Builder
	row := func(item string, idle, most any) { fmt.Fprintf(&text, "%-*s  %10v  %11v\n", width, item, idle, most) }
	row(heading, "IDLE", "MAXIMUM")
	for _, line := range e.Lines {
		row(line.Item, line.Idle, line.Max)
	}
	row("total", e.Total().Idle, e.Total().Max)
	fmt.Fprintf(&text, "List prices for %d hours. Left out: %s.", HoursPerMonth, problem.And(e.LeftOut))
	return text.String()
}

// Amount words what a quota must cover.
func (q Quota) Amount() string {
	amount := problem.Count(q.Needed, strings.TrimSuffix(q.Unit, "s"))
	if q.Incomplete {
		return amount + ", plus those of a machine that the catalog lacks"
	}
	return amount
}

// Where words the place that a quota covers.
func (q Quota) Where() string {
	if q.Region == "" {
		return "all regions"
	}
	return q.Region
}

// Title names a quota as a user can search for it. Google's names are their own IDs; AWS has codes beside them.
func (q Quota) Title() string {
	if strings.HasPrefix(q.ID, "L-") {
		return q.Name + " (" + q.ID + ")"
	}
	return q.Name
}
