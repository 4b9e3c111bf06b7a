package plan

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/stackconfig"
)

// outcome is everything that a plan decides.
func outcome(p *Plan) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s %+v %+v %v %v %v", p.Cloud, p.Target, p.Cluster.All(), p.Cost, p.Quotas, p.Problems)
	for _, w := range p.Workloads {
		fmt.Fprintf(&text, "%s %d %v %+v", w.Pod.Path, w.Pods, w.Pod.Env, w.Placement)
	}
	return text.String()
}

func TestSpellingsOfOneThingGiveOnePlan(t *testing.T) {
	service := func(keys string) string {
		return onEKS + aPool("gpuType: T4, gpusPerNode: 4") + "services: {a: {image: a, " + keys + "}}"
	}
	for _, forms := range [][]string{
		{onGKE + withL4, strings.Replace(onGKE, "cloud: gke", "Cloud: GCP", 1) + "GPU_POOLS: [{Name: main, gpu-type: l4, max_nodes: '2'}]", onGKE + "gpuPools: L4"},
		{onGKE + aPool("gpuType: T4"), onGKE + aPool("gpuType: tesla-t4"), onGKE + aPool("gpuType: nvidia-tesla-t4"), onGKE + aPool("gpuType: ' NVIDIA T4'")},
		{onEKS + aPool("gpuType: A100-40GB"), onEKS + aPool("gpuType: A100 40GB"), onEKS + aPool("gpuType: A100, machineType: P4D.24xlarge"), onEKS + aPool("gpuType: nvidia-tesla-a100")},
		{onGKE + aPool("gpuType: L4, capacity: spot-first"), onGKE + aPool("gpuType: L4, capacity: SPOT_FIRST")},
		{onRegional + aPool("gpuType: L4, zones: [us-central1-a, us-central1-b]"), onRegional + aPool("gpuType: L4, zones: [US-CENTRAL1-B, us-central1-a, us-central1-a]")},
		{
			onGKE + aPool("gpuType: L4, taints: ['a=true:NoSchedule']"), onGKE + aPool("gpuType: L4, taints: [{key: a, value: true, effect: NO_SCHEDULE}]"),
			onGKE + aPool("gpuType: L4, taints: a=true"), onGKE + aPool("gpuType: L4, taints: ['nvidia.com/gpu=true:NoSchedule', 'a=true:noschedule']"),
		},
		{onGKE + aPool("gpuType: L4, labels: {a: 'true', b: '580'}"), onGKE + aPool("gpuType: L4, labels: {a: true, b: 580}")},
		{onGKE + withL4 + "sample: tensorflow", onGKE + withL4 + "sample: {Kind: TensorFlow}"},
		{service("gpus: 2"), service("nvidia_com_gpu: {limits: 2}"), service("nvidia_com_gpu: {limits: '2', requests: 2}"), service("nvidia.com/gpu: 2")},
		{service("cpu: 0.5, memory: 1Gi"), service("cpu: 500m, memory: 1024Mi")},
		{service("env: {A: b}"), service("env: [{name: A, value: b}]")},
		{
			service("gpuType: T4"), service("nodeSelector: {nvidia.com/gpu.product: Tesla-T4}"), service("node_selector: [{key: nvidia.com/gpu.product, value: T4}]"),
			service("nodeSelector: {cloud.google.com/gke-accelerator: nvidia-tesla-t4, nvidia.com/gpu: true}"),
		},
	} {
		for _, form := range forms[1:] {
			assert.Equal(t, outcome(sound(t, forms[0])), outcome(sound(t, form)), form)
		}
	}
}

func TestKeysThatUsersChooseAreNeverRespelt(t *testing.T) {
	p := sound(t, onEKS+aPool("gpuType: L4, labels: {Max_Nodes: a, maxNodes: b}")+"operator: {values: {dcgm_Exporter: {N: 1.5}}}; jobs: {a: {image: a, args: [' x '], env: {hf_Token: ' y '}}}")
	assert.Subset(t, p.Target.Pools["main"].Labels, map[string]string{"Max_Nodes": "a", "maxNodes": "b"})
	assert.Equal(t, stackconfig.HelmValues{"dcgm_Exporter": map[string]any{"N": 1.5}}, p.Operator.Values)
	assert.Equal(t, map[string]stackconfig.Sensitive{"hf_Token": " y "}, p.Jobs["a"].Env)
	assert.Equal(t, stackconfig.Words{" x "}, p.Jobs["a"].Args)
}

func TestAnyRespellingOfTheExamplesKeysAndNumbersGivesTheSamePlan(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	camel, number := regexp.MustCompile(`\b[a-z]+([A-Z][a-z]*)+: `), regexp.MustCompile(`(: )([0-9]+)([,}\n])`)
	for name, text := range ordered.All(examples(t)) {
		clean := New(stackconfig.Parse(text, nil))
		require.NoError(t, clean.Problems.Err(), name)
		for range 20 {
			typed := camel.ReplaceAllStringFunc(string(text), func(key string) string {
				separated := regexp.MustCompile(`[A-Z]`).ReplaceAllString(key, []string{"$0", "_$0", "-$0"}[random.IntN(3)])
				return []func(string) string{strings.ToLower, strings.ToUpper, strings.Clone}[random.IntN(3)](separated)
			})
			typed = number.ReplaceAllString(typed, []string{`$1$2$3`, `$1"$2"$3`}[random.IntN(2)])
			typed = []string{"", "\ufeff"}[random.IntN(2)] + strings.ReplaceAll(typed, "\n", []string{"\n", "\r\n", "  \n"}[random.IntN(3)])
			require.Equal(t, outcome(clean), outcome(New(stackconfig.Parse([]byte(typed), nil))), typed)
		}
	}
}

var oddValues = []string{
	"~", "''", "0", "-1", "1.5", "1e99", ".inf", ".nan", "2147483647", "true", "[]", "{}", "[[]]", "[~]", "{a: ~}", "{'': ''}", "[{name: ~}]",
	"[{name: [a]}]", "{secure: x}", "' '", "'\u00e9'", "system", "main", "use1-az9", "a/b/c", "'{'", "2026-12-25", "x-MIG-", "-SHARED",
}

func TestNoMutationPanicsOrFailsWithoutSayingWhere(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	texts := examples(t)
	texts["every key"] = []byte("config:\n  " + strings.ReplaceAll(onEKS+
		"gpuPools: {main: {gpuType: H100, gpusPerNode: 8, machineType: p5.48xlarge, minNodes: 0, maxNodes: 2, capacity: spot, zones: [use1-az1], diskSizeGb: 99, labels: {a: b}, taints: [{key: a, value: b}], interconnect: true}}; "+
		"systemPool: {machineType: t3.large, minNodes: 1, maxNodes: 2}; kubernetesVersion: '1.35'; networkCidr: 10.1.0.0/16; operator: {version: v26.3.3, values: {a: b}}; sample: {pool: main}; "+
		"volumes: {d: {sizeGb: 9, zone: use1-az1}}; teams: {t: {gpus: {main: 1}}}; queue: {startTimeout: 1h}; maxMonthlyUsd: 999999; "+
		"jobs: {a: {image: a, gpus: 1, cpu: 1, memory: 1Gi, nodes: 1, retries: 1, timeout: 1d, team: t, gpuType: H100, nodeSelector: {a: b}, mounts: {/d: d}}}", "; ", "\n  "))
	for name, text := range ordered.All(texts) {
		require.NoError(t, New(stackconfig.Parse(text, nil)).Problems.Err(), name)
		for range min(len(text)/3, 300) {
			var document yaml.Node
			require.NoError(t, yaml.Unmarshal(text, &document))
			for range 1 + random.IntN(2) {
				var odd yaml.Node
				require.NoError(t, yaml.Unmarshal([]byte(oddValues[random.IntN(len(oddValues))]), &odd))
				nodes := descendants(document.Content[0])
				*nodes[random.IntN(len(nodes))] = *odd.Content[0]
			}
			mutated, err := yaml.Marshal(&document)
			require.NoError(t, err)
			require.NotPanics(t, func() {
				for _, p := range New(stackconfig.Parse(mutated, nil)).Problems {
					require.NotEmpty(t, p.Path, "%s\n%s", p, mutated)
					// Only the words of Pulumi's loader, which are passed on, may hold a slip of formatting.
					require.True(t, p.Path == "config" || !strings.Contains(p.Message, "%!"), "%s\n%s", p, mutated)
				}
			}, "%s", mutated)
		}
	}
}

func descendants(node *yaml.Node) []*yaml.Node {
	var all []*yaml.Node
	for _, child := range node.Content {
		all = append(append(all, child), descendants(child)...)
	}
	return all
}
