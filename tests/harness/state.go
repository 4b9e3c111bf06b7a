package harness

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"
)

// Resource is one resource of a stack's state. Its secrets are encrypted.
type Resource struct {
	URN, Type, Name, ID string
	Inputs, Outputs     Properties
	// Parent and Dependencies are URNs; Provider is a URN followed by "::" and an ID.
	Parent, Provider string
	Dependencies     []string
	IgnoreChanges    []string
	CustomTimeouts   struct{ Create, Update, Delete float64 }
	DeletedWith      string

	Custom, External, Protect, RetainOnDelete bool
}

// State is a stack's exported state.
type State struct {
	Resources []Resource
	// Raw is the export as Pulumi printed it.
	Raw string

	t testing.TB
}

// State exports the stack's state.
func (s *Stack) State() State {
	s.t.Helper()
	var export struct {
		Deployment struct{ Resources []Resource }
	}
	raw := s.Pulumi("stack", "export")
	require.NoError(s.t, json.Unmarshal([]byte(raw), &export))
	all := export.Deployment.Resources
	for i := range all {
		all[i].Name = resource.URN(all[i].URN).Name()
	}
	return State{all, raw, s.t}
}

// All returns the resources of a type, given whole or by its last part ("NodePool"), whose name contains name.
func (s State) All(token, name string) []Resource {
	return slices.DeleteFunc(slices.Clone(s.Resources), func(r Resource) bool { return !matches(r.URN, token, name) })
}

// One is All where exactly one resource must match.
func (s State) One(token, name string) Resource {
	s.t.Helper()
	found := s.All(token, name)
	if len(found) != 1 {
		var urns []string
		for _, r := range s.All(token, "") {
			urns = append(urns, r.URN)
		}
		s.t.Fatalf("%d resources of type %s have %q in their name; of that type there are %q", len(found), token, name, urns)
	}
	return found[0]
}

// DependsOn reports whether r waits for other, through any chain of dependencies and providers.
func (s State) DependsOn(r, other Resource) bool {
	needed := map[string]bool{r.URN: true}
	// State lists a resource after all that it needs, so one pass backwards follows every chain.
	for _, next := range slices.Backward(s.Resources) {
		if needed[next.URN] || needed[next.URN+"::"+next.ID] {
			needed[next.URN], needed[next.Provider] = true, true
			for _, urn := range next.Dependencies {
				needed[urn] = true
			}
		}
	}
	return r.URN != other.URN && needed[other.URN]
}
