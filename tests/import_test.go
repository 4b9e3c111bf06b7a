//go:build sandbox

package tests

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"

	"github.com/gpukube/gpukube/tests/harness"
)

// importedRelease is the version under which these tests publish the working tree.
var importedRelease = module.Version{Path: "github.com/gpukube/gpukube", Version: "v0.1.0"}

// outsider runs commands as somebody who has no checkout.
type outsider struct {
	t   *testing.T
	dir string
	env []string
}

func (o outsider) run(name string, args ...string) string {
	o.t.Helper()
	cmd := exec.Command(name, args...)
	cmd.Dir = o.dir
	cmd.Env = append(cmd.Environ(), o.env...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	require.NoError(o.t, err, "%s\n%s%s", cmd, output, &stderr)
	return strings.TrimSpace(string(output))
}

// copyOfRepository holds the working tree's files that git would take.
func copyOfRepository(t *testing.T) string {
	t.Helper()
	root, dir := harness.Root(t), t.TempDir()
	for name := range strings.SplitSeq(outsider{t: t, dir: root}.run("git", "ls-files", "--cached", "--others", "--exclude-standard"), "\n") {
		text, err := os.ReadFile(filepath.Join(root, name))
		if os.IsNotExist(err) {
			continue // It is deleted, and not yet staged.
		}
		require.NoError(t, err)
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), text, 0o600))
	}
	return dir
}

// fillModuleCache fetches what go get and pulumi new's go mod tidy read and a build does not: every go.mod
// file, and what other systems and the dependencies' tests import. It fails where our go.mod is not tidy.
func fillModuleCache(t *testing.T) {
	t.Helper()
	inside := outsider{t: t, dir: harness.Root(t)}
	inside.run("go", "mod", "graph")
	inside.run("go", "mod", "tidy", "-diff")
}

// newOutsider has no network. Its module cache links to the real one for all but gpukube, so that the SDKs
// are neither unpacked nor compiled again, and the made-up release does not outlive the test.
func newOutsider(t *testing.T, proxies ...string) outsider {
	t.Helper()
	fillModuleCache(t)
	shared, own := outsider{t: t}.run("go", "env", "GOMODCACHE"), t.TempDir()
	for _, dir := range []string{".", "github.com", "cache/download", "cache/download/github.com"} {
		require.NoError(t, os.MkdirAll(filepath.Join(own, dir), 0o700))
		entries, err := os.ReadDir(filepath.Join(shared, dir))
		require.NoError(t, err)
		for _, entry := range entries {
			if name := entry.Name(); name != "cache" && name != "github.com" && name != "gpukube" {
				require.NoError(t, os.Symlink(filepath.Join(shared, dir, name), filepath.Join(own, dir, name)))
			}
		}
	}
	return outsider{t, t.TempDir(), []string{
		"GOMODCACHE=" + own, "GOPROXY=" + strings.Join(append(proxies, "file://"+shared+"/cache/download"), ","),
		"GOSUMDB=off", "GOWORK=off", "GOFLAGS=-trimpath -modcacherw", "GIT_ALLOW_PROTOCOL=file",
		"GODEBUG=goindex=0", // The index is by path, and would be made anew for each SDK.
	}}
}

// compileExample makes a module of a cloud's example, and compiles it short of the link, which takes longest.
func (o outsider) compileExample(cloud string) (goMod string) {
	o.t.Helper()
	require.NoError(o.t, os.CopyFS(o.dir, os.DirFS(filepath.Join(harness.Root(o.t), "examples", cloud))))
	o.run("go", "mod", "init", "example.com/infra")
	// The module's root is the whole program, and getting that would bring in every cloud.
	o.run("go", "get", importedRelease.Path+"/components/"+cloud+"@"+importedRelease.Version)
	o.run("go", "get", ".")
	o.run("go", "list", "-export", ".")
	text, err := os.ReadFile(filepath.Join(o.dir, "go.mod"))
	require.NoError(o.t, err)
	return string(text)
}

func TestImportFromAGitURL(t *testing.T) {
	t.Parallel()
	origin := outsider{t, copyOfRepository(t), []string{"GIT_CONFIG_GLOBAL=" + os.DevNull}}
	origin.run("git", "init")
	origin.run("git", "add", ".")
	origin.run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--message=Release")
	origin.run("git", "tag", importedRelease.Version)

	user := newOutsider(t)
	user.env = append(user.env, "GONOPROXY="+importedRelease.Path, "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://"+origin.dir+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+importedRelease.Path)
	goMod := user.compileExample("gke")

	// Pulumi downloads a plugin for each SDK that go.mod names.
	assert.Contains(t, goMod, "pulumi-gcp")
	assert.NotContains(t, goMod, "pulumi-aws")
}

// proxyWithRelease is a module proxy that serves the working tree as a zip.
func proxyWithRelease(t *testing.T) string {
	t.Helper()
	source, proxy := copyOfRepository(t), t.TempDir()
	dir := filepath.Join(proxy, importedRelease.Path, "@v")
	require.NoError(t, os.MkdirAll(dir, 0o700))
	goMod, err := os.ReadFile(filepath.Join(source, "go.mod"))
	require.NoError(t, err)
	var archive strings.Builder
	require.NoError(t, zip.CreateFromDir(&archive, importedRelease, source))
	version := importedRelease.Version
	for name, text := range map[string]string{
		"list": version, version + ".info": fmt.Sprintf(`{"Version": %q}`, version), version + ".mod": string(goMod), version + ".zip": archive.String(),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return "file://" + proxy
}

func TestImportFromAModuleZip(t *testing.T) {
	t.Parallel()
	goMod := newOutsider(t, proxyWithRelease(t)).compileExample("eks")

	assert.Contains(t, goMod, "pulumi-aws")
	assert.NotContains(t, goMod, "pulumi-gcp")
}

// Go refuses to install from a module whose go.mod has a replace, so this test also keeps those out.
func TestImportedCommandInstallsAndPlans(t *testing.T) {
	t.Parallel()
	user := newOutsider(t, proxyWithRelease(t))
	user.env = append(user.env, "GOBIN="+user.dir)
	user.run("go", "install", "-ldflags=-s -w", importedRelease.Path+"/cmd/gpukube@latest")

	command := filepath.Join(user.dir, "gpukube")
	assert.Equal(t, "gpukube version "+importedRelease.Version, user.run(command, "--version"))
	assert.Contains(t, user.run(command, "plan", filepath.Join(harness.Root(t), "examples/stacks/gke-l4.yaml")), "g2-standard-4")
}
