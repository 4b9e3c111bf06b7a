package reference

import (
	"reflect"
	"slices"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/place"
	"github.com/gpukube/gpukube/internal/plan"
	"github.com/gpukube/gpukube/internal/stackconfig"
)

// key is one key of the config.
type key struct {
	Name, Meaning string
	kind          reflect.Type
	// owner is the struct that declares the key, which may be an embedded one.
	owner reflect.Type
	// block holds the keys below this one, or below each of its entries.
	block []key
}

func readConfig(root string) ([]key, error) {
	sources := map[string]structs{}
	for dir, member := range map[string]any{"internal/stackconfig": stackconfig.Config{}, "components/gpu": gpu.Pool{}} {
		parsed, err := parseStructs(root, dir)
		if err != nil {
			return nil, err
		}
		sources[reflect.TypeOf(member).PkgPath()] = parsed
	}
	return keysOf(reflect.TypeFor[stackconfig.Config](), sources)
}

func keysOf(owner reflect.Type, sources map[string]structs) ([]key, error) {
	meanings, err := sources[owner.PkgPath()].meanings(owner.Name())
	if err != nil {
		return nil, err
	}
	var keys []key
	for field := range owner.Fields() {
		k := key{Name: field.Tag.Get("json"), kind: field.Type, owner: owner}
		if k.Meaning = meanings[k.Name]; k.kind.Kind() == reflect.Pointer {
			k.kind = k.kind.Elem()
		}
		if inner := k.entry(); inner.Kind() == reflect.Struct {
			if k.block, err = keysOf(inner, sources); err != nil {
				return nil, err
			}
		}
		if field.Anonymous {
			keys = append(keys, k.block...)
		} else {
			keys = append(keys, k)
		}
	}
	return keys, nil
}

// entry is the type of each entry of a list or a map, and otherwise the key's own.
func (k key) entry() reflect.Type {
	if kind := k.kind.Kind(); kind == reflect.Map || kind == reflect.Slice {
		return k.kind.Elem()
	}
	return k.kind
}

// choices holds the values of a key, and the further names that the checks read as one of them.
type choices struct{ offered, aliases []string }

// closedKeys holds the keys that take one of a few values, each as its struct's name and its own.
var closedKeys = map[string]choices{
	"Config.cloud":        {plan.Clouds, []string{"gcp", "aws", "ovh-cloud"}},
	"Pool.capacity":       {offered: texts(capacities())},
	"SystemPool.capacity": {offered: texts([]gpu.Capacity{gpu.OnDemand, gpu.Spot})},
	"Taint.effect":        {offered: texts([]gpu.Effect{gpu.NoSchedule, gpu.PreferNoSchedule, gpu.NoExecute})},
	"Existing.platform":   {offered: each(catalog.Platforms, func(p catalog.Platform) string { return string(p.Name) })},
	"Sample.kind":         {[]string{place.CUDA, place.TensorFlow, "none"}, []string{"false", "off", "no"}},
	"Service.expose":      {offered: place.Exposures},
}

func isChoice(word string) bool {
	for _, c := range closedKeys {
		if slices.Contains(c.offered, word) {
			return true
		}
	}
	return false
}

// capacities lists those that any platform sells.
func capacities() []gpu.Capacity {
	var all []gpu.Capacity
	for _, platform := range catalog.Platforms {
		for _, capacity := range platform.Capacities {
			if !slices.Contains(all, capacity) {
				all = append(all, capacity)
			}
		}
	}
	return all
}

func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func texts[S ~string](items []S) []string { return each(items, func(s S) string { return string(s) }) }
