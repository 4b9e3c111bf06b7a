// Package pool turns a requested pool into its machine, zones and node groups, or into its faults.
package pool

import (
	"cmp"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/problem"
	"github.com/gpukube/gpukube/internal/syntax"
)

// System is the name of the pool without GPUs.
const System = "system"

// MaxPools is the most that one cluster may have.
const MaxPools = 500

const (
	// longestGroupName is what GKE's 39 characters leave once Pulumi has added its suffix.
	longestGroupName = 31
	mostNodes        = 1000
)

// Site is where pools are built.
type Site struct {
	Platform catalog.Platform
	// Prefix starts the name of every node group.
	Prefix string
	// Region is empty where the user's was refused, which skips the checks of zones.
	Region string
	// Zone is set for a zonal GKE cluster.
	Zone string
	// Subnets lists the zones in which the user's own VPC has a subnet.
	Subnets []string
	// CloudDriver leaves driver and device plugin to GKE.
	CloudDriver bool
}

// Pool is a request with every default filled in, every spelling settled, and the labels and taints
// that gpukube adds. Where the request was faulty, what could not be settled is zero.
type Pool struct {
	gpu.Pool
	Name    string
	Machine catalog.Machine
	Card    catalog.GPU
	Groups  []Group
}

// Layout is the pools of one cluster.
type Layout struct {
	Site
	System Pool
	// Pools is in the order of their names.
	Pools []Pool
}

// All lists the system pool, where there is one, and then the GPU pools.
func (l Layout) All() []Pool {
	if l.System.Name == "" {
		return l.Pools
	}
	return append([]Pool{l.System}, l.Pools...)
}

// Path is the pool's key in a stack file.
func (p Pool) Path() string {
	if p.Name == System {
		return "systemPool"
	}
	return "gpuPools." + p.Name
}

// Slots is the number of nvidia.com/gpu that each node offers.
func (p Pool) Slots() int { return p.GPUsPerNode * p.Card.Slices(p.Sharing) }

// Shared reports whether the pool's cards are sliced or partitioned.
func (p Pool) Shared() bool { return p.Sharing != gpu.Sharing{} }

// Resolve settles the pools of a cluster that gpukube builds.
func Resolve(l *problem.List, site Site, system gpu.SystemPool, pools map[string]gpu.Pool) Layout {
	layout := Layout{Site: site, System: resolveSystem(l, site, system)}
	if len(pools) == 0 {
		l.Errorf("gpuPools", "no pool is given; add one, such as main: {gpuType: L4, maxNodes: 2}")
	}
	if !withinLimit(l, pools) {
		return layout
	}
	for name, request := range ordered.All(pools) {
		r := resolver{l, site, "gpuPools." + name, &Pool{Pool: request, Name: name}}
		r.name()
		r.bounds()
		r.machine()
		r.capacity()
		r.zones(outright(request))
		r.disk()
		r.sharing()
		r.interconnect()
		r.labels()
		r.taints()
		r.Groups = groups(site, *r.Pool)
		layout.Pools = append(layout.Pools, *r.Pool)
	}
	return layout
}

func withinLimit(l *problem.List, pools map[string]gpu.Pool) bool {
	if len(pools) > MaxPools {
		l.Errorf("gpuPools", "%d pools are more than the limit of %d; spread them over several stacks", len(pools), MaxPools)
	}
	return len(pools) <= MaxPools
}

// resolver settles one pool, a step at a time.
type resolver struct {
	problems *problem.List
	site     Site
	path     string
	*Pool
}

func (r resolver) errorf(key, format string, args ...any) {
	r.problems.Errorf(r.path+"."+key, format, args...)
}

func (r resolver) warnf(key, format string, args ...any) {
	r.problems.Warnf(r.path+"."+key, format, args...)
}

func (r resolver) notef(key, format string, args ...any) {
	r.problems.Notef(r.path+"."+key, format, args...)
}

// can reports whether the platform has a feature, and refuses the key that asks for it where it has not.
func (r resolver) can(key string, feature catalog.Feature) bool {
	if !r.site.Platform.Can(feature) {
		r.errorf(key, "gpukube cannot set %s on %s; remove %s", feature, r.site.Platform.Title, key)
	}
	return r.site.Platform.Can(feature)
}

func (r resolver) name() {
	if r.Name == System {
		r.problems.Errorf(r.path, "the name system is taken by the pool without GPUs; choose another, or set systemPool")
	}
	syntax.Name(r.problems, r.path, r.Name, longestGroupName-len(r.site.Prefix+"-"+"-od"))
}

func (r resolver) bounds() {
	switch {
	case r.MinNodes < 0:
		r.errorf("minNodes", "%d is negative; use 0 or more", r.MinNodes)
	case r.MaxNodes == 0:
		r.errorf("maxNodes", "is missing or 0; set the most nodes that you would pay for, such as 2")
	case r.MaxNodes < 0 || r.MaxNodes > mostNodes:
		r.errorf("maxNodes", "%d is out of range; use 1 to %d", r.MaxNodes, mostNodes)
	case r.MinNodes > r.MaxNodes:
		r.errorf("minNodes", "%d is above maxNodes (%d); lower it or raise maxNodes", r.MinNodes, r.MaxNodes)
	case !r.site.Platform.Can(catalog.Autoscaling):
		fixed := max(r.MinNodes, 1)
		if r.MinNodes != r.MaxNodes {
			r.warnf("maxNodes", "pools on %s cannot autoscale, so this one always runs %s, not %d to %d; set minNodes and maxNodes to the size that you want",
				r.site.Platform.Title, problem.Count(fixed, "node"), r.MinNodes, r.MaxNodes)
		}
		r.MinNodes, r.MaxNodes = fixed, fixed
		return
	default:
		if r.site.Platform.Name == gpu.OVH && r.MinNodes == 0 {
			r.warnf("minNodes", "OVHcloud does not document that an empty GPU pool wakes; set minNodes to 1 if pods stay Pending")
		}
		return
	}
	r.MinNodes, r.MaxNodes = 0, 0
}

func (r resolver) disk() {
	const least, most = 50, 16000
	if r.DiskSizeGB != 0 && r.can("diskSizeGb", catalog.DiskSize) && (r.DiskSizeGB < least || r.DiskSizeGB > most) {
		r.errorf("diskSizeGb", "%d is out of range; use %d to %d, since the driver and one CUDA image need tens of GB", r.DiskSizeGB, least, most)
	}
	if r.site.Platform.Can(catalog.DiskSize) {
		r.DiskSizeGB = cmp.Or(r.DiskSizeGB, catalog.DefaultDiskGB)
	}
}
