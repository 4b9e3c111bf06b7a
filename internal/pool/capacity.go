package pool

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/problem"
)

// ProvisionMinutes is how long the autoscaler waits for a node before it gives its group up and tries
// another. It is the open-source default, which we also set outright on EKS.
const ProvisionMinutes = 15

// Group is one of the cloud's node pools or node groups. It has one kind of capacity.
type Group struct {
	// Name ends in the capacity, so that adding spot to a pool keeps its on-demand group.
	Name     string
	Capacity gpu.Capacity
	Min, Max int
}

func groups(site Site, p Pool) []Group {
	group := func(capacity gpu.Capacity, least int) Group {
		suffix := map[gpu.Capacity]string{gpu.OnDemand: "od", gpu.Spot: "sp", gpu.Reserved: "rs", gpu.Block: "rs"}[capacity]
		return Group{site.Prefix + "-" + p.Name + "-" + suffix, capacity, least, p.MaxNodes}
	}
	if p.Capacity == gpu.SpotFirst {
		// A minimum on spot could not be kept when spot runs out.
		return []Group{group(gpu.Spot, 0), group(gpu.OnDemand, p.MinNodes)}
	}
	return []Group{group(p.Capacity, p.MinNodes)}
}

// Reserved reports whether the pool's nodes come from a reservation or a Capacity Block.
func (p Pool) Reserved() bool { return p.Capacity == gpu.Reserved || p.Capacity == gpu.Block }

// Peak is the most nodes that the pool's groups can have together.
func (p Pool) Peak() int { return p.MaxNodes * len(p.Groups) }

var (
	capacities      = []gpu.Capacity{gpu.OnDemand, gpu.Spot, gpu.SpotFirst, gpu.Reserved, gpu.Block}
	ec2Reservation  = regexp.MustCompile(`^cr-[0-9a-f]{8,17}$`)
	gceReservation  = regexp.MustCompile(`^(projects/[a-z0-9.:-]+/reservations/)?[a-z]([a-z0-9-]*[a-z0-9])?$`)
	reservationForm = map[gpu.Platform]struct {
		syntax  *regexp.Regexp
		example string
	}{
		gpu.EKS: {ec2Reservation, "its ID, such as cr-0123456789abcdef0"},
		gpu.GKE: {gceReservation, "its name, or projects/PROJECT/reservations/NAME for a shared one"},
	}
)

func (r resolver) chooseCapacity(offered []gpu.Capacity) bool {
	capacity, known := problem.Match(cmp.Or(r.Capacity, gpu.OnDemand), capacities)
	switch {
	case !known:
		r.errorf("capacity", "%q is not a kind of capacity; %s", r.Capacity, problem.Suggest(r.Capacity, offered))
	case !slices.Contains(offered, capacity):
		r.errorf("capacity", "%s is not available for this pool on %s; use %s", capacity, r.site.Platform.Title, problem.Or(offered))
	default:
		r.Capacity = capacity
		return true
	}
	r.Capacity = gpu.OnDemand
	return false
}

func (r resolver) capacity() {
	if !r.chooseCapacity(r.site.Platform.Capacities) {
		return
	}
	switch machine := r.Machine; {
	case machine.Offer == catalog.OnlySpot && r.Capacity != gpu.Spot:
		r.errorf("capacity", "%s is sold only as spot; set capacity to spot, or gpusPerNode to 8", machine.Name)
	case machine.Offer == catalog.OnlySpotOrReserved && r.Capacity != gpu.Spot && !r.Reserved():
		r.errorf("capacity", "%s is sold only as spot or by reservation; set capacity to spot or reserved", machine.Name)
	case r.Capacity == gpu.Block && machine.VCPUs > 0 && !machine.SoldAsBlock():
		r.errorf("capacity", "%s is not sold in Capacity Blocks; use reserved, or an A100 or later", machine.Name)
	}
	if r.Reserved() {
		r.reservation()
	} else if r.Reservation != "" {
		r.errorf("reservation", "%q would go unused with capacity %s; set capacity to reserved, or remove it", r.Reservation, r.Capacity)
	}
	if r.Capacity == gpu.SpotFirst {
		r.notef("capacity", "spot and on-demand may each grow to maxNodes, so up to %d nodes can run at once, and the cost ceiling counts them all; "+
			"minNodes are on-demand; on-demand is tried within %d minutes for each spot pool that a pod could use, and pods do not move back to spot by themselves",
			2*r.MaxNodes, ProvisionMinutes)
	}
}

func (r resolver) reservation() {
	switch form := reservationForm[r.site.Platform.Name]; {
	case r.Reservation == "":
		r.errorf("reservation", "is missing, and capacity %s needs it; give %s", r.Capacity, form.example)
	case !form.syntax.MatchString(r.Reservation):
		r.errorf("reservation", "%q does not name a reservation; give %s", r.Reservation, form.example)
	}
	edit := "an edit that replaces the pool"
	if r.site.Platform.Name == gpu.EKS {
		edit = "an upgrade, or an edit that recycles or replaces the pool,"
	}
	r.warnf("capacity", "%s starts new nodes before it stops the old, and so fails on a full reservation; scale the pool to zero first (docs/capacity.md)", edit)
	if r.Capacity == gpu.Block && r.MinNodes > 0 {
		r.warnf("minNodes", "no node can start before the block does, so %d fails until then; use 0 to create the pool earlier", r.MinNodes)
	}
}
