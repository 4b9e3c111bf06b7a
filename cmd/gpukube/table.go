package main

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"
)

// table is a heading and its rows.
type table [][]string

// text aligns the columns. A table without rows gives no text.
func (t table) text(colours palette) string {
	if len(t) < 2 {
		return ""
	}
	var text strings.Builder
	aligned := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range t {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = cmp.Or(cell, "-")
		}
		_, _ = fmt.Fprintln(aligned, strings.Join(cells, "\t"))
	}
	_ = aligned.Flush() // A strings.Builder does not fail.
	heading, rows, _ := strings.Cut(strings.TrimSuffix(text.String(), "\n"), "\n")
	return colours.bold(heading) + "\n" + rows
}
