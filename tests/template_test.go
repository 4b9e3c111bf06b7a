//go:build sandbox

package tests

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gpukube/gpukube/tests/harness"
)

// addPhantomPlugin stands in for a plugin that does not exist. The sandbox's language host is old enough to
// take any module under github.com/pulumi/pulumi-* for a provider, and pulumi new then wants to install it.
func addPhantomPlugin(t *testing.T) {
	t.Helper()
	version := outsider{t: t}.run("go", "list", "-m", "-f={{.Version}}", "github.com/pulumi/pulumi-cloud-sdk/go")
	dir := filepath.Join(os.Getenv("PULUMI_HOME"), "plugins", "resource-cloud-sdk-"+version)
	require.NoError(t, os.Mkdir(dir, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "pulumi-resource-cloud-sdk"), nil, 0o700))
}

func TestTemplateGivesAProjectThatRuns(t *testing.T) {
	t.Parallel()
	if os.Getenv("SANDBOX_DIR") == "" {
		fillModuleCache(t)
	}
	if !harness.Enter(t) {
		return
	}
	addPhantomPlugin(t)
	template := copyOfRepository(t)
	for _, c := range []struct {
		project, stack string
		answers        []string
		machine        string
	}{
		{"research", "staging", []string{"--config=gcp:project=demo-project"}, "g2-standard-4"},
		// The repository's own Pulumi.dev.yaml is for GKE, and the answers must outrank it.
		{"acme", "dev", []string{"--config=gpukube:cloud=eks", "--config=gpukube:gpuPools=T4"}, "g4dn.xlarge"},
	} {
		user := outsider{t: t, dir: t.TempDir()}
		user.run("pulumi", append([]string{"new", template, "--yes", "--name=" + c.project, "--stack=" + c.stack}, c.answers...)...)
		// Pulumi runs the prebuilt program, so the copy's own source is compiled here.
		user.run("go", "list", "-export", ".")

		preview := user.run("pulumi", "preview", "--json")
		assert.Contains(t, preview, "urn:pulumi:"+c.stack+"::"+c.project+"::gpukube:workload:Sample::sample")
		assert.Contains(t, preview, `"`+c.machine+`"`)
	}
}
