// Package mocktest runs a Pulumi program against mocks, for tests that need no engine. It records what
// the program registers, and invents the few outputs that our components read.
package mocktest

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/require"
)

// Resource is one registration.
type Resource struct {
	Type, Name string
	// URN is without its stack and project. Parent and Dependencies hold the same form.
	URN, Parent   string
	Dependencies  []string
	Custom        bool
	Inputs        resource.PropertyMap
	IgnoreChanges []string
	Protect       bool
	// Version and DownloadURL are of the plugin that was asked for.
	Version, DownloadURL string
}

// Get is the plain value at a path such as nodeConfig.taints[0].key, or nil.
func (r Resource) Get(path string) any {
	parsed, err := resource.ParsePropertyPath(path)
	if err != nil {
		panic(err)
	}
	value, _ := parsed.Get(resource.NewProperty(resource.NewPropertyMapFromMap(r.Plain())))
	return value.Mappable()
}

// Plain is the inputs with their secrets opened.
func (r Resource) Plain() map[string]any {
	var open func(resource.PropertyValue) (any, bool)
	open = func(v resource.PropertyValue) (any, bool) {
		if v.IsSecret() {
			return v.SecretValue().Element.MapRepl(nil, open), true
		}
		return nil, false
	}
	return r.Inputs.MapRepl(nil, open)
}

// Result is what a program registered, in the order of the URNs, and how it ended.
type Result struct {
	Resources []Resource
	Err       error

	t    testing.TB
	lock sync.Mutex
}

// Run runs a program that must succeed. The config is by full key, with objects as JSON.
func Run(t testing.TB, program pulumi.RunFunc, config ...map[string]string) *Result {
	t.Helper()
	result := Try(t, program, config...)
	require.NoError(t, result.Err)
	return result
}

// Try runs a program that may fail.
func Try(t testing.TB, program pulumi.RunFunc, config ...map[string]string) *Result {
	result := &Result{t: t}
	result.Err = pulumi.RunErr(program, pulumi.WithMocks("gpukube", "test", mocks{result}), func(info *pulumi.RunInfo) {
		for _, values := range config {
			info.Config = values
		}
	})
	slices.SortFunc(result.Resources, func(a, b Resource) int { return strings.Compare(a.URN, b.URN) })
	return result
}

// Mocks answers a program without recording it, for an example.
func Mocks() pulumi.RunOption { return pulumi.WithMocks("gpukube", "test", mocks{&Result{}}) }

// All lists the resources whose type ends as given.
func (r *Result) All(typeSuffix string) []Resource {
	return slices.DeleteFunc(slices.Clone(r.Resources), func(each Resource) bool { return !strings.HasSuffix(each.Type, typeSuffix) })
}

// One is the resource whose type ends as given, and that has the name.
func (r *Result) One(typeSuffix, name string) Resource {
	r.t.Helper()
	found := slices.DeleteFunc(r.All(typeSuffix), func(each Resource) bool { return each.Name != name })
	require.Len(r.t, found, 1, "resources of type %s named %s", typeSuffix, name)
	return found[0]
}

type mocks struct{ result *Result }

func short(urn string) string {
	parts := strings.SplitN(urn, "::", 3)
	return parts[len(parts)-1]
}

func (m mocks) NewResource(args pulumi.MockResourceArgs) (string, resource.PropertyMap, error) {
	r := Resource{Type: args.TypeToken, Name: args.Name, Custom: args.Custom, Inputs: args.Inputs}
	if rpc := args.RegisterRPC; rpc != nil {
		r.Parent, r.IgnoreChanges, r.Protect = short(rpc.GetParent()), rpc.GetIgnoreChanges(), rpc.GetProtect()
		r.Version, r.DownloadURL = rpc.GetVersion(), rpc.GetPluginDownloadURL()
		for _, urn := range rpc.GetDependencies() {
			r.Dependencies = append(r.Dependencies, short(urn))
		}
		if provider := rpc.GetProvider(); provider != "" {
			r.Dependencies = append(r.Dependencies, short(provider[:strings.LastIndex(provider, "::")]))
		}
	} else if rpc := args.ReadRPC; rpc != nil {
		r.Parent, r.Version, r.DownloadURL = short(rpc.GetParent()), rpc.GetVersion(), rpc.GetPluginDownloadURL()
	}
	r.URN = r.Type + "::" + r.Name
	if types, _, _ := strings.Cut(r.Parent, "::"); types != "" && types != "pulumi:pulumi:Stack" {
		r.URN = types + "$" + r.URN
	}
	m.result.lock.Lock()
	defer m.result.lock.Unlock()
	m.result.Resources = append(m.result.Resources, r)
	return args.Name + "-id", outputs(r), nil
}

func (mocks) Call(args pulumi.MockCallArgs) (resource.PropertyMap, error) {
	answer, ok := answers[args.Token[strings.LastIndex(args.Token, ":")+1:]]
	if !ok {
		return nil, fmt.Errorf("no mock answers %s", args.Token)
	}
	return resource.NewPropertyMapFromMap(answer), nil
}
