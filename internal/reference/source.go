package reference

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"strings"
)

// structs holds a package's struct types by name, for the comments that reflection does not have.
type structs map[string]*ast.StructType

func parseStructs(root, dir string) (structs, error) {
	paths, err := filepath.Glob(filepath.Join(root, dir, "*.go"))
	if err != nil {
		return nil, err
	}
	found := structs{}
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.TypeSpec); ok {
				if body, ok := spec.Type.(*ast.StructType); ok {
					found[spec.Name.Name] = body
				}
			}
		}
	}
	return found, nil
}

// meanings words the comments of a struct for a reader of YAML, by key: "Zone is the disk's zone" becomes
// "The disk's zone".
func (s structs) meanings(name string) (map[string]string, error) {
	all := map[string]string{}
	for _, field := range s[name].Fields.List {
		if field.Tag == nil {
			continue
		}
		subject := field.Names[0].Name
		text, ok := strings.CutPrefix(strings.Join(strings.Fields(field.Doc.Text()), " "), subject+" ")
		if !ok {
			return nil, fmt.Errorf("%s.%s needs a comment that starts with its name, since the manual prints it", name, subject)
		}
		text = strings.TrimPrefix(strings.TrimPrefix(text, "is "), "are ")
		// A list of values, such as "cuda or none", keeps their spelling.
		if first, _, _ := strings.Cut(text, " "); !isChoice(strings.TrimRight(first, ",.")) {
			text = capital(text)
		}
		all[keyOf(field)] = text
	}
	return all, nil
}

func keyOf(field *ast.Field) string {
	key, _, _ := strings.Cut(reflect.StructTag(strings.Trim(field.Tag.Value, "`")).Get("json"), ",")
	return key
}
