package terraform

import (
	"errors"
	"fmt"
	"strings"

	tf "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/vendored/tfplugin5"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/gpukube/gpukube/tests/sandbox/internal/props"
)

func blockType(block *tf.Schema_Block) (cty.Type, error) {
	fields := map[string]cty.Type{}
	for _, a := range block.GetAttributes() {
		kind, err := ctyjson.UnmarshalType(a.GetType())
		if err != nil {
			return cty.NilType, err
		}
		fields[a.GetName()] = kind
	}
	for _, b := range block.GetBlockTypes() {
		inner, err := blockType(b.GetBlock())
		if err != nil {
			return cty.NilType, err
		}
		switch b.GetNesting() {
		case tf.Schema_NestedBlock_LIST:
			inner = cty.List(inner)
		case tf.Schema_NestedBlock_SET:
			inner = cty.Set(inner)
		}
		fields[b.GetTypeName()] = inner
	}
	return cty.Object(fields), nil
}

// decoder turns Pulumi's properties into upstream's values.
type decoder struct {
	// strangers collects the paths of keys that upstream has no field for.
	strangers []string
}

func (d *decoder) value(kind cty.Type, input any, path string) (cty.Value, error) {
	var value cty.Value
	switch v := input.(type) {
	case nil:
		return cty.NullVal(kind), nil
	case bool:
		value = cty.BoolVal(v)
	case float64:
		value = cty.NumberFloatVal(v)
	case string:
		if v == props.Unknown {
			return cty.UnknownVal(kind), nil
		}
		value = cty.StringVal(v)
	case []any:
		if !isList(kind) {
			return cty.NilVal, fmt.Errorf("%s: takes no list", path)
		}
		items := make([]cty.Value, len(v))
		for i, item := range v {
			var err error
			if items[i], err = d.value(kind.ElementType(), item, fmt.Sprintf("%s[%d]", path, i)); err != nil {
				return cty.NilVal, err
			}
		}
		value = cty.TupleVal(items)
	case props.Map:
		if isList(kind) {
			item, err := d.value(kind.ElementType(), v, path)
			if err != nil {
				return cty.NilVal, err
			}
			value = cty.TupleVal([]cty.Value{item})
			break
		}
		var err error
		if value, err = d.object(kind, v, path); err != nil {
			return cty.NilVal, err
		}
	default:
		return cty.NilVal, fmt.Errorf("%s: unexpected %T", path, input)
	}
	value, err := convert.Convert(value, kind)
	if err != nil {
		return cty.NilVal, fmt.Errorf("%s: %w", path, err)
	}
	return value, nil
}

func (d *decoder) object(kind cty.Type, input props.Map, path string) (cty.Value, error) {
	if !kind.IsMapType() && !kind.IsObjectType() {
		return cty.NilVal, fmt.Errorf("%s: takes no object", path)
	}
	fields := map[string]cty.Value{}
	if kind.IsObjectType() {
		for name, field := range kind.AttributeTypes() {
			fields[name] = cty.NullVal(field)
		}
	}
	var errs []error
	for key, item := range input {
		var err error
		inner := strings.TrimPrefix(path+"."+key, ".")
		if kind.IsMapType() {
			fields[key], err = d.value(kind.ElementType(), item, inner)
		} else if name, ok := fieldFor(kind, key); ok {
			fields[name], err = d.value(kind.AttributeType(name), item, inner)
		} else if !strings.HasPrefix(key, "__") {
			d.strangers = append(d.strangers, inner)
		}
		errs = append(errs, err)
	}
	if err := errors.Join(errs...); err != nil {
		return cty.NilVal, err
	}
	return cty.ObjectVal(fields), nil
}

// propose merges as Terraform does: a computed field left out keeps its prior value, and a block left out is empty.
func propose(block *tf.Schema_Block, prior, config cty.Value) cty.Value {
	if config.IsNull() || !config.IsKnown() || config.LengthInt() == 0 {
		return config
	}
	fields := config.AsValueMap()
	for _, a := range block.GetAttributes() {
		if a.GetComputed() && fields[a.GetName()].IsNull() && !prior.IsNull() {
			fields[a.GetName()] = prior.GetAttr(a.GetName())
		}
	}
	for _, b := range block.GetBlockTypes() {
		name := b.GetTypeName()
		list := fields[name]
		if !isList(list.Type()) || !list.IsKnown() {
			continue
		}
		if list.IsNull() || list.LengthInt() == 0 {
			fields[name] = blank(list.Type())
			continue
		}
		var olds []cty.Value
		if list.Type().IsListType() && !prior.IsNull() && !prior.GetAttr(name).IsNull() {
			olds = prior.GetAttr(name).AsValueSlice()
		}
		items := list.AsValueSlice()
		for i, item := range items {
			old := cty.NullVal(item.Type())
			if i < len(olds) {
				old = olds[i]
			}
			items[i] = propose(b.GetBlock(), old, item)
		}
		if list.Type().IsListType() {
			fields[name] = cty.ListVal(items)
		} else {
			fields[name] = cty.SetVal(items)
		}
	}
	return cty.ObjectVal(fields)
}
