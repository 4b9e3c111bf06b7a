package place

import (
	"fmt"
	"math"
	"regexp"
	"strconv"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/pool"
	"github.com/gpukube/gpukube/internal/problem"
)

// Size is what one pod asks of a node.
type Size struct {
	GPUs, MilliCPU, MemoryMiB int
	// MemoryNamed says that the user gave the memory, which is then also the pod's limit.
	MemoryNamed bool
	// EFAs and HugePagesMiB are set for the ranks of a multi-node job on a pool with EFA.
	EFAs, HugePagesMiB int
}

// A pod that asks for nothing is the first that a node evicts, and may not ask for huge pages.
const (
	defaultMilliCPU  = 100
	defaultMemoryMiB = 256
	mostGPUs         = 1000
)

var (
	quantity    = regexp.MustCompile(`^([0-9]{1,9}(?:\.[0-9]{1,6})?|\.[0-9]{1,6})([A-Za-z]*)$`)
	cpuUnits    = map[string]float64{"": 1000, "m": 1}
	memoryUnits = map[string]float64{"Mi": 1, "Gi": 1 << 10, "Ti": 1 << 20, "M": 1e6 / (1 << 20), "G": 1e9 / (1 << 20), "T": 1e12 / (1 << 20)}
)

func parseQuantity(text string, units map[string]float64) int {
	parts := quantity.FindStringSubmatch(text)
	if parts == nil {
		return 0
	}
	amount, _ := strconv.ParseFloat(parts[1], 64)
	// The small deduction keeps 1.1 cores from rounding up to 1101m.
	return int(math.Ceil(amount*units[parts[2]] - 1e-6))
}

func (p Pod) size(l *problem.List) (Size, bool) {
	size, before := Size{GPUs: p.GPUCount(), MilliCPU: defaultMilliCPU, MemoryMiB: defaultMemoryMiB, MemoryNamed: p.Memory != ""}, len(*l)
	if size.GPUs < 0 || size.GPUs > mostGPUs {
		l.Errorf(p.Path+".gpus", "%d is out of range; use the number of GPUs for each pod, or 0 for none", size.GPUs)
	}
	if p.CPU != "" {
		if size.MilliCPU = parseQuantity(p.CPU, cpuUnits); size.MilliCPU <= 0 {
			l.Errorf(p.Path+".cpu", "%q is not an amount of CPU; write cores, such as 2 or 0.5, or thousandths, such as 500m", p.CPU)
		}
	}
	if p.Memory != "" {
		if size.MemoryMiB = parseQuantity(p.Memory, memoryUnits); size.MemoryMiB <= 0 {
			l.Errorf(p.Path+".memory", "%q is not an amount of memory; write it with a unit of Kubernetes', such as 16Gi or 512Mi", p.Memory)
		}
	}
	return size, len(*l) == before
}

// unlimited stands for a number of pods that nothing known limits.
const unlimited = math.MaxInt32

// perNode is the number of such pods that one empty node takes.
func (s Size) perNode(nodes gpu.Nodes) int {
	fit := unlimited
	for _, pair := range [][2]int{{pool.Slots(nodes), s.GPUs}, {nodes.MilliCPU, s.MilliCPU}, {nodes.MemoryMiB, s.MemoryMiB}} {
		if has, needs := pair[0], pair[1]; has > 0 && needs > 0 {
			fit = min(fit, has/needs)
		}
	}
	return fit
}

// tooLarge names the key whose value no node of these pools can offer.
func (s Size) tooLarge(pools []candidate) string {
	for _, single := range []struct {
		key  string
		size Size
	}{{"gpus", Size{GPUs: s.GPUs}}, {"cpu", Size{MilliCPU: s.MilliCPU}}} {
		if len(keep(pools, func(c candidate) bool { return single.size.perNode(c.Nodes) > 0 })) == 0 {
			return single.key
		}
	}
	return "memory"
}

func (s Size) String() string {
	return fmt.Sprintf("%s, %s", problem.Count(s.GPUs, "GPU"), cpuAndMemory(s.MilliCPU, s.MemoryMiB))
}

func cpuAndMemory(milliCPU, memoryMiB int) string {
	// Rounded down, so that an amount that is offered can be asked for.
	return fmt.Sprintf("%g CPUs and %gGi", math.Floor(float64(milliCPU)/100)/10, math.Floor(float64(memoryMiB)/102.4)/10)
}
