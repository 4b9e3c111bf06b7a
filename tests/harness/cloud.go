package harness

import (
	"encoding/json"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

// TrySandbox runs the sandbox's control command, which docs/sandbox.md describes, and returns its output.
func TrySandbox(t testing.TB, args ...string) (string, error) {
	t.Helper()
	return run(tool(t, "sandbox", args...))
}

// Sandbox is TrySandbox for a command that must succeed.
func Sandbox(t testing.TB, args ...string) string {
	t.Helper()
	output, err := TrySandbox(t, args...)
	require.NoError(t, err)
	return output
}

// CloudResource is something that exists in the sandbox's cloud.
type CloudResource struct{ Type, ID, Name string }

// CloudResources lists what stacks have made in the cloud and not deleted.
func CloudResources(t testing.TB) []CloudResource {
	t.Helper()
	var all []CloudResource
	require.NoError(t, json.Unmarshal([]byte(Sandbox(t, "resources", "--json")), &all))
	return all
}

// Scale resizes a node group as an autoscaler would, and returns once its nodes are ready.
func Scale(t testing.TB, pool string, nodes int) {
	t.Helper()
	Sandbox(t, "scale", pool, strconv.Itoa(nodes))
}

// AddNode adds a node with one GPU, ready for use, unless the flags of `sandbox add-node` say otherwise.
func AddNode(t testing.TB, name string, flags ...string) {
	t.Helper()
	Sandbox(t, append([]string{"add-node", name}, flags...)...)
}

// Fault injects one of the faults of `sandbox fault`.
func Fault(t testing.TB, kind string, args ...string) {
	t.Helper()
	Sandbox(t, append([]string{"fault", kind}, args...)...)
}

// SetPods makes pods run, complete, fail or stay unready. match is a label, KEY=VALUE, or a part of NAMESPACE/NAME.
func SetPods(t testing.TB, fate, match string) {
	t.Helper()
	Sandbox(t, "pods", fate, match)
}

// ClearFaults undoes Fault and SetPods.
func ClearFaults(t testing.TB) {
	t.Helper()
	Sandbox(t, "clear")
}
