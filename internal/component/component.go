// Package component holds the steps that every constructor takes before it builds anything.
package component

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/internal/problem"
	"github.com/gpukube/gpukube/internal/syntax"
)

type quietKey struct{}

// Quiet returns a context in which constructors print no warnings, for a caller that has printed them already.
func Quiet(ctx *pulumi.Context) *pulumi.Context { return ctx.WithValue(quietKey{}, true) }

// Report prints the warnings and notices, and returns the errors.
func Report(ctx *pulumi.Context, problems problem.List) error {
	if ctx.Value(quietKey{}) == nil {
		for _, p := range problems {
			// A message that cannot be delivered is no reason to stop a deployment.
			switch p.Severity {
			case problem.Warning:
				_ = ctx.Log.Warn(p.String(), nil)
			case problem.Notice:
				_ = ctx.Log.Info(p.String(), nil)
			}
		}
	}
	return problems.Err()
}

// Args copies a constructor's args, so that nil reads as empty.
func Args[T any](args *T) T {
	if args == nil {
		return *new(T)
	}
	return *args
}

// Literal is the text of an input where it is known now, and nil where another resource will produce it.
// A missing input is the empty text.
func Literal(input pulumi.StringInput) *string {
	switch value := input.(type) {
	case nil:
		return new("")
	case pulumi.String:
		return new(string(value))
	}
	return nil
}

// Optional leaves an empty text out of a resource's inputs.
func Optional(text string) pulumi.StringInput {
	if text == "" {
		return nil
	}
	return pulumi.String(text)
}

// Name makes a child's name from text that may be long, or hold what a name may not: the readable part,
// cut to fit, and a digest of it and of whatever else sets the child apart.
func Name(longest int, readable string, apart ...string) string {
	const digits = 7
	sum := sha256.Sum256([]byte(readable + "\x00" + strings.Join(apart, "\x00")))
	return syntax.Slug(readable, longest-digits-1) + "-" + hex.EncodeToString(sum[:])[:digits]
}

// Timeout gives a resource so long to be created or updated.
func Timeout(limit time.Duration) pulumi.ResourceOption {
	return pulumi.Timeouts(&pulumi.CustomTimeouts{Create: limit.String(), Update: limit.String()})
}
