package stackconfig

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/problem"
)

// decoder fills typed values from a JSON tree, and goes on after a fault.
type decoder struct{ problems problem.List }

func (d *decoder) errorf(path, format string, args ...any) { d.problems.Errorf(path, format, args...) }

func child(path, key string) string {
	key = cmp.Or(key, `""`)
	if path == "" {
		return key
	}
	return path + "." + key
}

func (d *decoder) decode(path string, raw any, out reflect.Value) {
	if raw == nil {
		raw = ""
	}
	if raw == unreadSecret && out.Type() != reflect.TypeFor[Sensitive]() {
		d.errorf(path, "is a secret, but would reach a pod spec, an output or the state in clear; set it without --secret, or pass it through env")
		return
	}
	raw, ok := d.expand(path, raw, out.Type())
	if !ok {
		return
	}
	switch out.Kind() {
	case reflect.Pointer:
		value, before := reflect.New(out.Type().Elem()), len(d.problems)
		if d.decode(path, raw, value.Elem()); len(d.problems) == before {
			out.Set(value)
		}
	case reflect.Struct:
		d.object(path, raw, out)
	case reflect.Map:
		d.byName(path, raw, out)
	case reflect.Slice:
		d.list(path, raw, out)
	default:
		d.scalar(path, raw, out)
	}
}

// fields is a struct's keys.
type fields struct {
	names []string
	// byFold maps a folded key to its field.
	byFold map[string]reflect.StructField
}

var fieldCache sync.Map

func keyOf(field reflect.StructField) string { return field.Tag.Get("json") }

func fieldsOf(t reflect.Type) fields {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.(fields)
	}
	all := fields{byFold: map[string]reflect.StructField{}}
	for _, field := range reflect.VisibleFields(t) {
		if key := keyOf(field); key != "" {
			all.names, all.byFold[problem.Fold(key)] = append(all.names, key), field
		}
	}
	fieldCache.Store(t, all)
	return all
}

func (d *decoder) object(path string, raw any, out reflect.Value) {
	known := fieldsOf(out.Type())
	entries, ok := raw.(map[string]any)
	// A key with nothing below it is an empty block, whose required keys are then reported by name.
	if !ok && raw != "" {
		d.errorf(path, "is %s; write keys below it, such as %s", describe(raw), known.names[0])
		return
	}
	spelt := map[string]string{}
	for key, value := range ordered.All(entries) {
		field, found := known.byFold[problem.Fold(key)]
		if gpus, isWorkload := known.byFold["gpus"]; !found && isWorkload && gpus.Type.Kind() == reflect.Pointer && isGPULimit(key) {
			field, found, value = gpus, true, d.gpuLimit(child(path, key), value)
		}
		name := keyOf(field)
		switch {
		case !found:
			d.errorf(child(path, key), "is not a known key; %s", suggestKey(path, key, known.names))
		case spelt[name] != "":
			d.errorf(child(path, name), "is given twice, as %s and as %s; keep one", spelt[name], key)
		default:
			spelt[name] = key
			target, before := out.FieldByIndex(field.Index), len(d.problems)
			d.decode(child(path, name), value, target)
			switch vanishes := len(d.problems) == before && target.IsZero() && !zeroCounts(out.Type(), field); {
			case vanishes && target.CanInt():
				d.errorf(child(path, name), "0 is not usable here; give a larger value, or remove the key for its default")
			case vanishes && target.Kind() == reflect.String:
				d.errorf(child(path, name), "has no value; give one, or remove the key")
			}
		}
	}
}

// suggestKey also knows the keys that people look for in the wrong place.
func suggestKey(path, key string, known []string) string {
	if name, found := problem.Match(key, []string{"project", "zone", "region", "profile"}); found && path == "" {
		return map[string]string{"project": "use gcp:project", "zone": "use gcp:zone", "region": "use gcp:region or aws:region", "profile": "use aws:profile"}[name]
	}
	if strings.Contains(key, ":") {
		return "put a space after the colon"
	}
	return problem.Suggest(key, known)
}

// byName fills a map, which may be written as a list whose items carry their names.
func (d *decoder) byName(path string, raw any, out reflect.Value) {
	entries, isMap := raw.(map[string]any)
	switch items, isList := raw.([]any); {
	case isList:
		entries = d.named(path, items, out.Type().Elem())
	case !isMap && raw != "":
		if out.Type().Elem() == reflect.TypeFor[Sensitive]() {
			raw = nil
		}
		d.errorf(path, "is %s; write NAME: VALUE on the lines below it", describe(raw))
		return
	}
	out.Set(reflect.MakeMapWithSize(out.Type(), len(entries)))
	if out.Type() == reflect.TypeFor[HelmValues]() {
		out.Set(reflect.ValueOf(HelmValues(plainNumbers(entries).(map[string]any))))
		return
	}
	for name, value := range ordered.All(entries) {
		item := reflect.New(out.Type().Elem()).Elem()
		d.decode(child(path, name), value, item)
		out.SetMapIndex(reflect.ValueOf(name), item)
	}
}

func (d *decoder) named(path string, items []any, item reflect.Type) map[string]any {
	entries, isBlock := map[string]any{}, item.Kind() == reflect.Struct
	for i, raw := range items {
		at, rest := fmt.Sprintf("%s[%d]", path, i), map[string]any{}
		var names, values []any
		object, _ := raw.(map[string]any)
		for key, value := range ordered.All(object) {
			switch folded := problem.Fold(key); {
			case folded == "name" || folded == "key" && !isBlock:
				names = append(names, value)
			case folded == "value" && !isBlock:
				values = append(values, value)
			default:
				rest[key] = value
			}
		}
		if len(names) != 1 || !isBlock && (len(values) != 1 || len(rest) > 0) {
			d.errorf(at, "an item of this list needs %s; or write a map, with the names as keys", map[bool]string{true: "one name", false: "a name (or key) and a value"}[isBlock])
			continue
		}
		var name string
		d.decode(at+".name", names[0], reflect.ValueOf(&name).Elem())
		if _, twice := entries[name]; twice {
			d.errorf(child(path, name), "is listed twice; keep one")
		} else if entries[name] = rest; !isBlock {
			entries[name] = values[0]
		}
	}
	return entries
}

// list fills a slice. One item may stand without the brackets.
func (d *decoder) list(path string, raw any, out reflect.Value) {
	items, ok := raw.([]any)
	if raw == "" {
		d.errorf(path, "has no value; list its items, or remove the key")
		return
	}
	if !ok {
		items = []any{raw}
	}
	if ok && len(items) == 0 && strings.HasSuffix(path, "allowedCidrs") {
		d.errorf(path, "is empty, which would let everyone in and not no one; list a range, or remove the key")
	}
	filled := reflect.MakeSlice(out.Type(), 0, len(items))
	for i, raw := range items {
		item, before := reflect.New(out.Type().Elem()).Elem(), len(d.problems)
		d.decode(fmt.Sprintf("%s[%d]", path, i), raw, item)
		// A refused item keeps its place, so that the later checks number the others as the file does.
		if len(d.problems) > before {
			item.SetZero()
		}
		filled = reflect.Append(filled, item)
	}
	if len(items) > 0 {
		out.Set(filled)
	}
}

func isGPULimit(key string) bool {
	return slices.Contains([]string{"nvidiacomgpu", "nvidia.com/gpu"}, problem.Fold(key))
}
