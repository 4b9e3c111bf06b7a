package catalog

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gpukube/gpukube/components/gpu"
)

var update = flag.Bool("update", false, "rewrite the record in testdata")

var vendors = []gpu.Platform{gpu.GKE, gpu.EKS, gpu.OVH}

// Stacks that name only a GPU are built from these, so a change would replace their pools or subnets.
func TestDefaultMachinesAndZonesAreAsRecorded(t *testing.T) {
	var record strings.Builder
	for _, vendor := range vendors {
		p := PlatformOf(vendor)
		fmt.Fprintf(&record, "%s system: %s, %d GB of %s\n", vendor, p.SystemMachine, p.SystemDiskGB, p.DiskType)
		for _, m := range p.Machines(func(m Machine) bool { return m.Default }) {
			fmt.Fprintf(&record, "%s %d %s: %s\n", vendor, m.GPUs, m.GPU, m.Name)
		}
	}
	zones := map[string][]string{}
	var offerings []string
	for _, r := range rows("zones.csv") {
		if key := r[0] + " " + r[1]; r[4] == "yes" && r[3] != "" {
			if zones[key] == nil {
				offerings = append(offerings, key)
			}
			zones[key] = append(zones[key], r[3])
		}
	}
	for _, key := range offerings {
		fmt.Fprintf(&record, "%s in %s\n", key, strings.Join(zones[key], " "))
	}
	const file = "testdata/defaults.txt"
	if *update {
		require.NoError(t, os.WriteFile(file, []byte(record.String()), 0o600))
	}
	recorded, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, string(recorded), record.String(), "lines may be added, with -update, but never changed; see CONTRIBUTING.md")
}

func TestEveryMachineHasAKnownCardAndEachCountOneDefault(t *testing.T) {
	for _, vendor := range vendors {
		seen := map[string]bool{}
		for _, m := range PlatformOf(vendor).Machines(func(m Machine) bool { return m.GPUs > 0 }) {
			card, known := FindGPU(m.GPU)
			require.True(t, known && card.Type == m.GPU, m.Name)
			assert.True(t, vendor != gpu.GKE || card.Accelerator != "" && card.Quota != "", m.Name)
			if key := fmt.Sprint(m.GPU, m.GPUs); m.Default {
				assert.True(t, m.Usable() && !seen[key], m.Name)
				seen[key] = true
			}
		}
	}
}

func TestEveryPriceIsPositiveDatedAndForSomethingListed(t *testing.T) {
	for _, r := range rows("prices.csv") {
		_, isMachine := PlatformOf(gpu.Platform(r[0])).Machine(r[2])
		assert.True(t, isMachine || N1MaxVCPUs[gpu.Type(r[2])] != nil, r)
		assert.False(t, amount(r[3]) <= 0 || amount(r[4]) <= 0, r)
		assert.Regexp(t, `^20\d\d-\d\d-\d\d$`, r[5])
	}
	for _, r := range rows("fees.csv") {
		assert.Positive(t, float64(amount(r[3])), r)
	}
}

func TestPricesAreRegional(t *testing.T) {
	gke, eks := PlatformOf(gpu.GKE), PlatformOf(gpu.EKS)
	n1 := Machine{Name: "n1-standard-16", VCPUs: 16, GPU: gpu.T4, GPUs: 2}
	assert.InDelta(t, 1.46, float64(gke.Hourly("us-central1", n1, false)), 1e-3)
	assert.InDelta(t, 0.8048, float64(eks.Hourly("us-east-1", Machine{Name: "g6.xlarge"}, false)), 1e-9)
	assert.False(t, eks.Hourly("af-south-1", Machine{Name: "g6.xlarge"}, false).Known())
	assert.False(t, gke.Fee("europe-west4", Hyperdisk).Known())
}

func TestEveryNameOfACardFindsIt(t *testing.T) {
	for _, card := range GPUs {
		for _, name := range append([]string{string(card.Type), strings.ToLower(string(card.Type))}, card.Products...) {
			assert.Contains(t, GPUsNamed(name), card, name)
		}
	}
	_, known := FindGPU("A100")
	assert.False(t, known, "a bare A100 may be either size")
	assert.Len(t, GPUsNamed("A100"), 2)
}
