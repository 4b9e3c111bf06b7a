package cloud

import (
	"cmp"
	"math"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/gpukube/gpukube/tests/sandbox/internal/cluster"
	"github.com/gpukube/gpukube/tests/sandbox/internal/props"
)

type gkePoolInputs struct {
	NodeCount, InitialNodeCount int
	NodeLocations               []string
	Autoscaling                 *struct{ MinNodeCount, MaxNodeCount, TotalMinNodeCount, TotalMaxNodeCount int }
	NodeConfig                  struct {
		MachineType       string
		Spot              bool
		Labels            map[string]string
		Taints            []corev1.Taint
		GuestAccelerators []struct {
			Type  string
			Count int
		}
	}
}

func (c *Cloud) gkePools(r *Resource) ([]*pool, error) {
	var in gkePoolInputs
	if err := props.Decode(r.inputs, &in); err != nil {
		return nil, err
	}
	node := in.NodeConfig
	p := newPool(r.Name, c.data.Find("gke", cmp.Or(node.MachineType, "e2-medium")), node.Labels)
	p.Taints = kubernetesTaints(node.Taints)
	p.Labels["cloud.google.com/gke-nodepool"] = r.Name
	if node.Spot {
		p.Labels["cloud.google.com/gke-spot"] = "true"
	}
	if strings.HasPrefix(node.MachineType, "n1-") {
		p.GPU, p.GPUs = "", 0 // It has only the cards that the pool attaches.
	}
	for _, card := range node.GuestAccelerators {
		p.Labels["cloud.google.com/gke-accelerator"], p.GPUs = card.Type, card.Count
	}
	p.Driver = cluster.DriverManaged
	if node.Labels["gke-no-default-nvidia-gpu-device-plugin"] == "true" {
		p.Driver = cluster.DriverFromInstaller
	}

	zones := in.NodeLocations
	if len(zones) == 0 {
		zones = gkeZones(r.parent)
	}
	for _, zone := range zones {
		p.Zones = append(p.Zones, map[string]string{
			corev1.LabelTopologyZone: zone, "topology.gke.io/zone": zone, corev1.LabelTopologyRegion: zone[:max(0, strings.LastIndex(zone, "-"))],
		})
	}
	// Every count but the totals is for one zone.
	p.most = math.MaxInt
	if a := in.Autoscaling; a != nil {
		p.least, p.most = max(a.TotalMinNodeCount, a.MinNodeCount*len(zones)), max(a.TotalMaxNodeCount, a.MaxNodeCount*len(zones))
	}
	p.desired = min(max(cmp.Or(in.NodeCount, in.InitialNodeCount)*len(zones), p.least), p.most)
	return []*pool{p}, nil
}

// gkeZones returns the zones that a cluster's pools use unless they name their own.
func gkeZones(r *Resource) []string {
	location, zones := r.output("location"), props.Strings(r.inputs["nodeLocations"])
	switch {
	case strings.Count(location, "-") > 1:
		return append([]string{location}, zones...)
	case len(zones) > 0:
		return zones
	default:
		return []string{location + "-a", location + "-b", location + "-c"}
	}
}
