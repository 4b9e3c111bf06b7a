// Package props reads the property bags that Pulumi sends, whose shape depends on the resource's type.
package props

import (
	"encoding/json"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
)

// Unknown stands for a value that a preview cannot know yet.
const Unknown = plugin.UnknownStringValue

// Map holds inputs or outputs as JSON would decode them.
type Map = map[string]any

// Get returns the value at a dotted path, or the zero value where it is absent or of another type.
func Get[T any](m Map, path string) T {
	key, rest, nested := strings.Cut(path, ".")
	if nested {
		return Get[T](Get[Map](m, key), rest)
	}
	value, _ := m[key].(T)
	return value
}

// Text returns the string at a dotted path, or "".
func Text(m Map, path string) string { return Get[string](m, path) }

// Decode fills a struct from a value. Field names match keys in any letter case.
func Decode(value, target any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, target)
}

// Strings returns every string within a value.
func Strings(value any) []string {
	var all []string
	switch v := value.(type) {
	case string:
		return []string{v}
	case []any:
		for _, item := range v {
			all = append(all, Strings(item)...)
		}
	case Map:
		for _, item := range v {
			all = append(all, Strings(item)...)
		}
	}
	return all
}

// Plan is a provider's account of a create or an update.
type Plan struct {
	// Preview holds the outputs, with Unknown for those that the cloud will compute.
	Preview Map
	// Blank holds the same outputs, with an empty value in place of each Unknown.
	Blank Map
	// Replaces holds the paths of the inputs whose change forces a replacement.
	Replaces []string
}
