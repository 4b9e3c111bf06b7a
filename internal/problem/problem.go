// Package problem gathers what is wrong with a stack, so that a user sees every fault at once.
package problem

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Severity says whether a problem stops a deployment.
type Severity string

// The severities. A notice is a fact worth knowing about a sound config.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Notice  Severity = "notice"
)

// Problem is one finding about one key.
type Problem struct {
	Severity Severity `json:"severity"`
	Path     string   `json:"path"`
	Message  string   `json:"message"`
}

func (p Problem) String() string { return p.Path + ": " + p.Message }

// List holds problems in the order in which they were found.
type List []Problem

// Errorf adds a fault. Its message names the value and ends with the fix.
func (l *List) Errorf(path, format string, args ...any) { l.add(Error, path, format, args) }

// Warnf adds something that will deploy, but may not do what the user expects.
func (l *List) Warnf(path, format string, args ...any) { l.add(Warning, path, format, args) }

// Notef adds a notice.
func (l *List) Notef(path, format string, args ...any) { l.add(Notice, path, format, args) }

func (l *List) add(severity Severity, path, format string, args []any) {
	*l = append(*l, Problem{severity, path, fmt.Sprintf(format, args...)})
}

// Failed reports whether the list holds an error.
func (l List) Failed() bool {
	return slices.ContainsFunc(l, func(p Problem) bool { return p.Severity == Error })
}

// Err joins the errors into one, a line each. It is nil where there is none.
func (l List) Err() error {
	var lines []string
	for _, p := range l {
		if p.Severity == Error {
			lines = append(lines, p.String())
		}
	}
	switch len(lines) {
	case 0:
		return nil
	case 1:
		return errors.New(lines[0])
	}
	return fmt.Errorf("%d errors:\n  %s", len(lines), strings.Join(lines, "\n  "))
}
