package ovh

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gpukube/gpukube/tests/sandbox/internal/props"
)

const poolToken = "ovh:CloudProject/kubeNodePool:KubeNodePool"

func TestEveryFaultOfAPoolIsReported(t *testing.T) {
	err := types[poolToken].Validate(t.Context(), props.Map{
		"serviceName": "demo", "kubeId": props.Unknown, "flavourName": "t1-45", "maxNodes": "2",
		"template": props.Map{"spec": props.Map{"taints": []any{}, "unschedulable": false}},
	})
	assert.EqualError(t, err, "flavorName is required\nthere is no input flavourName\nmaxNodes takes a float64, not a string\ntemplate.metadata is required")
}

func TestAFlavorReplacesAPoolAndASizeDoesNot(t *testing.T) {
	plan, err := types[poolToken].Plan(t.Context(), props.Map{"flavorName": "t1-45", "maxNodes": 2.0}, props.Map{"flavorName": "l4-90", "maxNodes": 3.0})
	require.NoError(t, err)
	assert.Equal(t, []string{"flavorName"}, plan.Replaces)
}
