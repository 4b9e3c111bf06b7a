package terraform

import (
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// Pulumi spells an upstream field in camel case, makes lists plural and flattens one-item lists.

func fold(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

func camel(name string) string {
	words := strings.Split(name, "_")
	for i, word := range words {
		if i > 0 && word != "" {
			words[i] = strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return strings.Join(words, "")
}

func plural(name string) string {
	switch {
	case strings.HasSuffix(name, "ss"):
		return name + "es"
	case strings.HasSuffix(name, "s"):
		return name
	case strings.HasSuffix(name, "y") && !strings.HasSuffix(name, "ey"):
		return strings.TrimSuffix(name, "y") + "ies"
	}
	return name + "s"
}

func isList(kind cty.Type) bool { return kind.IsListType() || kind.IsSetType() }

// fieldFor returns the upstream field that a Pulumi key stands for.
func fieldFor(object cty.Type, key string) (string, bool) {
	match := ""
	for name, kind := range object.AttributeTypes() {
		if camel(name) == key {
			return name, true
		}
		if isList(kind) && plural(camel(name)) == key {
			match = name
		}
	}
	return match, match != ""
}
