package harness

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/sig"
	"github.com/stretchr/testify/require"
)

// Properties holds inputs or outputs as JSON decodes them, so a number is a float64.
type Properties map[string]any

// Get returns the value at a path such as nodeConfig.taints[0].key or labels["a/b"], or nil.
func (p Properties) Get(path string) any {
	steps, err := resource.ParsePropertyPath(path)
	if err != nil {
		panic("harness: the path " + path + ": " + err.Error())
	}
	var value any = map[string]any(p)
	for _, step := range steps {
		switch step := step.(type) {
		case string:
			object, _ := value.(map[string]any)
			value = object[step]
		case int:
			list, _ := value.([]any)
			if step >= len(list) {
				return nil
			}
			value = list[step]
		}
	}
	return value
}

// Text returns the string at a path, or "".
func (p Properties) Text(path string) string {
	text, _ := p.Get(path).(string)
	return text
}

// IsSecret reports whether the value at a path of exported state is encrypted.
func (p Properties) IsSecret(path string) bool {
	object, _ := p.Get(path).(map[string]any)
	return object[sig.Key] == sig.Secret
}

// Decode fills target from the value at a path, which must exist.
func (p Properties) Decode(t testing.TB, path string, target any) {
	t.Helper()
	value := p.Get(path)
	require.NotNil(t, value, "there is no %s", path)
	text, err := json.Marshal(value)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, target))
}

// matches reports whether a resource has the type, whole or its last part, and a name that contains name.
func matches(urn, token, name string) bool {
	u := resource.URN(urn)
	return strings.HasSuffix(":"+string(u.Type()), ":"+token) && strings.Contains(u.Name(), name)
}
