package stackconfig

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/problem"
)

// expand rewrites the short forms of a value as its long one.
func (d *decoder) expand(path string, raw any, kind reflect.Type) (any, bool) {
	text, isText := raw.(string)
	if !isText || text == "" {
		return raw, true
	}
	if strings.HasPrefix(text, "{") && (kind.Kind() == reflect.Struct || kind.Kind() == reflect.Map) {
		d.errorf(path, "is text that only looks like an object; write it without quotes, or set each key with pulumi config set --path")
		return nil, false
	}
	switch kind {
	case reflect.TypeFor[Pools]():
		return map[string]any{"main": map[string]any{"gpuType": text, "maxNodes": "2"}}, true
	case reflect.TypeFor[Sample]():
		return map[string]any{"kind": text}, true
	case reflect.TypeFor[gpu.Taint]():
		pair, effect, _ := strings.Cut(text, ":")
		key, value, _ := strings.Cut(pair, "=")
		return map[string]any{"key": key, "value": value, "effect": effect}, true
	case reflect.TypeFor[Words]():
		if words := strings.Fields(text); len(words) > 1 {
			d.errorf(path, "is one string, and no shell will split it; write a list with an item for each word, such as [%s, %s]", words[0], words[1])
			return nil, false
		}
	}
	return raw, true
}

// gpuLimit reads nvidia_com_gpu: {limits: N}, in which requests may repeat the limit.
func (d *decoder) gpuLimit(path string, raw any) any {
	object, ok := raw.(map[string]any)
	if !ok {
		return raw
	}
	var count any
	for key, value := range ordered.All(object) {
		switch _, known := problem.Match(key, []string{"limits", "requests"}); {
		case !known:
			d.errorf(child(path, key), "is not a known key; use limits")
		case count != nil && fmt.Sprint(count) != fmt.Sprint(value):
			d.errorf(path, "has both %v and %v, and Kubernetes wants a GPU's request to equal its limit; keep one", count, value)
		default:
			count = value
		}
	}
	return count
}
