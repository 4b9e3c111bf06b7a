package api

import (
	"go/doc"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(root, path))
	require.NoError(t, err)
	return string(text)
}

// codeLines leaves out blank lines and comments, and the indentation.
func codeLines(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "//") {
			lines = append(lines, line)
		}
	}
	return lines
}

func TestAClusterWithOperatorAndSampleTakesAtMost25Lines(t *testing.T) {
	for _, cloud := range []string{"gke", "eks"} {
		assert.LessOrEqual(t, len(codeLines(read(t, "examples/"+cloud+"/main.go"))), 25, cloud)
	}
}

func TestExampleProgramsUseOnlyThePublicAPI(t *testing.T) {
	paths, err := filepath.Glob(root + "/examples/*/*.go")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		assert.NotContains(t, read(t, strings.TrimPrefix(path, root)), module+"/internal", path)
	}
}

func TestLibraryPageQuotesTheExamples(t *testing.T) {
	page := read(t, "docs/library.md")
	quotes := regexp.MustCompile("(?s)<!-- from (\\S+) -->\n```go\n(.*?)```").FindAllStringSubmatch(page, -1)
	require.NotEmpty(t, quotes)
	assert.Len(t, quotes, strings.Count(page, "```go"), "each block of Go needs <!-- from PATH --> above it")
	for _, quote := range quotes {
		assert.Contains(t, strings.Join(codeLines(read(t, quote[1])), "\n"), strings.Join(codeLines(quote[2]), "\n"), quote[1])
	}
}

func TestEachPublicPackageHasAnExampleThatRuns(t *testing.T) {
	for _, p := range goList(t, "./components/...", "./stacks") {
		path := p.name() + "/example_test.go"
		file, err := parser.ParseFile(token.NewFileSet(), path, read(t, path), parser.ParseComments)
		require.NoError(t, err)
		assert.True(t, slices.ContainsFunc(doc.Examples(file), func(e *doc.Example) bool { return e.Output != "" }), "%s has no Example with an Output", path)
	}
}
