package catalog

import (
	"slices"
	"strings"
	"sync"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/problem"
)

// Generation is a GPU architecture. Later ones compare greater.
type Generation int

// The generations.
const (
	Kepler Generation = iota + 1
	Pascal
	Volta
	Turing
	Ampere
	Ada
	Hopper
	Blackwell
)

// GPU is one model of card.
type GPU struct {
	Type       gpu.Type
	MemoryGB   int
	Generation Generation
	// Accelerator is GKE's name for the card, and Quota the name of its Compute Engine quota.
	Accelerator, Quota string
	// Products lists the values of nvidia.com/gpu.product that the card is labelled with.
	Products []string
	// MIG maps each profile to the slices that it makes of one card.
	MIG map[string]int
}

var (
	mig40  = map[string]int{"1g.5gb": 7, "1g.10gb": 4, "2g.10gb": 3, "3g.20gb": 2, "4g.20gb": 1, "7g.40gb": 1}
	mig80  = map[string]int{"1g.10gb": 7, "1g.20gb": 4, "2g.20gb": 3, "3g.40gb": 2, "4g.40gb": 1, "7g.80gb": 1}
	mig96  = map[string]int{"1g.24gb": 4, "2g.48gb": 2, "4g.96gb": 1}
	mig141 = map[string]int{"1g.18gb": 7, "1g.35gb": 4, "2g.35gb": 3, "3g.71gb": 2, "4g.71gb": 1, "7g.141gb": 1}
	mig180 = map[string]int{"1g.23gb": 7, "1g.45gb": 4, "2g.45gb": 3, "3g.90gb": 2, "4g.90gb": 1, "7g.180gb": 1}
)

// GPUs lists every card by memory. Those without a constant in package gpu are here to be refused by name.
var GPUs = []GPU{
	{gpu.P4, 8, Pascal, "nvidia-tesla-p4", "P4", []string{"Tesla-P4"}, nil},
	{"K80", 12, Kepler, "nvidia-tesla-k80", "", []string{"Tesla-K80"}, nil},
	{"P100", 16, Pascal, "nvidia-tesla-p100", "", []string{"Tesla-P100-PCIE-16GB"}, nil},
	{gpu.T4, 16, Turing, "nvidia-tesla-t4", "T4", []string{"Tesla-T4"}, nil},
	{"T4G", 16, Turing, "", "", []string{"NVIDIA-T4G"}, nil},
	{gpu.RTX5000, 16, Turing, "", "", []string{"Quadro-RTX-5000"}, nil},
	{gpu.V100, 16, Volta, "nvidia-tesla-v100", "V100", []string{"Tesla-V100-SXM2-16GB", "Tesla-V100-PCIE-16GB"}, nil},
	{gpu.L4, 24, Ada, "nvidia-l4", "L4", []string{"NVIDIA-L4"}, nil},
	{gpu.A10, 24, Ampere, "", "", []string{"NVIDIA-A10"}, nil},
	{gpu.A10G, 24, Ampere, "", "", []string{"NVIDIA-A10G"}, nil},
	{gpu.V100x32GB, 32, Volta, "", "", []string{"Tesla-V100-SXM2-32GB", "Tesla-V100-PCIE-32GB"}, nil},
	{gpu.V100S, 32, Volta, "", "", []string{"Tesla-V100S-PCIE-32GB"}, nil},
	{gpu.A100x40GB, 40, Ampere, "nvidia-tesla-a100", "A100", []string{"NVIDIA-A100-SXM4-40GB", "NVIDIA-A100-PCIE-40GB"}, mig40},
	{gpu.L40S, 48, Ada, "", "", []string{"NVIDIA-L40S"}, nil},
	{gpu.A100x80GB, 80, Ampere, "nvidia-a100-80gb", "A100_80GB", []string{"NVIDIA-A100-SXM4-80GB", "NVIDIA-A100-80GB-PCIe"}, mig80},
	{gpu.H100, 80, Hopper, "nvidia-h100-80gb", "H100", []string{"NVIDIA-H100-80GB-HBM3", "NVIDIA-H100-PCIe"}, mig80},
	{gpu.H100Mega, 80, Hopper, "nvidia-h100-mega-80gb", "H100_MEGA", []string{"NVIDIA-H100-80GB-HBM3"}, mig80},
	{gpu.RTXPro6000, 96, Blackwell, "nvidia-rtx-pro-6000", "RTX_PRO_6000", []string{"NVIDIA-RTX-PRO-6000-Blackwell-Server-Edition"}, mig96},
	{gpu.H200, 141, Hopper, "nvidia-h200-141gb", "H200", []string{"NVIDIA-H200", "NVIDIA-H200-NVL"}, mig141},
	{gpu.B200, 180, Blackwell, "nvidia-b200", "B200", []string{"NVIDIA-B200"}, mig180},
	{"GB200", 186, Blackwell, "nvidia-gb200", "GB200", []string{"NVIDIA-GB200"}, nil},
	{"GB300", 279, Blackwell, "nvidia-gb300", "GB300", nil, nil},
	{gpu.B300, 288, Blackwell, "", "", []string{"NVIDIA-B300-SXM6-AC"}, nil},
}

// FindGPU reads a card's name in any usual spelling: ours, GKE's, or the driver's.
func FindGPU(name gpu.Type) (GPU, bool) {
	card, ok := spellings()[spelling(string(name))]
	return card, ok
}

var spellings = sync.OnceValue(func() map[string]GPU {
	index := map[string]GPU{}
	// Backward, so that where two cards share a product name the first one keeps it.
	for _, card := range slices.Backward(GPUs) {
		for _, name := range append([]string{string(card.Type), card.Accelerator}, card.Products...) {
			if name != "" {
				index[spelling(name)] = card
			}
		}
	}
	// A bare "A100" may mean either size; only GKE's full name for the smaller one is certain.
	index[gkeA100] = index[spelling(string(gpu.A100x40GB))]
	index["v10016gb"], index["rtxproserver6000"] = index["v100"], index["rtxpro6000"]
	return index
})

const gkeA100 = "nvidiateslaa100"

func spelling(name string) string {
	folded := problem.Fold(name)
	if folded == gkeA100 {
		return folded
	}
	for _, brand := range []string{"nvidia", "tesla", "quadro"} {
		folded = strings.TrimPrefix(folded, brand)
	}
	return folded
}

// GPUsNamed lists the cards that a name may mean: "A100" is both sizes, and two H100s share a product name.
func GPUsNamed(name string) []GPU {
	exact, _ := FindGPU(gpu.Type(name))
	return slices.DeleteFunc(slices.Clone(GPUs), func(card GPU) bool {
		return card.Type != exact.Type && !slices.Contains(card.Products, name) && (exact.Type != "" || !SameModel(gpu.Type(name), card.Type))
	})
}

// SameModel reports whether a name, such as A100, is a card's name without its size.
func SameModel(name, card gpu.Type) bool {
	model, _, _ := strings.Cut(string(card), "-")
	return model != "" && spelling(string(name)) == problem.Fold(model)
}

// SuggestGPU words the fix for a name that FindGPU does not know.
func SuggestGPU(name gpu.Type, among []gpu.Type) string {
	longer := slices.DeleteFunc(slices.Clone(among), func(t gpu.Type) bool { return !SameModel(name, t) })
	if len(longer) > 0 {
		return "did you mean " + problem.Or(longer) + "?"
	}
	return problem.Suggest(gpu.Type(spelling(string(name))), among)
}

// Slices is the number of pods that one card can take. It is 0 for a MIG profile that the card lacks.
func (g GPU) Slices(sharing gpu.Sharing) int {
	if sharing.MIG != "" {
		return g.MIG[sharing.MIG]
	}
	return max(sharing.TimeSlices, 1)
}

// Retirement is the end of a card on one platform.
type Retirement struct {
	Date string
	// Done says that the date had passed when the catalog was compiled.
	Done bool
}
