package terraform

import (
	tf "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/vendored/tfplugin5"
	"github.com/zclconf/go-cty/cty"

	"github.com/gpukube/gpukube/tests/sandbox/internal/props"
)

func blockToPulumi(block *tf.Schema_Block, state cty.Value) props.Map {
	outputs := props.Map{}
	for _, a := range block.GetAttributes() {
		putField(outputs, a.GetName(), state.GetAttr(a.GetName()))
	}
	for _, b := range block.GetBlockTypes() {
		name, list := camel(b.GetTypeName()), state.GetAttr(b.GetTypeName())
		if list.IsNull() || !list.Type().IsCollectionType() {
			continue
		}
		if !list.IsKnown() {
			outputs[name], outputs[plural(name)] = props.Unknown, props.Unknown
			continue
		}
		items := []any{}
		for _, item := range list.AsValueSlice() {
			items = append(items, blockToPulumi(b.GetBlock(), item))
		}
		if b.GetMaxItems() != 1 {
			outputs[plural(name)] = items
		} else if len(items) == 1 {
			outputs[name] = items[0]
		}
	}
	return outputs
}

func putField(outputs props.Map, name string, value cty.Value) {
	name = camel(name)
	if isList(value.Type()) {
		name = plural(name)
	}
	if !value.IsNull() {
		outputs[name] = toPulumi(value)
	}
}

func toPulumi(value cty.Value) any {
	switch kind := value.Type(); {
	case !value.IsKnown():
		return props.Unknown
	case value.IsNull():
		return nil
	case kind == cty.String:
		return value.AsString()
	case kind == cty.Bool:
		return value.True()
	case kind == cty.Number:
		number, _ := value.AsBigFloat().Float64()
		return number
	case kind.IsMapType() || kind.IsObjectType():
		fields := props.Map{}
		for key, item := range value.AsValueMap() {
			if kind.IsMapType() {
				fields[key] = toPulumi(item)
			} else {
				putField(fields, key, item)
			}
		}
		return fields
	}
	items := []any{}
	for _, item := range value.AsValueSlice() {
		items = append(items, toPulumi(item))
	}
	return items
}

// blank stands for an empty answer. A null would look uncomputed to the next plan, and force a replacement.
func blank(kind cty.Type) cty.Value {
	switch {
	case kind == cty.String:
		return cty.StringVal("")
	case kind == cty.Number:
		return cty.Zero
	case kind == cty.Bool:
		return cty.False
	case kind.IsListType():
		return cty.ListValEmpty(kind.ElementType())
	case kind.IsSetType():
		return cty.SetValEmpty(kind.ElementType())
	case kind.IsMapType():
		return cty.MapValEmpty(kind.ElementType())
	}
	return cty.NullVal(kind)
}
