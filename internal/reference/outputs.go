package reference

import "go/ast"

// output is one of a stack's outputs.
type output struct {
	Name, Meaning string
	// Fields lists the keys below the output, or below each of its entries.
	Fields []string
}

// readOutputs goes by the source alone: the types are unexported, and their package imports every SDK.
func readOutputs(root string) ([]output, error) {
	source, err := parseStructs(root, "stacks")
	if err != nil {
		return nil, err
	}
	meanings, err := source.meanings("outputs")
	if err != nil {
		return nil, err
	}
	return each(source["outputs"].Fields.List, func(field *ast.Field) output {
		return output{keyOf(field), meanings[keyOf(field)], source.keysIn(field.Type)}
	}), nil
}

func (s structs) keysIn(kind ast.Expr) []string {
	switch kind := kind.(type) {
	case *ast.MapType:
		return s.keysIn(kind.Value)
	case *ast.StructType:
		return each(kind.Fields.List, keyOf)
	case *ast.Ident:
		if body, ok := s[kind.Name]; ok {
			return s.keysIn(body)
		}
	}
	return nil
}
