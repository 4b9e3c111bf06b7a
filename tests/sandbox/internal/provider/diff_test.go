package provider

import (
	"testing"

	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"

	"github.com/gpukube/gpukube/tests/sandbox/internal/props"
)

func TestADiffBlamesOnlyThePathsThatForceReplacement(t *testing.T) {
	olds := props.Map{"version": "1.35", "tag": "a", "node": props.Map{"spot": false, "disk": 10.0}}
	news := props.Map{"node": props.Map{"spot": true, "disk": 20.0}, defaultsKey: []any{"name"}}
	resp := describe(changedPaths(olds, news, func(key string) bool { return key == "version" }), []string{"node.spot"})
	kinds := map[string]rpc.PropertyDiff_Kind{}
	for path, d := range resp.GetDetailedDiff() {
		kinds[path] = d.GetKind()
	}
	assert.Equal(t, map[string]rpc.PropertyDiff_Kind{
		"node.spot": rpc.PropertyDiff_UPDATE_REPLACE, "node.disk": rpc.PropertyDiff_UPDATE, "tag": rpc.PropertyDiff_DELETE,
	}, kinds)
	assert.Equal(t, []string{"node"}, resp.GetReplaces())
}

func TestAnAutomaticNameIsKept(t *testing.T) {
	first, second, dropped := props.Map{}, props.Map{}, props.Map{}
	autoName("name", "pool-1", nil, first)
	autoName("name", "pool-2", first, second)
	autoName("name", "pool-3", props.Map{"name": "chosen"}, dropped)
	assert.Equal(t, "pool-1", second["name"])
	assert.Equal(t, "pool-3", dropped["name"])
}
