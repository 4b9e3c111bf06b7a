package catalog

import (
	"slices"
	"sync"

	"github.com/gpukube/gpukube/components/gpu"
)

// Zone is a place that sells a machine. On EKS its name is the zone ID, which is the same in every
// account. OVHcloud has regions only, so the name is empty there.
type Zone struct {
	Region, Name string
	// Default says that the zone serves a pool that names none.
	Default bool
}

type offering struct {
	vendor gpu.Platform
	name   string
}

type zoneIndex struct {
	byOffering map[offering][]Zone
	byVendor   map[gpu.Platform][]Zone
}

var zones = sync.OnceValue(func() zoneIndex {
	index := zoneIndex{map[offering][]Zone{}, map[gpu.Platform][]Zone{}}
	seen := map[Zone]bool{}
	for _, r := range rows("zones.csv") {
		key, zone := offering{gpu.Platform(r[0]), r[1]}, Zone{Region: r[2], Name: r[3], Default: r[4] == "yes"}
		index.byOffering[key] = append(index.byOffering[key], zone)
		if !seen[zone] {
			seen[zone] = true
			index.byVendor[key.vendor] = append(index.byVendor[key.vendor], zone)
		}
	}
	return index
})

// ZoneList is a list of places.
type ZoneList []Zone

// Selling lists where a machine is sold. Google lists zones by card, the others by machine.
func (p Platform) Selling(m Machine) ZoneList {
	if p.Vendor == gpu.GKE {
		return zones().byOffering[offering{p.Vendor, string(m.GPU)}]
	}
	return zones().byOffering[offering{p.Vendor, m.Name}]
}

// AllZones lists every place that sells some GPU.
func (p Platform) AllZones() ZoneList { return zones().byVendor[p.Vendor] }

// Regions lists the regions in order.
func (l ZoneList) Regions() []string {
	return l.distinct(func(z Zone) string { return z.Region }, func(Zone) bool { return true })
}

// In lists one region's zones in order.
func (l ZoneList) In(region string) []string {
	return l.distinct(func(z Zone) string { return z.Name }, func(z Zone) bool { return z.Region == region })
}

// DefaultsIn lists those of a region's zones that serve without being named.
func (l ZoneList) DefaultsIn(region string) []string {
	return l.distinct(func(z Zone) string { return z.Name }, func(z Zone) bool { return z.Region == region && z.Default })
}

func (l ZoneList) distinct(field func(Zone) string, keep func(Zone) bool) []string {
	var names []string
	for _, z := range l {
		if name := field(z); name != "" && keep(z) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// NoEKSControlPlane lists the zones in which EKS refuses a cluster's own subnets.
var NoEKSControlPlane = []string{"use1-az3", "usw1-az2", "cac1-az3"}

// OVHStandardRegions lists the regions in which OVHcloud has no free plan.
var OVHStandardRegions = []string{"EU-WEST-PAR", "EU-SOUTH-MIL", "EU-WEST-RBX", "AP-SOUTH-MUM"}
