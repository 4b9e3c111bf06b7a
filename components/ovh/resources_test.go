package ovh

import (
	"reflect"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/mocktest"
	"github.com/gpukube/gpukube/internal/schematest"
)

func build(t *testing.T, clusterID pulumi.StringInput) *mocktest.Result {
	return mocktest.Run(t, func(ctx *pulumi.Context) error {
		_, err := NewCluster(ctx, "ml", &ClusterArgs{
			ProjectID: "0123456789abcdef0123456789abcdef", Region: "GRA11", ClusterID: clusterID,
			GPUPools: map[string]gpu.Pool{"main": {GPUType: gpu.L4, MaxNodes: 2, Labels: map[string]string{"a": "b"}, Taints: []gpu.Taint{{Key: "team"}}}},
		})
		return err
	})
}

func TestEveryResourceFitsTheProvidersSchema(t *testing.T) {
	t.Parallel()
	schema := schematest.Load(t, "ovh")
	made := build(t, nil)
	resources := append(made.All(kubeToken), made.All(nodePoolToken)...)
	require.Len(t, resources, 3)
	for _, r := range resources {
		assert.Empty(t, schema.InputFaults(r.Type, r.Plain()), r.URN)
		assert.Equal(t, schema.Version, r.Version, r.URN)
		assert.Equal(t, schema.PluginDownloadURL, r.DownloadURL, r.URN)
	}
	assert.Empty(t, schema.InputFaults(kubeToken, build(t, pulumi.String("theirs")).One(kubeToken, "ml").Plain()))
	assert.Empty(t, schema.OutputFaults(kubeToken, reflect.TypeFor[kubeState]()))
	assert.Empty(t, schema.OutputFaults(nodePoolToken, reflect.TypeFor[nodePoolState]()))
}

func TestTheSchemaCatchesAMisspeltMissingOrMistypedInput(t *testing.T) {
	t.Parallel()
	schema := schematest.Load(t, "ovh")
	inputs := build(t, nil).All(nodePoolToken)[0].Plain()
	inputs["flavourName"], inputs["maxNodes"] = inputs["flavorName"], "2"
	delete(inputs, "flavorName")
	delete(inputs["template"].(map[string]any)["metadata"].(map[string]any), "finalizers")
	assert.Equal(t, []string{
		"flavorName is missing", "flavourName is unknown", "maxNodes is a string, not of type integer", "template.metadata.finalizers is missing",
	}, schema.InputFaults(nodePoolToken, inputs))
}
