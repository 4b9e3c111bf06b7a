package pool

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/problem"
	"github.com/gpukube/gpukube/internal/syntax"
)

var machineSyntax = regexp.MustCompile(`^[a-z][a-z0-9.-]{0,61}[a-z0-9]$`)

func machineName(text string) string { return strings.ToLower(strings.TrimSpace(text)) }

func (r resolver) wellFormedMachine() bool {
	if !machineSyntax.MatchString(r.MachineType) {
		r.errorf("machineType", "%q is not a machine's name; use lower-case letters, digits, hyphens and dots", r.MachineType)
		return false
	}
	return true
}

// outright reports whether the user named the hardware in full, which lets it be newer than the catalog.
func outright(p gpu.Pool) bool { return p.MachineType != "" && p.GPUType != "" && p.GPUsPerNode > 0 }

// machine settles the card, the count and the machine from whichever of them are given.
func (r resolver) machine() {
	r.MachineType = machineName(r.MachineType)
	machine, ok := r.chooseMachine()
	if ok && r.usable(machine) {
		r.Machine = machine
		r.Card, _ = catalog.FindGPU(machine.GPU)
	}
	r.MachineType, r.GPUType, r.GPUsPerNode = r.Machine.Name, r.Machine.GPU, r.Machine.GPUs
}

func (r resolver) chooseMachine() (catalog.Machine, bool) {
	platform := r.site.Platform
	machine, listed := platform.Machine(r.MachineType)
	card, known := catalog.FindGPU(r.GPUType)
	// "A100" is enough beside a machine that says which size it is.
	if own, _ := catalog.FindGPU(machine.GPU); r.GPUType != "" && catalog.SameModel(r.GPUType, own.Type) {
		card, known = own, true
	}
	switch {
	case r.GPUsPerNode < 0:
		r.errorf("gpusPerNode", "%d is negative; use 1 or more, or leave it out", r.GPUsPerNode)
	case r.GPUType == "" && r.MachineType == "":
		r.errorf("gpuType", "is missing; use %s, or set machineType", problem.Or(platform.GPUs()))
	case known && r.retired(card):
	case r.MachineType != "" && !listed:
		return r.unlistedMachine(card, known)
	case r.GPUType != "" && !known:
		r.errorf("gpuType", "%q is not a GPU that gpukube knows; %s", r.GPUType, catalog.SuggestGPU(r.GPUType, platform.GPUs()))
	case r.MachineType == "":
		return r.defaultMachine(card)
	case machine.IsN1():
		return r.attach(machine, card)
	case machine.GPUs == 0:
		r.errorf("machineType", "%s has no GPU; leave it out and set gpuType", machine.Name)
	case known && card.Type != machine.GPU:
		r.errorf("machineType", "%s has %s cards, but gpuType says %s; remove one of the two", machine.Name, machine.GPU, card.Type)
	case r.GPUsPerNode != 0 && r.GPUsPerNode != machine.GPUs:
		r.errorf("gpusPerNode", "%s has %s, not %d; remove gpusPerNode or machineType", machine.Name, problem.Count(machine.GPUs, "GPU"), r.GPUsPerNode)
	default:
		return machine, true
	}
	return machine, false
}

func (r resolver) retired(card catalog.GPU) bool {
	platform := r.site.Platform
	end, announced := platform.Retired[card.Type]
	if end.Done {
		r.errorf("gpuType", "%s retired the %s on %s; use %s", platform.Title, card.Type, end.Date, problem.Or(platform.GPUs()))
	} else if announced {
		r.warnf("gpuType", "%s retires the %s on %s; move to L4 before then", platform.Title, card.Type, end.Date)
	}
	return end.Done
}

func (r resolver) defaultMachine(card catalog.GPU) (catalog.Machine, bool) {
	platform := r.site.Platform
	defaults := platform.Defaults(card.Type)
	if len(defaults) == 0 {
		if refused := platform.Machines(func(m catalog.Machine) bool { return m.GPU == card.Type }); len(refused) > 0 {
			return refused[0], true
		}
		r.errorf("gpuType", "%s does not sell the %s; use %s", platform.Title, card.Type, problem.Or(platform.GPUs()))
		return catalog.Machine{}, false
	}
	var counts []int
	for _, m := range defaults {
		if m.GPUs == r.GPUsPerNode || r.GPUsPerNode == 0 {
			return m, true
		}
		counts = append(counts, m.GPUs)
	}
	others := platform.Machines(func(m catalog.Machine) bool { return m.GPU == card.Type && m.GPUs == r.GPUsPerNode && m.Offer == "" })
	if len(others) > 0 {
		r.errorf("gpusPerNode", "%d has no default machine; set machineType to %s", r.GPUsPerNode, problem.Or(names(others)))
	} else {
		r.errorf("gpusPerNode", "no %s machine has %d %s cards; use %s", platform.Title, r.GPUsPerNode, card.Type, problem.Or(counts))
	}
	return catalog.Machine{}, false
}

// attach puts cards on an N1 machine.
func (r resolver) attach(machine catalog.Machine, card catalog.GPU) (catalog.Machine, bool) {
	limits := catalog.N1MaxVCPUs[card.Type]
	machine.GPU, machine.GPUs = card.Type, max(r.GPUsPerNode, 1)
	switch most := limits[machine.GPUs]; {
	case card.Type == "":
		r.errorf("gpuType", "is missing, and %s takes several kinds; use T4, P4 or V100", machine.Name)
	case limits == nil:
		r.errorf("machineType", "%s takes only T4, P4 or V100 cards, but gpuType says %s; remove machineType", machine.Name, card.Type)
	case most == 0:
		r.errorf("gpusPerNode", "no N1 machine takes %d %s cards; use %s", machine.GPUs, card.Type, problem.Or(slices.Sorted(maps.Keys(limits))))
	case machine.VCPUs > most:
		r.errorf("machineType", "%s has %d vCPUs, and a node with %d %s may have %d; choose a smaller machine or more GPUs",
			machine.Name, machine.VCPUs, machine.GPUs, card.Type, most)
	default:
		return machine, true
	}
	return machine, false
}

func (r resolver) unlistedMachine(card catalog.GPU, known bool) (catalog.Machine, bool) {
	machine := catalog.Machine{Name: r.MachineType, GPU: card.Type, GPUs: r.GPUsPerNode}
	if !outright(r.Pool.Pool) {
		candidates := r.site.Platform.Machines(func(m catalog.Machine) bool { return m.GPUs > 0 && (!known || m.GPU == card.Type) })
		r.errorf("machineType", "%q is not in the catalog (if it is newer, also set gpuType and gpusPerNode); %s",
			r.MachineType, problem.Suggest(r.MachineType, names(candidates)))
		return machine, false
	}
	if !known {
		// GKE is sent this name as the accelerator's type.
		machine.GPU = gpu.Type(strings.ToLower(string(r.GPUType)))
	}
	if !r.wellFormedMachine() || !syntax.Label(r.problems, r.path+".gpuType", gpu.TypeLabel, string(machine.GPU)) {
		return machine, false
	}
	r.warnf("machineType", "%s is not in the catalog of %s, so it is used unchecked as a machine with %d %s, and its price is unknown",
		machine.Name, catalog.Date, machine.GPUs, machine.GPU)
	return machine, true
}

// usable refuses the machines that the catalog lists only to explain why they cannot be had.
func (r resolver) usable(m catalog.Machine) bool {
	reason, refused := map[catalog.Offer]string{
		catalog.Retired:  "has been retired",
		catalog.Arm:      "is an Arm machine, which gpukube does not support",
		catalog.Fraction: "has a fraction of a card, which the operator cannot drive",
	}[m.Offer]
	if !refused {
		return true
	}
	key := "machineType"
	if r.MachineType == "" {
		key = "gpuType"
	}
	var choices []string
	for _, card := range r.site.Platform.GPUs() {
		choices = append(choices, fmt.Sprintf("%s (%s)", card, r.site.Platform.Defaults(card)[0].Name))
	}
	r.errorf(key, "%s (%s) %s; use %s", m.Name, m.GPU, reason, problem.Or(choices))
	return false
}

func names(machines []catalog.Machine) []string {
	var all []string
	for _, m := range machines {
		if !slices.Contains(all, m.Name) {
			all = append(all, m.Name)
		}
	}
	return all
}
