package stacks

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gpukube/gpukube/internal/mocktest"
	"github.com/gpukube/gpukube/internal/stackconfig"
)

var update = flag.Bool("update", false, "rewrite the records in testdata")

// exampleStacks reads the example stacks and the committed ones, by name.
func exampleStacks(t *testing.T) map[string]stackconfig.Source {
	files, err := filepath.Glob("../examples/stacks/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	sources := map[string]stackconfig.Source{}
	for _, file := range append(files, "../Pulumi.dev.yaml", "../Pulumi.prod.yaml") {
		source, err := stackconfig.ReadFile(file)
		require.NoError(t, err)
		source.Values["gcp:project"] = "demo-project"
		sources[strings.TrimPrefix(strings.TrimSuffix(filepath.Base(file), ".yaml"), "Pulumi.")] = source
	}
	return sources
}

func runExample(t *testing.T, source stackconfig.Source) *mocktest.Result {
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	require.NoError(t, os.WriteFile(kubeconfig, []byte(strings.ReplaceAll(mocktest.Kubeconfig, "mock", "sandbox")), 0o600))
	t.Setenv("KUBECONFIG", kubeconfig)
	result := tryProgram(t, source)
	require.NoError(t, result.Err)
	return result
}

// A changed URN replaces a resource in every running stack, and so can a changed input.
func TestURNsAndInputsAreAsRecorded(t *testing.T) {
	for name, source := range exampleStacks(t) {
		t.Run(name, func(t *testing.T) {
			var record strings.Builder
			for _, r := range runExample(t, source).Resources {
				fmt.Fprintln(&record, r.URN)
				if inputs, err := json.Marshal(r.Plain()); assert.NoError(t, err) && r.Custom {
					fmt.Fprintf(&record, "  %s\n", inputs)
				}
				if len(r.IgnoreChanges) > 0 {
					fmt.Fprintf(&record, "  ignores %s\n", strings.Join(r.IgnoreChanges, " "))
				}
			}
			file := filepath.Join("testdata", name+".txt")
			if *update {
				require.NoError(t, os.WriteFile(file, []byte(record.String()), 0o600))
			}
			recorded, err := os.ReadFile(file)
			require.NoError(t, err)
			assert.Equal(t, string(recorded), record.String(), "if this replaces nothing in a running stack, record it: go test ./stacks -update")
		})
	}
}

func TestEveryResourceHasItsOwnURNUnderAComponent(t *testing.T) {
	for name, source := range exampleStacks(t) {
		seen := map[string]bool{}
		for _, r := range runExample(t, source).Resources {
			assert.False(t, seen[r.URN], "%s: %s", name, r.URN)
			seen[r.URN] = true
			// An existing cluster has no component for its provider to lie under.
			assert.True(t, strings.HasPrefix(r.URN, "gpukube:") || r.Type == "pulumi:providers:kubernetes", "%s: %s", name, r.URN)
		}
	}
}

func TestAddingAPoolChangesNoSubnetAndNoWorkload(t *testing.T) {
	const rest = "services: {web: {image: web, gpuType: L4}, any: {image: any, nodeSelector: {nvidia.com/gpu: 'true'}}}; jobs: {train: {image: train, pool: main}}"
	before := runExample(t, parse(onEKS+withL4+rest))
	after := runExample(t, parse(onEKS+"gpuPools: {main: {gpuType: L4, maxNodes: 2}, big: {gpuType: B200, maxNodes: 1}, cut: {gpuType: L4, maxNodes: 1, sharing: {timeSlices: 2}, taints: ['a=b']}}; sample: {pool: main}; "+rest))
	for _, kind := range []string{":Subnet", ":Deployment"} {
		require.NotEmpty(t, before.All(kind))
		assert.Equal(t, inputsOf(before.All(kind)), inputsOf(after.All(kind)))
	}
	assert.Equal(t, before.One("v1:Job", "train").Plain(), after.One("v1:Job", "train").Plain())
}

func inputsOf(resources []mocktest.Resource) []map[string]any {
	var all []map[string]any
	for _, r := range resources {
		all = append(all, r.Plain())
	}
	return all
}

// slowSteps are the resources that take minutes on a real cloud.
var slowSteps = []string{"/cluster:Cluster", ":NodePool", ":NodeGroup", ":NatGateway", ":Addon", ":Release", "v1:Job", "v1:Deployment"}

// longestChain lists the most slow steps that must happen one after another, up to a resource.
func longestChain(result *mocktest.Result, to mocktest.Resource) []string {
	byURN, chains := map[string]mocktest.Resource{}, map[string][]string{}
	for _, r := range result.Resources {
		byURN[r.URN] = r
	}
	var walk func(urn string) []string
	walk = func(urn string) []string {
		r, known := byURN[urn]
		if chain, done := chains[urn]; done || !known {
			return chain
		}
		var longest []string
		for _, before := range slices.Sorted(slices.Values(append([]string{r.Parent}, r.Dependencies...))) {
			if chain := walk(before); len(chain) > len(longest) {
				longest = chain
			}
		}
		if slices.ContainsFunc(slowSteps, func(kind string) bool { return strings.HasSuffix(r.Type, kind) }) {
			longest = append(slices.Clone(longest), r.Name)
		}
		chains[urn] = longest
		return longest
	}
	return walk(to.URN)
}

func TestNothingWaitsLongerThanItMust(t *testing.T) {
	const pools = "gpuPools: {a: {gpuType: L4, maxNodes: 1}, b: {gpuType: T4, maxNodes: 1}, c: {gpuType: L4, maxNodes: 1}}; services: {web: {image: web, pool: c}}"
	gke, eks := runExample(t, parse(onGKE+pools)), runExample(t, parse(onEKS+pools))
	for _, step := range []struct {
		result     *mocktest.Result
		kind, name string
		chain      []string
	}{
		{gke, ":NodePool", "gpu-c-od", []string{"gpu", "gpu-system-od", "gpu-c-od"}},
		{gke, ":Release", "gpu-operator", []string{"gpu", "gpu-system-od", "gpu-operator"}},
		{gke, "v1:Deployment", "web", []string{"gpu", "gpu-system-od", "gpu-b-od", "sample", "web"}},
		{eks, ":NodeGroup", "gpu-c-od", []string{"gpu", "gpu-eks-pod-identity-agent", "gpu-c-od"}},
		{eks, ":Release", "gpu-autoscaler", []string{"gpu", "gpu-eks-pod-identity-agent", "gpu-system-od", "gpu-coredns", "gpu-autoscaler"}},
		{eks, "v1:Deployment", "web", []string{"gpu", "gpu-eks-pod-identity-agent", "gpu-system-od", "gpu-coredns", "gpu-operator", "sample", "web"}},
	} {
		assert.Equal(t, step.chain, longestChain(step.result, step.result.One(step.kind, step.name)), step.name)
	}
}
