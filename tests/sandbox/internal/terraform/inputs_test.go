package terraform

import (
	"testing"

	tf "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/vendored/tfplugin5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gpukube/gpukube/tests/sandbox/internal/props"
)

func poolType(t *testing.T) *Type {
	nested := func(name string, maxItems int64, block *tf.Schema_Block) []*tf.Schema_NestedBlock {
		return []*tf.Schema_NestedBlock{{TypeName: name, Nesting: tf.Schema_NestedBlock_LIST, MaxItems: maxItems, Block: block}}
	}
	pool, err := newType(nil, "pool", &tf.Schema_Block{BlockTypes: nested("node_config", 1, &tf.Schema_Block{
		Attributes: []*tf.Schema_Attribute{{Name: "disk_size", Type: []byte(`"number"`)}, {Name: "labels", Type: []byte(`["map","string"]`)}},
		BlockTypes: nested("taint", 0, &tf.Schema_Block{Attributes: []*tf.Schema_Attribute{{Name: "key", Type: []byte(`"string"`)}}}),
	})})
	require.NoError(t, err)
	return pool
}

func TestPropertiesSurviveTheTripUpstreamAndBack(t *testing.T) {
	pool := poolType(t)
	inputs := props.Map{"nodeConfig": props.Map{"diskSize": props.Unknown, "labels": props.Map{"a_b": "c"}, "taints": []any{props.Map{"key": "gpu"}}}}
	value, strangers, err := pool.decode(inputs)
	require.NoError(t, err)
	assert.Empty(t, strangers)
	assert.Equal(t, inputs, blockToPulumi(pool.block, value))
}

func TestMistakesAreNamedByTheirPath(t *testing.T) {
	_, strangers, err := poolType(t).decode(props.Map{"nodeConfig": props.Map{"disksize": 1.0}})
	require.NoError(t, err)
	assert.Equal(t, []string{"nodeConfig.disksize"}, strangers)
	_, _, err = poolType(t).decode(props.Map{"nodeConfig": props.Map{"diskSize": "big"}})
	assert.ErrorContains(t, err, "nodeConfig.diskSize: a number is required")
}
