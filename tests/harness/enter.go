// Package harness runs whole stacks in the sandbox, through the real Pulumi engine.
//
// A test that uses it carries the build tag sandbox, and starts with
//
//	t.Parallel()
//	if !harness.Enter(t) {
//		return
//	}
//	stack := harness.NewStack(t, "config: ...")
package harness

import (
	"cmp"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	testVariable    = "GPUKUBE_SANDBOX_TEST"
	programVariable = "GPUKUBE_SANDBOX_PROGRAM"
)

// Enter gives a test or subtest a fresh sandbox with the root program. It runs the test again in a process
// inside that sandbox, where it returns true. In the first process it reports that run's result and returns false.
func Enter(t *testing.T) bool {
	t.Helper()
	return EnterWith(t, ".")
}

// EnterWith is Enter for the Pulumi program in another folder, given relative to the repository's root.
func EnterWith(t *testing.T, program string) bool {
	t.Helper()
	if entered := os.Getenv(testVariable); entered != "" {
		require.True(t, strings.HasPrefix(t.Name()+"/", entered+"/"), "%s is in the sandbox of %s", t.Name(), entered)
		return true
	}
	dir := filepath.Join(Root(t), program)
	binary := os.Getenv("SANDBOX_BINARY")
	if binary == "" || program != "." {
		binary = build(t, dir)
	}
	self, err := os.Executable()
	require.NoError(t, err)
	args := []string{self, "-test.v", "-test.run=^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"}
	if deadline, ok := t.Deadline(); ok {
		// The inner test times out first, so that its output is not lost.
		args = append(args, fmt.Sprint("-test.timeout=", time.Until(deadline)*95/100))
	}
	cmd := exec.Command(filepath.Join(Root(t), "tests", "sandbox", "run"), append(args, forwardedFlags()...)...)
	cmd.Env = append(os.Environ(), testVariable+"="+t.Name(), programVariable+"="+dir, "SANDBOX_BINARY="+binary)
	output, err := cmd.CombinedOutput()

	// The bar keeps the inner run's lines from being read as this run's own.
	t.Log("in the sandbox:\n| " + strings.ReplaceAll(strings.TrimSpace(string(output)), "\n", "\n| "))
	switch {
	case err != nil:
		t.Errorf("failed in the sandbox: %v", err)
	case strings.Contains(string(output), "--- SKIP: "+t.Name()+" ("):
		t.SkipNow()
	case !strings.Contains(string(output), "--- PASS: "+t.Name()+" ("):
		t.Error("the test did not run in the sandbox; its name must be the same in every run")
	}
	return false
}

// forwardedFlags returns the flags that the tests define themselves, such as -update, and -short.
func forwardedFlags() []string {
	var flags []string
	flag.Visit(func(f *flag.Flag) {
		if !strings.HasPrefix(f.Name, "test.") || f.Name == "test.short" {
			flags = append(flags, "-"+f.Name+"="+f.Value.String())
		}
	})
	return flags
}

// Root returns the repository's root.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	require.NoError(t, err)
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "tests", "sandbox", "run")); err == nil {
			return dir
		}
	}
	require.FailNow(t, "the tests must run inside the repository")
	return ""
}

var builds sync.Map

// build compiles a program once in each run. The binary is kept between runs, since linking one takes
// many seconds and Go skips that when nothing has changed.
func build(t *testing.T, dir string) string {
	t.Helper()
	cache, err := os.UserCacheDir()
	require.NoError(t, err)
	programs := filepath.Join(cmp.Or(os.Getenv("SANDBOX_HOME"), filepath.Join(cache, "gpukube-sandbox")), "programs")
	require.NoError(t, os.MkdirAll(programs, 0o755))
	binary, err := filepath.Abs(filepath.Join(programs, fmt.Sprintf("%.6x", sha256.Sum256([]byte(dir)))))
	require.NoError(t, err)
	once, _ := builds.LoadOrStore(dir, sync.OnceValue(func() error {
		// The lock is against the tests of other packages.
		_, err := run(exec.Command("flock", binary+".lock", "go", "build", "-C", dir, "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, "."))
		return err
	}))
	require.NoError(t, once.(func() error)())
	return binary
}

// RealChart reports whether SANDBOX_CHARTS holds a chart of that name, which is then served in place of a placeholder.
func RealChart(name string) bool {
	dir := os.Getenv("SANDBOX_CHARTS")
	found, err := filepath.Glob(filepath.Join(dir, name+"-*.tgz"))
	return dir != "" && err == nil && len(found) > 0
}
