package catalog

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gpukube/gpukube/components/gpu"
)

// Offer is a limit on how a machine can be had. It is empty for most.
type Offer string

// The limits.
const (
	OnlySpot           Offer = "spot"
	OnlySpotOrReserved Offer = "spot-or-reserved"
	Retired            Offer = "retired"
	Arm                Offer = "arm"
	Fraction           Offer = "fraction"
	TooSmall           Offer = "too-small"
)

// Machine is one shape of node. On GKE's N1 family that is a machine type together with its GPUs.
type Machine struct {
	Name      string
	GPU       gpu.Type
	GPUs      int
	VCPUs     int
	MemoryGiB float64
	LocalSSDs int
	EFAs      int
	// Default marks the machine that serves its GPU and count where the user names none.
	Default bool
	Offer   Offer
}

var machines = sync.OnceValue(func() map[gpu.Platform][]Machine {
	all := map[gpu.Platform][]Machine{}
	for _, r := range rows("machines.csv") {
		vendor := gpu.Platform(r[0])
		all[vendor] = append(all[vendor], Machine{
			Name: r[1], GPU: gpu.Type(r[2]), GPUs: number(r[3]), VCPUs: number(r[4]), MemoryGiB: must(strconv.ParseFloat(r[5], 64)),
			LocalSSDs: number(r[6]), EFAs: number(r[7]), Default: r[8] == "yes", Offer: Offer(r[9]),
		})
	}
	return all
})

// Machines lists the platform's machines that pass a test.
func (p Platform) Machines(keep func(Machine) bool) []Machine {
	var kept []Machine
	for _, m := range machines()[p.Vendor] {
		if keep(m) {
			kept = append(kept, m)
		}
	}
	return kept
}

// Machine finds a machine by name. An N1 machine comes without GPUs, since it can take several kinds.
func (p Platform) Machine(name string) (Machine, bool) {
	if n1 := n1Name.FindStringSubmatch(name); n1 != nil && p.Vendor == gpu.GKE {
		vcpus := number(n1[2])
		return Machine{Name: name, VCPUs: vcpus, MemoryGiB: float64(vcpus) * n1GiBPerVCPU[n1[1]]}, true
	}
	i := slices.IndexFunc(machines()[p.Vendor], func(m Machine) bool { return m.Name == name })
	if i < 0 {
		return Machine{Name: name}, false
	}
	return machines()[p.Vendor][i], true
}

// GPUs lists the cards that gpukube can build a pool of on this platform.
func (p Platform) GPUs() []gpu.Type {
	var types []gpu.Type
	for _, card := range GPUs {
		if len(p.Defaults(card.Type)) > 0 {
			types = append(types, card.Type)
		}
	}
	return types
}

// Defaults lists a card's default machines, one for each count, fewest first.
func (p Platform) Defaults(card gpu.Type) []Machine {
	return p.Machines(func(m Machine) bool { return m.Default && m.GPU == card })
}

var (
	n1Name       = regexp.MustCompile(`^n1-(standard|highmem|highcpu)-(2|4|8|16|32|64|96)$`)
	n1GiBPerVCPU = map[string]float64{"standard": 3.75, "highmem": 6.5, "highcpu": 0.9}
)

// N1MaxVCPUs gives the largest N1 machine that takes each count of each card.
var N1MaxVCPUs = map[gpu.Type]map[int]int{
	gpu.T4:   {1: 48, 2: 48, 4: 96},
	gpu.P4:   {1: 24, 2: 48, 4: 96},
	gpu.V100: {1: 12, 2: 24, 4: 48, 8: 96},
}

// Family is the part of the name before the size: n1, g2, p5en, p6-b200.
func (m Machine) Family() string {
	if family, _, ok := strings.Cut(m.Name, "."); ok {
		return family
	}
	family, _, _ := strings.Cut(m.Name, "-")
	return family
}

// Usable reports whether gpukube can build a pool of the machine, with the right capacity.
func (m Machine) Usable() bool {
	return m.Offer == "" || m.Offer == OnlySpot || m.Offer == OnlySpotOrReserved
}

// IsN1 reports whether GPUs are attached to the machine, and billed apart from it.
func (m Machine) IsN1() bool { return m.Family() == "n1" }

// Hyperdisk is the disk type of GKE machines that take no persistent disk.
const Hyperdisk = "hyperdisk-balanced"

// DiskTypeFor is the type of disk that a machine can boot from and attach.
func (p Platform) DiskTypeFor(machine string) string {
	for _, prefix := range []string{"g4-", "a3-ultragpu-", "a4", "c4", "n4"} {
		if p.Vendor == gpu.GKE && strings.HasPrefix(machine, prefix) {
			return Hyperdisk
		}
	}
	return p.DiskType
}

// FirstEFACard is the first network card that can carry EFA.
func (m Machine) FirstEFACard() int {
	if m.Family() == "p6-b300" {
		return 1
	}
	return 0
}

// HasInterconnect reports whether nodes of this machine can be placed together on a fast network.
func (p Platform) HasInterconnect(m Machine) bool {
	return m.EFAs > 0 || p.Vendor == gpu.GKE && slices.Contains([]string{"a2", "a3", "a4", "g2", "g4"}, m.Family())
}

// SoldAsBlock reports whether EC2 sells the machine in Capacity Blocks, as it does p4d and later P types.
func (m Machine) SoldAsBlock() bool {
	return strings.HasPrefix(m.Name, "p") && !strings.HasPrefix(m.Name, "p3")
}
