package reference

import (
	"encoding/json"
	"maps"
	"reflect"
	"time"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/stackconfig"
)

// schema is the part of JSON Schema draft 7 that a stack file needs.
type schema struct {
	Dialect     string `json:"$schema,omitempty"`
	Comment     string `json:"$comment,omitempty"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`

	Ref   string    `json:"$ref,omitempty"`
	AnyOf []*schema `json:"anyOf,omitempty"`
	If    *schema   `json:"if,omitempty"`
	Then  *schema   `json:"then,omitempty"`

	// Type is one name, or a list of them.
	Type    any    `json:"type,omitempty"`
	Enum    any    `json:"enum,omitempty"`
	Pattern string `json:"pattern,omitempty"`
	// Hint is what the editors' YAML server says in place of the pattern.
	Hint  string  `json:"patternErrorMessage,omitempty"`
	Items *schema `json:"items,omitempty"`

	Properties map[string]*schema `json:"properties,omitempty"`
	Patterns   map[string]*schema `json:"patternProperties,omitempty"`
	// Others is false or a schema.
	Others any     `json:"additionalProperties,omitempty"`
	Names  *schema `json:"propertyNames,omitempty"`

	Definitions definitions `json:"definitions,omitempty"`
}

type definitions map[string]*schema

func anyOf(forms ...*schema) *schema { return &schema{AnyOf: forms} }

func ref(path string) *schema { return &schema{Ref: "#/definitions/" + path} }

func typed(names ...string) *schema { return &schema{Type: names} }

func text(pattern, hint string) *schema { return &schema{Type: "string", Pattern: pattern, Hint: hint} }

func stackSchema(config []key) (string, error) {
	providers, err := providerKeys()
	if err != nil {
		return "", err
	}
	d := scalars()
	top := &schema{Type: []string{"object", "null"}, Properties: map[string]*schema{}, Patterns: map[string]*schema{}}
	for _, k := range providers {
		top.Properties[k.Name] = &schema{Description: k.Meaning}
	}
	// A key without a prefix is the project's own.
	prefix := "(" + anyCase(stackconfig.Namespace) + ":)?"
	for _, k := range config {
		name := stackconfig.Namespace + ":" + k.Name
		top.Properties[name], top.Patterns[exactly(prefix+anyCase(k.Name))] = d.key(k), ref("Config/properties/"+name)
	}
	top.Names = &schema{
		If:   &schema{Pattern: exactly(prefix + "[^:]*")},
		Then: text(exactly(prefix+anyCase(each(config, func(k key) string { return k.Name })...)), "This is not a key of gpukube."),
	}
	d["Config"] = top
	encoded, err := json.MarshalIndent(schema{
		Dialect: "http://json-schema.org/draft-07/schema#", Comment: generated, Title: "A gpukube stack",
		Type: "object", Properties: map[string]*schema{"config": ref("Config")},
		Names:       text("^[^:]*$", "Pulumi ignores this key; settings go below a line config:, indented."),
		Definitions: d,
	}, "", "  ")
	return string(encoded) + "\n", err
}

// scalars defines the single values, in every form that the decoder reads.
func scalars() definitions {
	return definitions{
		// A number with a fraction is left out, since 1.30 would be read as 1.3.
		"text":     typed("string", "integer", "boolean", "null"),
		"scalar":   typed("string", "number", "boolean", "null"),
		"integer":  anyOf(typed("integer"), text(`^ *[+-]?[0-9]+ *$`, "Write a whole number.")),
		"number":   anyOf(typed("number"), text(`^ *[+-]?[0-9.]+([Ee][+-]?[0-9]+)? *$`, "Write digits alone, such as 5000.")),
		"boolean":  anyOf(typed("boolean"), text(exactly(anyCase("true", "false", "yes", "no", "on", "off")), "Write true or false.")),
		"duration": text(`^([0-9.]+([DdHhMmSs]|[mun]s))+$`, "Write a time with its unit, such as 90m, 12h or 3d."),
		"secret":   anyOf(ref("text"), &schema{Type: "object", Properties: map[string]*schema{"secure": typed("string")}, Others: false}),
		// Any text passes: a card has many spellings, and may be newer than the catalog.
		"gpu": anyOf(&schema{Enum: each(catalog.GPUs, func(g catalog.GPU) gpu.Type { return g.Type })}, ref("text")),
	}
}

func (d definitions) key(k key) *schema {
	value := d.value(k.kind, k.block)
	if c, closed := closedKeys[k.owner.Name()+"."+k.Name]; closed {
		value = c.schema()
	}
	// Draft 7 ignores whatever stands beside a reference.
	if value.Ref != "" {
		value = anyOf(value)
	}
	value.Description = k.Meaning
	return value
}

func (c choices) schema() *schema {
	return anyOf(&schema{Enum: c.offered}, text(exactly(anyCase(append(c.aliases, c.offered...)...)+"?"), "This is not one of the key's values."), typed("null"))
}

func (d definitions) value(kind reflect.Type, keys []key) *schema {
	switch kind {
	case reflect.TypeFor[stackconfig.Sensitive]():
		return ref("secret")
	case reflect.TypeFor[stackconfig.Quantity](), reflect.TypeFor[stackconfig.Token]():
		return ref("scalar")
	case reflect.TypeFor[stackconfig.HelmValues]():
		return typed("object", "array", "null")
	case reflect.TypeFor[stackconfig.Words]():
		return anyOf(&schema{Type: "array", Items: ref("text")}, text(`^\S+$`, "No shell splits this; write a list with an item for each word."), typed("integer", "boolean"))
	case reflect.TypeFor[time.Duration]():
		return ref("duration")
	case reflect.TypeFor[gpu.Type]():
		return ref("gpu")
	case reflect.TypeFor[stackconfig.Pools]():
		return anyOf(append(d.byName(kind.Elem(), keys).AnyOf, ref("gpu"))...)
	case reflect.TypeFor[stackconfig.Sample]():
		// A bare false means none.
		return anyOf(d.block(kind, keys), closedKeys["Sample.kind"].schema(), &schema{Enum: []bool{false}})
	case reflect.TypeFor[gpu.Taint]():
		effect := anyCase(closedKeys["Taint.effect"].offered...)
		return anyOf(d.block(kind, keys), text(exactly("[^:]+(:"+effect+"?)?"), "Write key=value:NoSchedule."))
	}
	switch kind.Kind() {
	case reflect.Struct:
		return d.block(kind, keys)
	case reflect.Map:
		return d.byName(kind.Elem(), keys)
	case reflect.Slice:
		item := d.value(kind.Elem(), keys)
		return anyOf(&schema{Type: "array", Items: item}, item)
	}
	return ref(map[reflect.Kind]string{reflect.String: "text", reflect.Int: "integer", reflect.Float64: "number", reflect.Bool: "boolean"}[kind.Kind()])
}

// block defines a struct. Its properties are what the editor offers, and its patterns the other spellings.
func (d definitions) block(kind reflect.Type, keys []key) *schema {
	b := &schema{Type: []string{"object", "null"}, Properties: map[string]*schema{}, Patterns: map[string]*schema{}, Others: false}
	for _, k := range keys {
		b.Properties[k.Name], b.Patterns[exactly(anyCase(k.Name))] = d.key(k), ref(kind.Name()+"/properties/"+k.Name)
		if k.owner == reflect.TypeFor[stackconfig.Workload]() && k.Name == "gpus" {
			limits := &schema{Type: "object", Patterns: map[string]*schema{exactly(anyCase("limits", "requests")): ref("integer")}, Others: false}
			b.Patterns[exactly(anyCase("nvidiaComGpu", gpu.Resource))] = anyOf(limits, ref("integer"))
		}
	}
	d[kind.Name()] = b
	return ref(kind.Name())
}

// byName is a map, or a list whose items carry their names.
func (d definitions) byName(entry reflect.Type, keys []key) *schema {
	value := d.value(entry, keys)
	item := &schema{Type: "object", Properties: map[string]*schema{"name": ref("text")}, Patterns: map[string]*schema{}, Others: false}
	if entry.Kind() == reflect.Struct {
		item.Patterns[exactly(anyCase("name"))] = ref("text")
		maps.Copy(item.Patterns, d[entry.Name()].Patterns)
		for _, k := range keys {
			item.Properties[k.Name] = ref(entry.Name() + "/properties/" + k.Name)
		}
	} else {
		item.Properties["value"] = value
		item.Patterns[exactly(anyCase("name", "key"))], item.Patterns[exactly(anyCase("value"))] = ref("text"), value
	}
	return anyOf(&schema{Type: []string{"object", "null"}, Others: value}, &schema{Type: "array", Items: item})
}
