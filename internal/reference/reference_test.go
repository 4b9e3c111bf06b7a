package reference

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const root = "../.."

var update = flag.Bool("update", false, "rewrite the generated files")

func TestGeneratedFilesAreCurrent(t *testing.T) {
	files, err := Files(root)
	require.NoError(t, err)
	for path, text := range files {
		if *update {
			require.NoError(t, os.WriteFile(filepath.Join(root, path), []byte(text), 0o644))
		}
		committed, err := os.ReadFile(filepath.Join(root, path))
		require.NoError(t, err)
		assert.Equal(t, text, string(committed), "%s is stale; run go test ./internal/reference -update", path)
	}
}

func parseStruct(t *testing.T, fields string) structs {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "t.go"), []byte("package p\ntype T struct {\n"+fields+"\n}"), 0o600))
	parsed, err := parseStructs(dir, ".")
	require.NoError(t, err)
	return parsed
}

func TestCommentsAreWordedForAReaderOfYAML(t *testing.T) {
	for comment, want := range map[string]string{
		"VPCID is the nodes'\n// VPC.": "The nodes' VPC.",
		"VPCID names a VPC.":           "Names a VPC.",
		"VPCID is cuda, or none.":      "cuda, or none.",
	} {
		meanings, err := parseStruct(t, "// "+comment+"\nVPCID string `json:\"vpcId,omitzero\"`").meanings("T")
		require.NoError(t, err)
		assert.Equal(t, map[string]string{"vpcId": want}, meanings)
	}
}

func TestAKeyWithoutACommentIsRefused(t *testing.T) {
	_, err := parseStruct(t, "Zone string `json:\"zone\"`").meanings("T")
	assert.ErrorContains(t, err, "T.Zone needs a comment that starts with its name")
}
