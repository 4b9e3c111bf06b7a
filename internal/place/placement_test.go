package place

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/pool"
	"github.com/gpukube/gpukube/internal/problem"
)

func built(t *testing.T) gpu.Target {
	var l problem.List
	layout := pool.Resolve(&l, pool.Site{Platform: catalog.PlatformOf(gpu.EKS), Prefix: "gpu", Region: "us-east-1"}, gpu.SystemPool{}, map[string]gpu.Pool{
		"small":  {GPUType: gpu.T4, MaxNodes: 4, Capacity: gpu.SpotFirst},
		"sliced": {GPUType: gpu.T4, MaxNodes: 2, Sharing: gpu.Sharing{TimeSlices: 4}},
		"large":  {MachineType: "g5.12xlarge", MaxNodes: 2, Labels: map[string]string{"team": "a"}, Taints: []gpu.Taint{{Key: "team", Value: "a"}}},
		"fast":   {GPUType: gpu.H100, GPUsPerNode: 8, MaxNodes: 2, Interconnect: true},
	})
	require.NoError(t, l.Err())
	return layout.Target(true, "")
}

func placed(t *testing.T, target gpu.Target, pod Pod) Placement {
	var l problem.List
	pod.Path, pod.Name = "services.a", "a"
	placement := Service{Pod: pod}.Place(&l, target)
	require.NoError(t, l.Err())
	return placement
}

// admits judges as the scheduler does, by the labels that a node has from boot.
func admits(p Placement, labels map[string]string) bool {
	for key, value := range p.Selector {
		if labels[key] != value {
			return false
		}
	}
	for _, term := range p.Affinity {
		met := true
		for _, r := range term {
			value, has := labels[r.Key]
			met = met && map[string]bool{"Exists": has, "DoesNotExist": !has, "In": has && slices.Contains(r.Values, value)}[r.Operator]
		}
		if met {
			return true
		}
	}
	return len(p.Affinity) == 0
}

func TestWishesResolveToPoolsByLabelsThatNodesHaveFromBoot(t *testing.T) {
	target := built(t)
	selector := func(key, value string) Pod { return Pod{NodeSelector: map[string]string{key: value}} }
	for name, c := range map[string]struct {
		pod   Pod
		pools []string
	}{
		"by name":                 {Pod{Pool: "sliced"}, []string{"sliced"}},
		"a card means whole ones": {Pod{GPUType: "tesla-t4"}, []string{"small"}},
		"any GPU":                 {selector("nvidia.com/gpu", "true"), []string{"fast", "large", "small"}},
		"short product":           {selector("nvidia.com/gpu.product", "A10G"), []string{"large"}},
		"full product":            {selector("nvidia.com/gpu.product", "NVIDIA-H100-80GB-HBM3"), []string{"fast"}},
		"shared product":          {selector("nvidia.com/gpu.product", "Tesla-T4-SHARED"), []string{"sliced"}},
		"old machine label":       {selector("beta.kubernetes.io/instance-type", "g5.12xlarge"), []string{"large"}},
		"GKE's label":             {selector("cloud.google.com/gke-accelerator", "nvidia-tesla-t4"), []string{"small"}},
		"own label":               {selector("team", "a"), []string{"large"}},
		"no GPU":                  {Pod{GPUs: new(0)}, []string{"system"}},
	} {
		t.Run(name, func(t *testing.T) {
			placement := placed(t, target, c.pod)
			assert.Equal(t, c.pools, placement.Pools)
			var admitted []string
			for _, name := range []string{"fast", "large", "sliced", "small", "system"} {
				nodes := NodesOf(target, name)
				labels := maps.Clone(nodes.Labels)
				if labels[pool.MachineLabel] = nodes.MachineType; admits(placement, labels) {
					admitted = append(admitted, name)
				}
			}
			assert.Equal(t, c.pools, admitted)
		})
	}
}

func TestAPodToleratesTheTaintsOfItsOwnPoolsOnly(t *testing.T) {
	target, anyGPU := built(t), pool.Toleration{Key: gpu.Resource, Operator: "Exists", Effect: gpu.NoSchedule}
	assert.Equal(t, []pool.Toleration{anyGPU}, placed(t, target, Pod{Pool: "small"}).Tolerations)
	assert.Equal(t, []pool.Toleration{anyGPU, {Key: "team", Operator: "Equal", Value: "a", Effect: gpu.NoSchedule}}, placed(t, target, Pod{Pool: "large"}).Tolerations)
	assert.Empty(t, placed(t, target, Pod{GPUs: new(0)}).Tolerations)
}

func TestRoomCountsSlicesAndTheScarcestResource(t *testing.T) {
	target := built(t)
	assert.Equal(t, 8, placed(t, target, Pod{Pool: "sliced"}).Room)
	assert.Equal(t, 4, placed(t, target, Pod{Pool: "sliced", Memory: "6Gi"}).Room)
	assert.Equal(t, 4, placed(t, target, Pod{Pool: "large", GPUs: new(2)}).Room)
}

func TestAServiceFollowsItsPoolsCardAndAJobDoesNot(t *testing.T) {
	var l problem.List
	target := built(t)
	assert.Equal(t, map[string]string{gpu.PoolLabel: "small", gpu.TypeLabel: "t4"}, placed(t, target, Pod{Pool: "small"}).Selector)
	assert.Equal(t, map[string]string{gpu.PoolLabel: "small"}, Job{Pod: Pod{Name: "a", Pool: "small"}}.Place(&l, target).Selector)
}

func TestOnlyRanksAskForEFAAndForTheirShareOfIt(t *testing.T) {
	var l problem.List
	target := built(t)
	for _, c := range []struct{ nodes, gpus, efas, pages int }{{1, 8, 0, 0}, {2, 8, 32, 5120}, {2, 2, 8, 1280}} {
		size := Job{Pod: Pod{Name: "a", Pool: "fast", GPUs: &c.gpus}, Nodes: c.nodes}.Place(&l, target).Size
		assert.Equal(t, []int{c.efas, c.pages}, []int{size.EFAs, size.HugePagesMiB})
	}
	assert.NoError(t, l.Err())
}

func TestNodesMadeElsewhereAreSelectedByTheirOwnLabels(t *testing.T) {
	described := gpu.Target{Pools: map[string]gpu.Nodes{
		"a": {GPUType: gpu.L4, Selector: map[string]string{"group": "a"}}, "b": {GPUType: gpu.L4, Selector: map[string]string{"group": "b"}},
		"c": {GPUType: gpu.T4, Selector: map[string]string{"group": "c"}},
	}}
	assert.Equal(t, map[string]string{"group": "c"}, placed(t, described, Pod{GPUType: gpu.T4}).Selector)
	assert.Equal(t, [][]Requirement{in("group", "a"), in("group", "b")}, placed(t, described, Pod{GPUType: gpu.L4}).Affinity)

	undescribed := placed(t, gpu.Target{}, Pod{GPUType: gpu.A10G, NodeSelector: map[string]string{"nvidia.com/gpu": "true", "beta.kubernetes.io/instance-type": "m", "own": "x"}})
	assert.Equal(t, map[string]string{"nvidia.com/gpu.product": "NVIDIA-A10G", pool.MachineLabel: "m", "own": "x"}, undescribed.Selector)
}

func TestTheSampleTakesTheSmallestGPU(t *testing.T) {
	var l problem.List
	assert.Equal(t, []string{"sliced"}, Sample{}.Place(&l, built(t)).Pools)
	assert.Empty(t, l)
}

func TestAnImagesRegistryIsReadAsDockerReadsIt(t *testing.T) {
	for image, host := range map[string]string{
		"ubuntu": "docker.io", "vllm/vllm-openai:v1": "docker.io", "index.docker.io/a/b": "docker.io", "ghcr.io/a/b": "ghcr.io", "localhost:5000/a": "localhost:5000",
	} {
		assert.Equal(t, host, RegistryOf(image), image)
	}
}
