package reference

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"github.com/gpukube/gpukube/internal/plan"
	"github.com/gpukube/gpukube/internal/stackconfig"
)

// validator reads YAML 1.2, as editors do, and checks it against the schema at a path.
func validator(t *testing.T, path string) func(text []byte) error {
	t.Helper()
	compiled, err := jsonschema.NewCompiler().Compile(path)
	require.NoError(t, err)
	return func(text []byte) error {
		var document any
		require.NoError(t, yaml.Unmarshal(text, &document))
		return compiled.Validate(document)
	}
}

func TestCommittedStacksFitTheSchemaThatTheyName(t *testing.T) {
	for _, pattern := range []string{"Pulumi.*.yaml", "examples/stacks/*.yaml"} {
		paths, err := filepath.Glob(filepath.Join(root, pattern))
		require.NoError(t, err)
		require.NotEmpty(t, paths)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			named := regexp.MustCompile(`(?m)^# yaml-language-server: \$schema=(\S+)`).FindSubmatch(text)
			require.NotNil(t, named, "%s points editors to no schema", path)
			assert.NoError(t, validator(t, filepath.Join(filepath.Dir(path), string(named[1])))(text), path)
		}
	}
}

// stackWith is a GKE stack with further lines, and with one pool unless they have their own.
func stackWith(lines string) []byte {
	text := bytes.NewBufferString("config:\n  gcp:project: demo-project\n  gcp:zone: us-central1-a\n")
	for word, line := range map[string]string{"cloud:": "gpukube:cloud: gke", "pools:": "gpukube:gpuPools: {main: {gpuType: L4, maxNodes: 2}}"} {
		if !strings.Contains(strings.ToLower(lines), word) {
			lines += "\n" + line
		}
	}
	text.WriteString("  " + strings.ReplaceAll(lines, "\n", "\n  "))
	return text.Bytes()
}

func planError(text []byte) error { return plan.New(stackconfig.Parse(text, nil)).Problems.Err() }

func TestSchemaAcceptsWhatPlanAccepts(t *testing.T) {
	validate := validator(t, root+"/schema/stack.json")
	for name, lines := range map[string]string{
		"other spellings of keys":   "gpukube:gpu_pools: {main: {GPU-TYPE: NVIDIA L4, MaxNodes: 2, disk_size_gb: 100}}",
		"other spellings of values": "gpukube:cloud: GCP\ngpukube:gpuPools: {main: {gpuType: L4, maxNodes: 2, capacity: SPOT_FIRST}}",
		"a key without its prefix":  "deletionProtection: true",
		"numbers as text":           "gpukube:gpuPools: {main: {gpuType: L4, maxNodes: '2'}}\ngpukube:maxMonthlyUsd: '9000.5'",
		"numbers for text":          "gpukube:labels: {year: 2026, live: true}\ngpukube:jobs: {a: {image: a, cpu: 0.5, args: [1, true], rerun: 1.5}}",
		"words for booleans":        "gpukube:deletionProtection: Yes",
		"lists with names":          "gpukube:gpuPools: [{name: main, gpuType: L4, max_nodes: 2, labels: [{key: a, value: b}, {Name: c, Value: d}]}]",
		"taints":                    "gpukube:gpuPools: {main: {gpuType: L4, maxNodes: 2, taints: ['a=b:NO_SCHEDULE', c=d, {key: e, value: f, effect: no_execute}]}}",
		"one item for a list":       "gpukube:allowedCidrs: 203.0.113.0/24\ngpukube:jobs: {a: {image: a, command: train}}",
		"shorthands":                "gpukube:gpuPools: L4\ngpukube:sample: TensorFlow",
		"no sample":                 "gpukube:sample: false",
		"a GPU limit":               "gpukube:services: [{name: a, image: a, nvidia_com_gpu: {limits: 1}}, {name: b, image: a, nvidia.com/gpu: 1}]",
		"durations":                 "gpukube:jobs: {a: {image: a, timeout: 1d12h}, b: {image: a, timeout: 1.5H}}",
		"an empty block":            "gpukube:gke:",
		"secrets":                   "gpukube:jobs: {a: {image: a, env: {TOKEN: {secure: 'v1:abc'}}}}",
		"Helm values":               "gpukube:operator: {values: {dcgmExporter: {enabled: true, x: [1.5]}}}",
		"other providers' keys":     "gcp:defaultLabels: {a: b}\npulumi:tags: {a: b}",
	} {
		t.Run(name, func(t *testing.T) {
			assert.NoError(t, planError(stackWith(lines)))
			assert.NoError(t, validate(stackWith(lines)))
		})
	}
}

func TestSchemaFlagsWhatPlanRefuses(t *testing.T) {
	validate := validator(t, root+"/schema/stack.json")
	for lines, want := range map[string]string{
		"gpukube:lables: {a: b}":                                        "invalid propertyName 'gpukube:lables'",
		"gpukube:cloud: azure":                                          "value must be one of 'gke', 'eks'",
		"gpukube:gpuPools: {main: {gpuType: L4, maxNode: 2}}":           "additional properties 'maxNode' not allowed",
		"gpukube:gpuPools: [{name: main, gpuTyp: L4, maxNodes: 2}]":     "additional properties 'gpuTyp' not allowed",
		"gpukube:gpuPools: {main: {gpuType: L4, max_nodes: two}}":       "/main/max_nodes': 'two' does not match",
		"gpukube:gpuPools: {a: {gpuType: L4, taints: ['a=b:Never']}}":   "'a=b:Never' does not match",
		"gpukube:gpuPools: {a: {gpuType: L4, capacity: cheap}}":         "value must be one of 'on-demand', 'spot', 'spot-first'",
		"gpukube:systemPool: {capacity: reserved}":                      "value must be one of 'on-demand', 'spot'",
		"gpukube:kubernetesVersion: 1.30":                               "gpukube:kubernetesVersion': got number",
		"gpukube:sample: pytorch":                                       "value must be one of 'cuda', 'tensorflow', 'none'",
		"gpukube:privateEndpoint: maybe":                                "'maybe' does not match",
		"gpukube:jobs: {a: {image: a, gpus: 0.5}}":                      "/a/gpus': got number, want integer",
		"gpukube:jobs: {a: {image: a, timeout: 90}}":                    "/a/timeout': got number, want string",
		"gpukube:jobs: {a: {image: a, replicas: 2}}":                    "additional properties 'replicas' not allowed",
		"gpukube:jobs: {a: {image: a, command: python train.py}}":       "'python train.py' does not match",
		"gpukube:jobs: {a: {image: {secure: 'v1:abc'}}}":                "/a/image': got object",
		"gpukube:services: {a: {image: a, port: 80, expose: internet}}": "value must be one of 'cluster', 'internal', 'public'",
	} {
		t.Run(lines, func(t *testing.T) {
			assert.Error(t, planError(stackWith(lines)))
			assert.ErrorContains(t, validate(stackWith(lines)), want)
		})
	}
}

func TestSchemaFlagsASettingOutsideConfig(t *testing.T) {
	assert.ErrorContains(t, validator(t, root+"/schema/stack.json")([]byte("gpukube:cloud: gke")), "invalid propertyName 'gpukube:cloud'")
}
