package plan

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/cost"
	"github.com/gpukube/gpukube/internal/stackconfig"
)

// The starts of configs, whose lines are separated by semicolons.
const (
	onGKE      = "gcp:project: demo-project; gcp:zone: us-central1-a; cloud: gke; "
	onRegional = "gcp:project: demo-project; gcp:region: us-central1; cloud: gke; "
	onEKS      = "aws:region: us-east-1; cloud: eks; "
	withL4     = "gpuPools: {main: {gpuType: L4, maxNodes: 2}}; "
)

func aPool(keys string) string { return "gpuPools: {main: {maxNodes: 2, " + keys + "}}; " }

func source(lines string) stackconfig.Source {
	return stackconfig.Parse([]byte("config:\n  "+strings.ReplaceAll(lines, "; ", "\n  ")), nil)
}

func sound(t *testing.T, lines string) *Plan {
	t.Helper()
	p := New(source(lines))
	require.NoError(t, p.Problems.Err())
	return p
}

func examples(t testing.TB) map[string][]byte {
	files, err := filepath.Glob("../../examples/stacks/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	texts := map[string][]byte{}
	for _, file := range files {
		texts[filepath.Base(file)], err = os.ReadFile(file)
		require.NoError(t, err)
	}
	return texts
}

func TestRiskyConfigPlansWithAWarning(t *testing.T) {
	for config, message := range map[string]string{
		onGKE + aPool("gpuType: T4"): "gpuPools.main.gpuType: GKE retires the T4 on 2027-08-01",
		onEKS + aPool("gpuType: L4, gpusPerNode: 2, machineType: g9.big, zones: [use1-az1]"):                                                                "g9.big is not in the catalog of 2026-12-25, so it is used unchecked as a machine with 2 L4",
		onGKE + aPool("gpuType: nvidia-r100, gpusPerNode: 8, machineType: a5-highgpu-8g"):                                                                   "used unchecked as a machine with 8 nvidia-r100",
		onRegional + aPool("gpuType: L4, zones: [us-central1-z]"):                                                                                           "does not list L4 in us-central1-z",
		onRegional + aPool("gpuType: L4, gpusPerNode: 1, machineType: g2-standard-4, zones: us-central1-f"):                                                 "does not list L4 in us-central1-f",
		onEKS + withL4 + "kubernetesVersion: '1.34'":                                                                                                        "left standard support on 2026-12-02, so the control plane costs $0.60 an hour",
		onGKE + aPool("gpuType: L4, sharing: {timeSlices: 4}"):                                                                                              "may start up to 4 times the nodes it needs (never more than 2)",
		onEKS + aPool("gpuType: L4, sharing: {timeSlices: 4}") + "jobs: {a: {image: a}}":                                                                    "with up to 3 other pods and no memory isolation",
		onGKE + "gpuPools: {main: {gpuType: L4, maxNodes: 200}}":                                                                                            "has pod addresses for 128 nodes, and the pools may grow to 202",
		onEKS + withL4 + "services: {a: {image: a, replicas: 3}}":                                                                                           "only 2 of 3 replicas fit (main has 2 nodes x 1)",
		onEKS + withL4 + "services: {a: {image: a, replicas: 2}, b: {image: b}}":                                                                            "together they need 3 GPUs (a 2 x 1 and b 1 x 1), and main can have 2",
		onEKS + withL4 + "services: {a: {image: 'registry.k8s.io/cuda-vector-add:v0.1'}}":                                                                   "would crash-loop",
		onEKS + withL4 + "jobs: {a: {image: 'tensorflow/tensorflow:latest-gpu'}}":                                                                           "is reported to find no GPU",
		onEKS + withL4 + "registries: {ghcr.io: {username: u, password: p}}":                                                                                "registries.ghcr.io.password: stands in the stack file in clear",
		onEKS + withL4 + "operator: {values: {daemonsets: {tolerations: []}}}":                                                                              "this list replaces gpukube's",
		onEKS + withL4 + "operator: {enabled: false}":                                                                                                       "leaves EKS without a device plugin",
		"cloud: rancher; rancher: {cloudCredentialId: c, region: us-east-1, zone: us-east-1a, vpcId: v, subnetId: s, ami: a, securityGroups: g}; " + withL4: "cannot autoscale, so this one always runs 1 node, not 0 to 2",
	} {
		t.Run(message, func(t *testing.T) {
			var warnings []string
			for _, p := range sound(t, config).Problems {
				if p.Severity == "warning" {
					warnings = append(warnings, p.String())
				}
			}
			assert.Contains(t, strings.Join(warnings, "\n"), message)
		})
	}
}

func TestCostIsTheSumOfListPrices(t *testing.T) {
	const hours = 730
	for name, c := range map[string]struct {
		config    string
		idle, max float64
	}{
		"zonal GKE, under $135 idle":  {onGKE + withL4, hours*(.10+.067+.005+.0014) + 5, hours*(.10+2*.067+2*.7068+.005+4*.0014) + 50},
		"EKS, under $150 idle":        {onEKS + withL4, hours*(.10+.0416+.045+.005) + 3.2, hours*(.10+2*.0416+2*.8048+.045+.005) + 38.4},
		"three zones are two nodes":   {onRegional + withL4, 131.58, 1260.49},
		"N1 is machine plus GPUs":     {onGKE + aPool("gpuType: V100, machineType: n1-standard-4"), 131.58, hours*(.10+2*.067+2*(.19+2.48)+.005+4*.0014) + 50},
		"spot-first counts both":      {onGKE + aPool("gpuType: L4, capacity: spot-first"), 131.58, hours*(.10+2*.067+2*(.7068+.3973)+.005+6*.0014) + 90},
		"a reservation bills idle":    {onGKE + aPool("gpuType: L4, capacity: reserved, reservation: r, zones: [us-central1-a]"), 131.58 + hours*2*.7068, 1260.49},
		"extended support":            {onEKS + withL4 + "kubernetesVersion: '1.34'", 143.07 + hours*.5, 1383.65 + hours*.5},
		"a NAT in each of five zones": {onEKS + withL4 + "eks: {natPerZone: true}", 143.07 + 4*hours*.05, 1383.65 + 4*hours*.05},
	} {
		total := sound(t, c.config).Cost.Total()
		assert.InDelta(t, c.idle, float64(total.Idle), 0.02, name)
		assert.InDelta(t, c.max, float64(total.Max), 0.02, name)
	}
}

func TestAnUnknownPriceIsNeitherZeroNorAnotherRegions(t *testing.T) {
	p := sound(t, onRegional+aPool("gpuType: B200, capacity: spot"))
	assert.Equal(t, catalog.USD(131.58), p.Cost.Total().Idle, "an empty pool costs nothing at any price")
	text, err := json.Marshal(p.Cost.Total())
	require.NoError(t, err)
	assert.JSONEq(t, `{"idle": 131.58, "max": null}`, string(text))
	assert.Regexp(t, `a4-highgpu-8g, spot +\$0.00 +unknown`, p.Cost.String())
}

func TestQuotasAreSummedWithSpotApart(t *testing.T) {
	needs := func(quotas []cost.Quota) map[string]int {
		all := map[string]int{}
		for _, q := range quotas {
			all[q.ID+q.Family] = q.Needed
		}
		return all
	}
	assert.Equal(t, map[string]int{"L-1216C47A": 4, "L-DB2E81BA": 8 + 12, "L-3819A6DF": 12, "L-417A185B": 192},
		needs(sound(t, onEKS+"gpuPools: {a: {gpuType: L4, maxNodes: 2}, b: {gpuType: T4, maxNodes: 3, capacity: spot-first}, c: {gpuType: H100, gpusPerNode: 8, maxNodes: 1}}").Quotas))
	assert.Equal(t, map[string]int{
		"CPUS-per-project-region": 4, "PREEMPTIBLE-NVIDIA-L4-GPUS-per-project-region": 2,
		"GPUS-PER-GPU-FAMILY-per-project-regionNVIDIA_H100": 8, "GPUS-ALL-REGIONS-per-project": 10,
	}, needs(sound(t, onGKE+"gpuPools: {a: {gpuType: L4, maxNodes: 2, capacity: spot}, b: {gpuType: H100, gpusPerNode: 8, maxNodes: 1}}").Quotas))
}

func BenchmarkExamples(b *testing.B) {
	for name, text := range examples(b) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				New(stackconfig.Parse(text, nil))
			}
		})
	}
}

func BenchmarkSize(b *testing.B) {
	for _, pools := range []int{5, 25, 50} {
		var text strings.Builder
		text.WriteString("config:\n  aws:region: us-east-1\n  cloud: eks\n  gpuPools:\n")
		for i := range pools {
			fmt.Fprintf(&text, "    p%d: {gpuType: L4, maxNodes: 10}\n", i)
		}
		text.WriteString("  services:\n")
		for i := range 10 * pools {
			fmt.Fprintf(&text, "    s%d: {image: web, pool: p%d, port: 80}\n", i, i%pools)
		}
		b.Run(fmt.Sprintf("%d pools, %d workloads", pools, 10*pools), func(b *testing.B) {
			for b.Loop() {
				require.NoError(b, New(stackconfig.Parse([]byte(text.String()), nil)).Problems.Err())
			}
		})
	}
}
