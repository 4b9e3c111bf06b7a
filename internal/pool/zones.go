package pool

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/problem"
)

var (
	// ZoneID matches an AWS zone ID, and captures the region's code and the zone's number.
	ZoneID     = regexp.MustCompile(`^([a-z]+[0-9]+)-az([1-7])$`)
	zoneLetter = regexp.MustCompile(`^[a-z]$`)
	zoneSuffix = regexp.MustCompile(`^-[a-z][a-z0-9]*$`)
)

// IsZoneName tells an AWS zone's name, whose meaning differs by account, from a zone ID.
func IsZoneName(zone string) bool { return !ZoneID.MatchString(zone) }

// InRegion reports whether a zone, by its spelling, lies in the site's region.
func (s Site) InRegion(zone string) bool {
	rest, prefixed := strings.CutPrefix(zone, s.Region)
	if s.Platform.Vendor == gpu.GKE {
		return prefixed && zoneSuffix.MatchString(rest)
	}
	if id := ZoneID.FindStringSubmatch(zone); id != nil {
		known := s.Platform.AllZones().In(s.Region)
		return len(known) == 0 || strings.HasPrefix(known[0], id[1]+"-")
	}
	return prefixed && zoneLetter.MatchString(rest)
}

// Tidy lower-cases and sorts zones and drops repeats, so that their order in a file changes nothing.
func Tidy(zones []string) []string {
	var tidy []string
	for _, zone := range zones {
		tidy = append(tidy, strings.ToLower(strings.TrimSpace(zone)))
	}
	slices.Sort(tidy)
	return slices.Compact(tidy)
}

func (r resolver) zones(outright bool) {
	r.Zones = Tidy(r.Zones)
	if len(r.Zones) > 0 && !r.can("zones", catalog.Zones) {
		r.Zones = nil
	}
	if r.site.Region == "" {
		return
	}
	selling := r.site.Platform.Selling(r.Machine)
	switch {
	case len(r.Zones) > 0:
		r.namedZones(selling, outright)
	case r.GPUsPerNode == 0:
	case !r.site.Platform.Can(catalog.Zones):
		r.region(selling, outright)
	case r.Reserved():
		r.errorf("zones", "is missing, and a reservation lies in one zone; name that zone")
	default:
		r.defaultZones(selling)
	}
}

// subject is what a zone sells: Google lists cards, and the others machines.
func (r resolver) subject() string {
	if r.site.Platform.Vendor == gpu.GKE {
		return string(r.GPUType)
	}
	return r.MachineType + " (" + string(r.GPUType) + ")"
}

// elsewhere words the fix for a region that lacks the machine.
func (r resolver) elsewhere(selling catalog.ZoneList) string {
	platform := r.site.Platform
	alike := platform.Machines(func(m catalog.Machine) bool {
		return m.GPU == r.GPUType && m.Offer == "" && slices.Contains(platform.Selling(m).Regions(), r.site.Region)
	})
	if len(alike) > 0 {
		return "set machineType to " + problem.Or(names(alike))
	}
	return "choose another GPU, or the region " + problem.Or(selling.Regions())
}

func (r resolver) region(selling catalog.ZoneList, outright bool) {
	switch region := r.site.Region; {
	case slices.Contains(selling.Regions(), region):
	case len(selling) == 0 || outright || !slices.Contains(r.site.Platform.AllZones().Regions(), region):
		r.warnf("machineType", "the catalog does not list %s in %s, so that is not checked", r.subject(), region)
	default:
		r.errorf("gpuType", "%s has no %s; %s", region, r.subject(), r.elsewhere(selling))
	}
}

func (r resolver) defaultZones(selling catalog.ZoneList) {
	site, sold := r.site, selling.DefaultsIn(r.site.Region)
	switch {
	case site.Zone != "":
		r.Zones = []string{site.Zone}
		if len(selling) > 0 {
			r.checkSold("gpuType", site.Zone, selling, false)
		}
		return
	case len(selling) == 0:
		r.errorf("zones", "is missing, and the catalog does not know where %s is sold; name the zones", r.subject())
	case len(sold) == 0 && len(selling.In(site.Region)) > 0:
		r.errorf("zones", "is missing, and %s is sold here only in zones that must be named; use %s", r.subject(), problem.Or(selling.In(site.Region)))
	case len(sold) == 0:
		r.errorf("gpuType", "%s has no %s (if it has now, name its zones); %s", site.Region, r.subject(), r.elsewhere(selling))
	case len(site.Subnets) > 0 && !slices.ContainsFunc(site.Subnets, IsZoneName):
		r.Zones = slices.DeleteFunc(slices.Clone(sold), func(zone string) bool { return !slices.Contains(site.Subnets, zone) })
		if len(r.Zones) == 0 {
			r.errorf("gpuType", "no zone of eks.subnets has %s; add a subnet in %s", r.subject(), problem.Or(sold))
		}
	case len(site.Subnets) > 0 && r.Interconnect:
		r.errorf("zones", "is missing, and interconnect needs one zone of eks.subnets; name it")
	default:
		// Where subnets go by name, those of these zones that have one are picked at deployment.
		r.Zones = sold
	}
	if r.Interconnect && len(r.Zones) > 1 {
		r.Zones = r.Zones[:1]
	}
}

func (r resolver) namedZones(selling catalog.ZoneList, outright bool) {
	site := r.site
	if len(r.Zones) > 1 && (r.Reserved() || r.Interconnect) {
		r.errorf("zones", "%s are %d zones, and a pool with a reservation or interconnect lies in one; keep one", problem.And(r.Zones), len(r.Zones))
	}
	for _, zone := range r.Zones {
		sameForm := !slices.ContainsFunc(site.Subnets, func(s string) bool { return IsZoneName(s) != IsZoneName(zone) })
		switch {
		case !site.InRegion(zone):
			r.errorf("zones", "%q is not a zone of %s; %s", zone, site.Region, problem.Suggest(zone, site.Platform.AllZones().In(site.Region)))
		case len(site.Subnets) > 0 && sameForm && !slices.Contains(site.Subnets, zone):
			r.errorf("zones", "eks.subnets has no subnet in %s; add one, or use %s", zone, problem.Or(site.Subnets))
		case site.Platform.Vendor == gpu.EKS && IsZoneName(zone):
			r.notef("zones", "%s is not checked, because zone names differ by account; a zone ID would be", zone)
		case len(selling) > 0:
			r.checkSold("zones", zone, selling, outright)
		}
	}
}

// checkSold refuses a zone that is known to lack the machine. A zone that the catalog has never heard
// of, or hardware that is named in full, may just be newer.
func (r resolver) checkSold(key, zone string, selling catalog.ZoneList, outright bool) {
	region := r.site.Region
	sold := selling.In(region)
	fix := "use " + problem.Or(sold)
	if len(sold) == 0 {
		fix = r.elsewhere(selling)
	}
	switch {
	case slices.Contains(sold, zone):
	case outright || !slices.Contains(r.site.Platform.AllZones().In(region), zone):
		r.warnf(key, "the catalog of %s does not list %s in %s, so that is not checked; if it is a slip, %s", catalog.Date, r.subject(), zone, fix)
	default:
		r.errorf(key, "%s has no %s; %s", zone, r.subject(), fix)
	}
}
