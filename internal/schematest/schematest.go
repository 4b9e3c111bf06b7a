// Package schematest holds resources that are registered without their provider's SDK to that
// provider's schema, since no compiler checks them.
package schematest

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gpukube/gpukube/internal/ordered"
)

// Schema is what the checks need of a provider's schema.json.
type Schema struct {
	Version, PluginDownloadURL string
	Resources                  map[string]struct {
		InputProperties, Properties map[string]property
		RequiredInputs              []string
	}
	Types map[string]object
}

type object struct {
	Properties map[string]property
	Required   []string
}

type property struct {
	Type                        string
	Ref                         string `json:"$ref"`
	Items, AdditionalProperties *property
}

// Load reads a provider's schema from the folder that GPUKUBE_SCHEMAS names, and skips the test without one.
func Load(t testing.TB, provider string) Schema {
	t.Helper()
	dir := os.Getenv("GPUKUBE_SCHEMAS")
	if dir == "" {
		t.Skipf("GPUKUBE_SCHEMAS is not set; point it at a folder that has the provider's schema as %s.json", provider)
	}
	text, err := os.ReadFile(filepath.Join(dir, provider+".json"))
	require.NoError(t, err)
	var schema Schema
	require.NoError(t, json.Unmarshal(text, &schema))
	return schema
}

// InputFaults lists the inputs of a resource that are unknown, missing or of the wrong type.
func (s Schema) InputFaults(token string, inputs map[string]any) []string {
	resource, ok := s.Resources[token]
	if !ok {
		return []string{"there is no resource " + token}
	}
	return s.objectFaults("", object{resource.InputProperties, resource.RequiredInputs}, inputs)
}

// OutputFaults lists the tagged fields of a state struct that are not text outputs of the resource.
func (s Schema) OutputFaults(token string, state reflect.Type) []string {
	var faults []string
	for field := range state.Fields() {
		if name := field.Tag.Get("pulumi"); name != "" && s.Resources[token].Properties[name].Type != "string" {
			faults = append(faults, name+" is not a text output")
		}
	}
	return faults
}

func (s Schema) objectFaults(prefix string, want object, given map[string]any) []string {
	var faults []string
	for _, name := range want.Required {
		if given[name] == nil {
			faults = append(faults, prefix+name+" is missing")
		}
	}
	for name, value := range ordered.All(given) {
		if p, ok := want.Properties[name]; ok {
			faults = append(faults, s.faults(prefix+name, p, value)...)
		} else {
			faults = append(faults, prefix+name+" is unknown")
		}
	}
	return faults
}

func (s Schema) faults(path string, want property, given any) []string {
	var faults []string
	var fits bool
	switch value := given.(type) {
	case string:
		fits = want.Type == "string"
	case bool:
		fits = want.Type == "boolean"
	case float64:
		fits = want.Type == "number" || want.Type == "integer" && value == math.Trunc(value)
	case []any:
		if fits = want.Items != nil; fits {
			for i, item := range value {
				faults = slices.Concat(faults, s.faults(fmt.Sprintf("%s[%d]", path, i), *want.Items, item))
			}
		}
	case map[string]any:
		if named, ok := s.Types[strings.TrimPrefix(want.Ref, "#/types/")]; ok {
			return s.objectFaults(path+".", named, value)
		}
		if fits = want.AdditionalProperties != nil; fits {
			for key, item := range ordered.All(value) {
				faults = slices.Concat(faults, s.faults(path+"."+key, *want.AdditionalProperties, item))
			}
		}
	}
	if !fits {
		return []string{fmt.Sprintf("%s is a %T, not of type %s", path, given, want.Type+want.Ref)}
	}
	return faults
}
