package cluster

import (
	"cmp"
	"net/netip"
	"regexp"
	"strings"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/pool"
	"github.com/gpukube/gpukube/internal/problem"
	"github.com/gpukube/gpukube/internal/syntax"
)

// DefaultMasterCIDR is the range of a GKE control plane whose stack names none.
const DefaultMasterCIDR = "172.16.0.0/28"

// GKE is what is asked of GKE alone. Of values that another resource may produce, it says whether they are given.
type GKE struct {
	Network, Subnetwork    bool
	PodRange, ServiceRange string
	MasterCIDR             string
	CloudDriver            bool
}

var (
	gcpRegion = regexp.MustCompile(`^[a-z]+-[a-z]+[0-9]+$`)
	gcpZone   = regexp.MustCompile(`^([a-z]+-[a-z]+[0-9]+)-[a-z][a-z0-9]*$`)
)

// Resolve checks a GKE cluster.
func (g GKE) Resolve(l *problem.List, spec Spec) Cluster {
	site := pool.Site{Platform: catalog.PlatformOf(gpu.GKE), CloudDriver: g.CloudDriver}
	location := strings.ToLower(strings.TrimSpace(spec.Location))
	if zone := gcpZone.FindStringSubmatch(location); zone != nil {
		site.Zone, location = location, zone[1]
	}
	if location == "" {
		l.Errorf(spec.LocationKey, "is missing; set a zone such as us-central1-a, or a region for a regional cluster")
	} else {
		site.Region = region(l, spec.LocationKey, location, gcpRegion, site.Platform)
	}
	c := resolve(l, spec, site)
	c.Network = network(l, spec, 12, "gke.network", g.Network || g.Subnetwork)
	g.checkNetwork(l, c.Network)
	if c.Network.IsValid() {
		checkPodRange(l, c)
	}
	return c
}

// GKEPods is the half of the network that pods take their addresses from.
func (n Network) GKEPods() Network { return n.Part(1, 1) }

func checkPodRange(l *problem.List, c Cluster) {
	// GKE gives each node a /24.
	room, peak := 1<<(24-c.Network.GKEPods().Bits()), 0
	for _, p := range c.All() {
		peak += p.Peak()
	}
	if peak > room {
		l.Warnf("networkCidr", "%s has pod addresses for %d nodes, and the pools may grow to %d; choose a wider range, up to /12, before the cluster is made", c.Network, room, peak)
	}
}

func (g GKE) checkNetwork(l *problem.List, made Network) {
	if g.Network && !g.Subnetwork {
		l.Errorf("gke.subnetwork", "is missing, and gke.network needs it; name the subnetwork for the nodes")
	}
	if g.Subnetwork && !g.Network {
		l.Errorf("gke.network", "is missing, and gke.subnetwork needs it; name the network that it belongs to")
	}
	for _, r := range [][2]string{{"gke.podRange", g.PodRange}, {"gke.serviceRange", g.ServiceRange}} {
		_, notCIDR := netip.ParsePrefix(r[1])
		switch key, name := r[0], r[1]; {
		case name == "":
		case notCIDR == nil:
			l.Errorf(key, "%s is a range; give the name of a secondary range of gke.subnetwork, or leave it out for GKE to choose", name)
		case made.IsValid():
			l.Errorf(key, "%q names a range of your own subnetwork; also set gke.network and gke.subnetwork, or remove it", name)
		default:
			syntax.Name(l, key, name, 63)
		}
	}
	if (g.PodRange == "") != (g.ServiceRange == "") {
		l.Errorf("gke.podRange", "podRange and serviceRange go together; give both, or neither for GKE to choose")
	}
	if g.Network && g.Subnetwork {
		l.Notef("gke.network", "nodes have no public address, so your network needs Cloud NAT for them to pull NVIDIA's images")
	}
	switch master, ok := syntax.CIDR(l, "gke.masterCidr", cmp.Or(g.MasterCIDR, DefaultMasterCIDR)); {
	case !ok:
	case master.Bits() != 28 || !master.Addr().IsPrivate():
		l.Errorf("gke.masterCidr", "%s is not a private /28; use one such as %s", master, DefaultMasterCIDR)
	case made.Overlaps(master):
		l.Errorf("gke.masterCidr", "%s overlaps networkCidr (%s); choose a /28 outside it", master, made)
	}
}
