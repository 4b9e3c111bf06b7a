package api

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const record = "exported.txt"

var update = flag.Bool("update", false, "add what is new to "+record)

// listing is the exported API, with a line for each name, field and method.
type listing struct {
	lines []string
	// uses holds the packages whose types those lines mention.
	uses map[string]bool
}

func listAPI(t *testing.T) listing {
	t.Helper()
	exports := map[string]string{}
	var public []listed
	for _, p := range goList(t, "-export", "-deps", "./components/...", "./stacks") {
		exports[p.ImportPath] = p.Export
		if strings.HasPrefix(p.ImportPath, module) && !strings.Contains(p.ImportPath, "/internal/") {
			public = append(public, p)
		}
	}
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	l := listing{uses: map[string]bool{}}
	for _, p := range public {
		loaded, err := compiled.Import(p.ImportPath)
		require.NoError(t, err)
		for _, name := range loaded.Scope().Names() {
			l.add(loaded.Name()+"."+name, loaded.Scope().Lookup(name))
		}
	}
	slices.Sort(l.lines)
	return l
}

func (l *listing) add(name string, object types.Object) {
	if !object.Exported() {
		return
	}
	line := func(format string, args ...any) { l.lines = append(l.lines, name+" "+fmt.Sprintf(format, args...)) }
	switch object := object.(type) {
	case *types.Const:
		line("const %s = %s", l.spell(object.Type()), object.Val().ExactString())
	case *types.Func:
		// The names of parameters are no part of the API.
		signature := object.Signature()
		line("%s", l.spell(types.NewSignatureType(nil, nil, nil, unnamed(signature.Params()), unnamed(signature.Results()), signature.Variadic())))
	case *types.Var:
		line("%s%s", map[bool]string{true: "embedded "}[object.Embedded()], l.spell(object.Type()))
	case *types.TypeName:
		if object.IsAlias() {
			line("type = %s", l.spell(types.Unalias(object.Type())))
		} else if body, isStruct := object.Type().Underlying().(*types.Struct); isStruct {
			line("type struct")
			for field := range body.Fields() {
				l.add(name+"."+field.Name(), field)
			}
		} else {
			line("type %s", l.spell(object.Type().Underlying()))
		}
		if named, ok := object.Type().(*types.Named); ok {
			for method := range named.Methods() {
				l.add(name+"."+method.Name(), method)
			}
		}
	}
}

func (l *listing) spell(kind types.Type) string {
	return types.TypeString(kind, func(p *types.Package) string {
		l.uses[p.Path()] = true
		return p.Name()
	})
}

func unnamed(tuple *types.Tuple) *types.Tuple {
	var bare []*types.Var
	for v := range tuple.Variables() {
		bare = append(bare, types.NewParam(token.NoPos, nil, "", v.Type()))
	}
	return types.NewTuple(bare...)
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}

func TestExportedAPI(t *testing.T) {
	t.Parallel()
	api := listAPI(t)
	text, err := os.ReadFile(record)
	require.NoError(t, err)
	recorded := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })

	t.Run("keeps all that is recorded", func(t *testing.T) {
		if gone := without(recorded, api.lines); len(gone) > 0 {
			t.Errorf("these are gone or changed, which breaks importers. Restore them; only a line that no release has had may be deleted from %s:\n%s",
				record, strings.Join(gone, "\n"))
		}
	})
	t.Run("adds nothing unrecorded", func(t *testing.T) {
		added := without(api.lines, recorded)
		if *update {
			require.NoError(t, os.WriteFile(record, []byte(strings.Join(slices.Sorted(slices.Values(append(added, recorded...))), "\n")+"\n"), 0o644))
		} else if len(added) > 0 {
			t.Errorf("these are new, and would be kept for good. Unexport them, or run go test ./tests/api -update:\n%s", strings.Join(added, "\n"))
		}
	})
	t.Run("mentions no provider SDK and no internal package", func(t *testing.T) {
		require.Contains(t, api.uses, "github.com/pulumi/pulumi/sdk/v3/go/pulumi")
		for path := range api.uses {
			assert.NotRegexp(t, providerSDK+"|/internal/", path)
		}
	})
}
