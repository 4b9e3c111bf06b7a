package api

import (
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	awsSDK      = `^github.com/pulumi/pulumi-aws/`
	gcpSDK      = `^github.com/pulumi/pulumi-gcp/`
	cloudSDK    = awsSDK + "|" + gcpSDK
	providerSDK = `^github.com/[^/]+/pulumi-[^/]+/sdk/`
)

func (p listed) depsLike(pattern string) []string {
	like := regexp.MustCompile(pattern)
	return slices.DeleteFunc(slices.Clone(p.Deps), func(path string) bool { return !like.MatchString(path) })
}

func TestPackagesImportNothingTheyDoNotNeed(t *testing.T) {
	t.Parallel()
	packages := goList(t, ".", "./cmd/...", "./components/...", "./internal/...", "./stacks")
	for _, rule := range []struct{ name, packages, forbidden string }{
		{"decisions are made without Pulumi", `^internal/(catalog|cluster|cost|place|pool|problem|recipe|syntax|team)$`, `^github.com/pulumi/`},
		{"gpu uses the standard library alone", `^components/gpu$`, `^[^/]+\.`},
		{"the command compiles no provider SDK", `^cmd/`, providerSDK},
		{"gke compiles nothing of AWS", `^components/gke$`, awsSDK},
		{"eks compiles nothing of Google Cloud", `^components/eks$`, gcpSDK},
		{"the others compile no cloud SDK", `^components/(gpuoperator|ovh|queue|rancher|workload)$|^internal/`, cloudSDK},
		{"components know nothing of a stack", `^components/`, module + `/(stacks|internal/(plan|stackconfig))$`},
		// Each of these imports every package of the Kubernetes SDK.
		{"nothing compiles the Helm or YAML SDK", ``, `pulumi-kubernetes/sdk/.*/(helm|yaml|kustomize)(/|$)`},
	} {
		t.Run(rule.name, func(t *testing.T) {
			covered := regexp.MustCompile(rule.packages)
			require.True(t, slices.ContainsFunc(packages, func(p listed) bool { return covered.MatchString(p.name()) }), "the rule covers no package")
			require.True(t, rule.packages == "" || slices.ContainsFunc(packages, func(p listed) bool { return len(p.depsLike(rule.forbidden)) > 0 }),
				"the rule's pattern matches no import anywhere")
			for _, p := range packages {
				if covered.MatchString(p.name()) {
					assert.Empty(t, p.depsLike(rule.forbidden), p.name())
				}
			}
		})
	}
}

func TestComponentsImportNoSiblingButGPU(t *testing.T) {
	t.Parallel()
	for _, p := range goList(t, "./components/...") {
		assert.Subset(t, []string{module + "/components/gpu"}, p.depsLike(module+"/components/"), p.name())
	}
}

func TestBuildTagsLeaveTheOtherCloudsSDKOut(t *testing.T) {
	t.Parallel()
	type sdks struct{ aws, gcp bool }
	for tags, want := range map[string]sdks{"": {true, true}, "gke": {gcp: true}, "eks": {aws: true}, "ovh,rancher,existing": {}} {
		program := goList(t, "-tags="+tags, ".")[0]
		assert.Equal(t, want, sdks{len(program.depsLike(awsSDK)) > 0, len(program.depsLike(gcpSDK)) > 0}, "-tags=%s", tags)
	}
}
