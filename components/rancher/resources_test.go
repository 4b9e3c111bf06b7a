package rancher

import (
	"reflect"
	"slices"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/mocktest"
	"github.com/gpukube/gpukube/internal/schematest"
)

// build sets every arg that adds an input.
func build(t *testing.T) *mocktest.Result {
	return mocktest.Run(t, func(ctx *pulumi.Context) error {
		_, err := NewCluster(ctx, "ml", &ClusterArgs{
			Region: "us-east-1", Zone: "us-east-1a", AccessKey: pulumi.String("access"), SecretKey: pulumi.String("secret"),
			VPCID: pulumi.String("vpc-1"), SubnetID: pulumi.String("subnet-1"), AMI: pulumi.String("ami-1"), SecurityGroups: pulumi.ToStringArray([]string{"nodes"}),
			Labels:   map[string]string{"owner": "ml"},
			GPUPools: map[string]gpu.Pool{"main": {GPUType: gpu.T4, MinNodes: 1, MaxNodes: 1, Taints: []gpu.Taint{{Key: "team", Value: "a"}}}},
		})
		return err
	})
}

func TestEveryResourceFitsTheProvidersSchema(t *testing.T) {
	t.Parallel()
	schema, result := schematest.Load(t, "rancher2"), build(t)
	resources := slices.Concat(result.All(credentialToken), result.All(machineToken), result.All(rkeClusterToken))
	require.Len(t, resources, 5)
	for _, r := range resources {
		assert.Empty(t, schema.InputFaults(r.Type, r.Plain()), r.URN)
		assert.Equal(t, schema.Version, r.Version, r.URN)
		assert.Equal(t, schema.PluginDownloadURL, r.DownloadURL, r.URN)
	}
	assert.Empty(t, schema.OutputFaults(machineToken, reflect.TypeFor[machineState]()))
	assert.Empty(t, schema.OutputFaults(rkeClusterToken, reflect.TypeFor[clusterState]()))
}

func TestTheSchemaCatchesAMisspeltInputOrOutput(t *testing.T) {
	t.Parallel()
	schema := schematest.Load(t, "rancher2")
	inputs := build(t).One(rkeClusterToken, "ml").Plain()
	pool := inputs["rkeConfig"].(map[string]any)["machinePools"].([]any)[2].(map[string]any)
	pool["nodeLabels"] = pool["machineLabels"]
	assert.Equal(t, []string{"rkeConfig.machinePools[2].nodeLabels is unknown"}, schema.InputFaults(rkeClusterToken, inputs))

	type misspelt struct {
		Kubeconfig pulumi.StringOutput `pulumi:"kubeconfig"`
	}
	assert.Equal(t, []string{"kubeconfig is not a text output"}, schema.OutputFaults(rkeClusterToken, reflect.TypeFor[misspelt]()))
}

func TestKeysGivenInClearAreSentAsSecrets(t *testing.T) {
	t.Parallel()
	config := build(t).One(credentialToken, "ml").Inputs["amazonec2CredentialConfig"].ObjectValue()
	assert.True(t, config["accessKey"].IsSecret())
	assert.True(t, config["secretKey"].IsSecret())
}
