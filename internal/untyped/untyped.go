// Package untyped turns our own structs into inputs, for what has no Go SDK that we compile: Helm
// releases and their values, Kueue's objects, and the resources of OVHcloud and Rancher.
package untyped

import (
	"fmt"
	"maps"
	"reflect"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// Map converts a struct by its json tags, or a map with text keys. It honours omitzero, and passes on
// whatever is an input already, which encoding/json could not.
func Map(value any) pulumi.Map {
	converted, _ := convert(reflect.ValueOf(value)).(pulumi.Map)
	return converted
}

func convert(v reflect.Value) pulumi.Input {
	if !v.IsValid() {
		return nil
	}
	if input, ok := v.Interface().(pulumi.Input); ok {
		return input
	}
	switch kind := v.Kind(); {
	case kind == reflect.Pointer || kind == reflect.Interface:
		return convert(v.Elem())
	case kind == reflect.Struct:
		out := pulumi.Map{}
		for field, value := range v.Fields() {
			if key, option, _ := strings.Cut(field.Tag.Get("json"), ","); option != "omitzero" || !value.IsZero() {
				out[key] = convert(value)
			}
		}
		return out
	case kind == reflect.Map:
		out := pulumi.Map{}
		for key, value := range v.Seq2() {
			out[key.String()] = convert(value)
		}
		return out
	case kind == reflect.Slice:
		out := pulumi.Array{}
		for _, item := range v.Seq2() {
			out = append(out, convert(item))
		}
		return out
	case kind == reflect.String:
		return pulumi.String(v.String())
	case kind == reflect.Bool:
		return pulumi.Bool(v.Bool())
	case v.CanInt():
		return pulumi.Int(v.Int())
	case v.CanUint():
		return pulumi.Int(v.Uint())
	case v.CanFloat():
		return pulumi.Float64(v.Float())
	}
	panic(fmt.Sprintf("a %s cannot be sent to a provider", v.Type()))
}

// Merge lays one tree over another as Helm does: maps are merged, and anything else is replaced.
func Merge(base, over pulumi.Map) pulumi.Map {
	merged := maps.Clone(base)
	for key, value := range over {
		inner, wasMap := merged[key].(pulumi.Map)
		if next, isMap := value.(pulumi.Map); wasMap && isMap {
			value = Merge(inner, next)
		}
		merged[key] = value
	}
	return merged
}
