// Package cost works out what a cluster costs in a month, and which quotas it needs.
package cost

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/cluster"
	"github.com/gpukube/gpukube/internal/pool"
	"github.com/gpukube/gpukube/internal/problem"
)

// HoursPerMonth is the clouds' own convention.
const HoursPerMonth = 730

// Monthly is a cost with every pool at its minimum, and with every pool at its maximum all month.
type Monthly struct {
	Idle catalog.USD `json:"idle"`
	Max  catalog.USD `json:"max"`
}

// Line is one item of the bill.
type Line struct {
	Item string `json:"item"`
	Monthly
}

// Estimate is the bill.
type Estimate struct {
	Lines []Line `json:"lines"`
	// LeftOut lists what is billed but not counted.
	LeftOut []string `json:"leftOut"`
}

// Total sums the lines. It is unknown where any line is.
func (e Estimate) Total() Monthly {
	var total Monthly
	for _, line := range e.Lines {
		total.Idle, total.Max = total.Idle+line.Idle, total.Max+line.Max
	}
	return Monthly{total.Idle.Cents(), total.Max.Cents()}
}

// Unknown lists the lines whose maximum has no price.
func (e Estimate) Unknown() []string {
	var items []string
	for _, line := range e.Lines {
		if !line.Max.Known() {
			items = append(items, line.Item)
		}
	}
	return items
}

// Extras is what is billed beside the control plane and the pools.
type Extras struct {
	NATPerZone bool
	// ControlPlaneNodes is the number of machines that Rancher builds for it.
	ControlPlaneNodes      int
	Disks                  []Disk
	LoadBalancers, Buckets int
}

// Disk is a volume.
type Disk struct {
	Name, Type string
	SizeGB     int
}

// times is the price of n things. None of a thing costs nothing, also where its price is unknown.
func times(n int, each catalog.USD) catalog.USD {
	if n == 0 {
		return 0
	}
	return catalog.USD(n) * each
}

func (e *Estimate) add(item string, least, most int, each catalog.USD) {
	e.Lines = append(e.Lines, Line{item, Monthly{times(least, each).Cents(), times(most, each).Cents()}})
}

// Unpriced is the estimate for something of which no part has a price.
func Unpriced(what string) Estimate {
	var e Estimate
	e.add(what, 1, 1, catalog.Unknown())
	e.LeftOut = []string{"everything"}
	return e
}

// Of prices a cluster.
func Of(c cluster.Cluster, extras Extras) Estimate {
	var e Estimate
	platform, region := c.Platform, c.Region
	e.LeftOut = []string{"traffic", "logs", "taxes", "discounts"}
	e.controlPlane(c, extras.ControlPlaneNodes)
	e.nat(c, extras.NATPerZone)

	var disks Monthly
	for _, p := range c.All() {
		perDisk := times(p.DiskSizeGB, platform.Fee(region, platform.DiskTypeFor(p.MachineType)))
		for _, g := range p.Groups {
			least := g.Min
			if p.Reserved() {
				least = g.Max // A reservation is billed whether it is used or not.
			}
			e.add(fmt.Sprintf("pool %s: %s %s, %s", p.Name, nodeRange(least, g.Max), p.MachineType, g.Capacity), least, g.Max, nodeHour(c.Site, p, g)*HoursPerMonth)
			disks.Idle, disks.Max = disks.Idle+times(g.Min, perDisk), disks.Max+times(g.Max, perDisk)
		}
	}
	if platform.Can(catalog.DiskSize) {
		e.Lines = append(e.Lines, Line{"node disks", Monthly{disks.Idle.Cents(), disks.Max.Cents()}})
	}
	for _, disk := range extras.Disks {
		e.add(fmt.Sprintf("volume %s: %d GB", disk.Name, disk.SizeGB), disk.SizeGB, disk.SizeGB, platform.Fee(region, cmp.Or(disk.Type, platform.DiskType)))
	}
	if extras.LoadBalancers > 0 {
		e.LeftOut = append(e.LeftOut, problem.Count(extras.LoadBalancers, "load balancer"))
	}
	if extras.Buckets > 0 {
		e.LeftOut = append(e.LeftOut, problem.Count(extras.Buckets, "bucket"))
	}
	if slices.ContainsFunc(c.All(), func(p pool.Pool) bool { return p.Capacity == gpu.Spot || p.Capacity == gpu.SpotFirst }) {
		e.LeftOut = append(e.LeftOut, "changes in spot prices")
	}
	return e
}

func nodeRange(least, most int) string {
	if least == most {
		return fmt.Sprintf("%d x", most)
	}
	return fmt.Sprintf("%d-%d x", least, most)
}

func (e *Estimate) controlPlane(c cluster.Cluster, nodes int) {
	switch platform := c.Platform; {
	case platform.Name == gpu.OVH:
		e.LeftOut = []string{"everything, since OVHcloud's prices are in euros"}
	case platform.Name == gpu.RKE2:
		machine, _ := platform.Machine(cluster.ControlPlaneMachine)
		each := platform.Hourly(c.Region, machine, false)*HoursPerMonth + times(platform.SystemDiskGB, platform.Fee(c.Region, platform.DiskType))
		e.add(fmt.Sprintf("control plane: %d x %s", nodes, machine.Name), nodes, nodes, each)
		e.LeftOut = append(e.LeftOut, "the Rancher server", "your VPC", "public addresses")
	case c.Version.Extended:
		e.add("control plane, extended support", 1, 1, catalog.ExtendedControlPlane*HoursPerMonth)
	default:
		e.add("control plane", 1, 1, catalog.ControlPlane*HoursPerMonth)
	}
	if c.Zone != "" {
		e.LeftOut = append(e.LeftOut, "GKE's monthly credit of $74.40 for one zonal cluster")
	}
}

func (e *Estimate) nat(c cluster.Cluster, perZone bool) {
	switch {
	case !c.Platform.Can(catalog.Network):
	case !c.Network.IsValid():
		e.LeftOut = append(e.LeftOut, "your own VPC's NAT")
	case c.Platform.Name == gpu.EKS:
		gateways := 1
		if perZone {
			gateways = len(c.SubnetZones())
		}
		e.add("NAT: "+problem.Count(gateways, "gateway"), gateways, gateways, (c.Platform.Fee(c.Region, catalog.NATGateway)+catalog.PublicAddress)*HoursPerMonth)
	default:
		least, most := 0, 0
		for _, p := range c.All() {
			least, most = least+p.MinNodes, most+p.Peak()
		}
		e.Lines = append(e.Lines, Line{"NAT", Monthly{cloudNAT(least), cloudNAT(most)}})
	}
}

func cloudNAT(nodes int) catalog.USD {
	hourly := times(nodes, catalog.CloudNATPerNode)
	if nodes > catalog.CloudNATNodeCap {
		hourly = catalog.CloudNATFlat
	}
	return ((hourly + catalog.PublicAddress) * HoursPerMonth).Cents()
}

// SliceHour is the hourly price of one nvidia.com/gpu of a pool, a card or a slice, at the capacity
// that the pool tries first.
func SliceHour(site pool.Site, p pool.Pool) catalog.USD {
	if p.Slots() == 0 || len(p.Groups) == 0 {
		return catalog.Unknown()
	}
	return nodeHour(site, p, p.Groups[0]) / catalog.USD(p.Slots())
}

func nodeHour(site pool.Site, p pool.Pool, g pool.Group) catalog.USD {
	if g.Capacity == gpu.Block {
		return catalog.Unknown() // A block's price is set when it is bought.
	}
	return site.Platform.Hourly(site.Region, p.Machine, g.Capacity == gpu.Spot)
}
