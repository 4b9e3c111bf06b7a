// Package api holds the tests of what an importer sees: the exported names, and what each package drags in.
package api

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	module = "github.com/gpukube/gpukube"
	root   = "../.."
)

// listed is a package as go list prints it.
type listed struct {
	ImportPath, Export string
	Deps               []string
}

// name is the package's path within the module.
func (p listed) name() string { return strings.TrimPrefix(p.ImportPath, module+"/") }

// goList also touches the module's sources, since Go's test cache does not see what a child process reads.
func goList(t *testing.T, args ...string) []listed {
	t.Helper()
	cmd := exec.Command("go", append([]string{"list", "-json=ImportPath,Export,Deps"}, args...)...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = root, &stderr
	output, err := cmd.Output()
	require.NoError(t, err, stderr.String())
	var packages []listed
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		var p listed
		require.NoError(t, decoder.Decode(&p))
		packages = append(packages, p)
	}
	require.NotEmpty(t, packages)
	for _, pattern := range []string{"*.go", "go.mod", "stacks/*", "cmd/*/*", "components/*/*", "internal/*/*"} {
		paths, err := filepath.Glob(filepath.Join(root, pattern))
		require.NoError(t, err)
		for _, path := range paths {
			_, err := os.Stat(path)
			require.NoError(t, err)
		}
	}
	return packages
}
