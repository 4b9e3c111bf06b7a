// Package component holds the steps that every constructor takes before it builds anything.
package component

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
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

// Register registers a component, unless its checks found an error.
func Register(ctx *pulumi.Context, token, name string, component pulumi.ComponentResource, problems problem.List, opts []pulumi.ResourceOption) error {
	if err := Report(ctx, problems); err != nil {
		return fmt.Errorf("%s %q: %w", token, name, err)
	}
	return ctx.RegisterComponentResource(token, name, component, opts...)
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

// After makes a resource wait for others.
func After(resources ...pulumi.Resource) pulumi.ResourceOption { return pulumi.DependsOn(resources) }

// Group registers a component that only gathers the children which build makes, so that depending on it
// is depending on them all.
func Group(ctx *pulumi.Context, token, name string, parent pulumi.Resource, build func(parent pulumi.ResourceOption) error) (pulumi.Resource, error) {
	var group struct{ pulumi.ResourceState }
	if err := ctx.RegisterComponentResource(token, name, &group, pulumi.Parent(parent)); err != nil {
		return nil, err
	}
	if err := build(pulumi.Parent(&group)); err != nil {
		return nil, err
	}
	return &group, ctx.RegisterResourceOutputs(&group, pulumi.Map{})
}
