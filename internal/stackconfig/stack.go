package stackconfig

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/problem"
)

// Namespace prefixes gpukube's keys, whatever the Pulumi project is called.
const Namespace = "gpukube"

// MaxBytes is the most config that is read.
const MaxBytes = 1 << 20

// Source is a stack's config as Pulumi hands it over: text by key, with objects and lists as JSON.
type Source struct {
	Project string
	Values  map[string]string
	// Secret holds the keys that have a secret anywhere below them.
	Secret map[string]bool
	// Problems holds what was noticed while a file was read.
	Problems problem.List
}

// Stack is a stack's config, decoded.
type Stack struct {
	Config
	Account Account
	// Given and Secret hold the top-level keys, in their proper spelling, that are set and that hold a secret.
	Given, Secret map[string]bool
}

// Account holds the providers' own keys.
type Account struct {
	GCPProject, GCPZone, GCPRegion string
	AWSRegion, AWSProfile          string
	AWSRole                        struct {
		ARN        string `json:"roleArn"`
		ExternalID string `json:"externalId"`
	}
}

// Keys lists every key that Decode reads, in its proper spelling.
func Keys() []string {
	keys := []string{"gcp:project", "gcp:zone", "gcp:region", "aws:region", "aws:profile", "aws:assumeRole"}
	for _, name := range fieldsOf(reflect.TypeFor[Config]()).names {
		keys = append(keys, Namespace+":"+name)
	}
	return keys
}

// Decode reads a config. What it cannot read stays zero, and is reported.
func Decode(source Source) (Stack, problem.List) {
	stack, d := Stack{Given: map[string]bool{}, Secret: map[string]bool{}}, decoder{slices.Clone(source.Problems)}
	if !d.withinSize(source) {
		return stack, d.problems
	}
	fields, tree := fieldsOf(reflect.TypeFor[Config]()), map[string]any{}
	for key, text := range ordered.All(source.Values) {
		namespace, name, _ := strings.Cut(key, ":")
		proper, known := problem.Match(name, fields.names)
		switch ours := problem.Fold(namespace) == Namespace; {
		case ours || known && namespace == source.Project:
			// pulumi config set puts a bare key under the project's name, which pulumi new may have changed.
			if _, twice := tree[name]; twice {
				d.errorf(proper, "is given under two prefixes; keep %s:%s", Namespace, proper)
			}
			tree[name] = parseTop(text)
			stack.Given[proper], stack.Secret[proper] = true, source.Secret[key]
		case known && problem.Near(namespace, Namespace):
			d.errorf(key, "would be ignored under this prefix; did you mean %s:%s?", Namespace, proper)
		}
	}
	d.decode("", tree, reflect.ValueOf(&stack.Config).Elem())

	stack.Secret["gcp:project"] = source.Secret["gcp:project"]
	values := source.Values
	stack.Account = Account{
		GCPProject: values["gcp:project"], GCPZone: values["gcp:zone"], GCPRegion: values["gcp:region"],
		AWSRegion: values["aws:region"], AWSProfile: values["aws:profile"],
	}
	if role := values["aws:assumeRole"]; role != "" && json.Unmarshal([]byte(role), &stack.Account.AWSRole) != nil {
		d.errorf("aws:assumeRole", "is not an object; write {roleArn: ARN}")
	}
	return stack, d.problems
}

func (d *decoder) withinSize(source Source) bool {
	// Linux refuses to start a program with a larger environment variable, and Pulumi passes all config in one.
	const environmentLimit = 128 << 10
	size := 0
	for key, text := range source.Values {
		size += len(key) + len(text)
	}
	if size > MaxBytes {
		d.errorf("config", "%d bytes are more than the limit of 1 MB; spread it over several stacks", size)
		return false
	}
	if encoded, _ := json.Marshal(source.Values); len(encoded) >= environmentLimit {
		d.problems.Warnf("config", "Pulumi passes these %d KiB to the program in one environment variable, and Linux allows 128 KiB; spread them over several stacks", len(encoded)>>10)
	}
	return true
}

// parseTop reads a top-level value, which Pulumi hands over as text whatever it was in the file.
func parseTop(text string) any {
	if trimmed := strings.TrimSpace(text); !strings.HasPrefix(trimmed, "{") && !strings.HasPrefix(trimmed, "[") || !json.Valid([]byte(text)) {
		return text
	}
	var value any
	reader := json.NewDecoder(strings.NewReader(text))
	reader.UseNumber()
	_ = reader.Decode(&value) // It is valid.
	return value
}
