package explain

import (
	"slices"
	"strings"
)

type gkeClusterInputs struct {
	MinMasterVersion string `json:"minMasterVersion"`
}

func gkeCluster(_ *preview, r *resource) []Change {
	s := subject{kindCluster, r.name}
	if r.action != Update {
		return wholeCluster(s, r)
	}
	before, after := inputs[gkeClusterInputs](r)
	var changes []Change
	if r.changes("minMasterVersion") {
		changes = s.says(Caution, "upgrades its control plane%s, for good. Pods keep running, a zonal cluster's API is away for some minutes, "+
			"and GKE later recreates nodes that are left behind.", fromTo(before.MinMasterVersion, after.MinMasterVersion))
	}
	if r.changes("masterAuthorizedNetworksConfig", "privateClusterConfig.enablePrivateEndpoint") {
		changes = append(changes, accessChanges(s)...)
	}
	return s.or(r, changes)
}

type gkePoolInputs struct {
	NodeLocations []string `json:"nodeLocations"`
	NodeCount     number   `json:"nodeCount"`
	Autoscaling   struct {
		TotalMinNodeCount number `json:"totalMinNodeCount"`
		TotalMaxNodeCount number `json:"totalMaxNodeCount"`
		MinNodeCount      number `json:"minNodeCount"`
		MaxNodeCount      number `json:"maxNodeCount"`
	} `json:"autoscaling"`
	UpgradeSettings struct {
		MaxSurge number `json:"maxSurge"`
	} `json:"upgradeSettings"`
	NodeConfig struct {
		Labels              map[string]string `json:"labels"`
		Taints              []taint           `json:"taints"`
		ReservationAffinity struct {
			ConsumeReservationType string `json:"consumeReservationType"`
		} `json:"reservationAffinity"`
	} `json:"nodeConfig"`
}

func (in gkePoolInputs) group(r *resource) group {
	g := group{
		labels: in.NodeConfig.Labels, taints: in.NodeConfig.Taints, size: in.NodeCount,
		min: in.Autoscaling.TotalMinNodeCount, max: in.Autoscaling.TotalMaxNodeCount,
		reserved: strings.HasSuffix(r.name, "-rs") || in.NodeConfig.ReservationAffinity.ConsumeReservationType == "SPECIFIC_RESERVATION",
	}
	if g.max == (number{}) {
		g.min, g.max = in.Autoscaling.MinNodeCount, in.Autoscaling.MaxNodeCount
	}
	return g
}

// gkeRecycling are the inputs that Pulumi updates in place and GKE applies by recreating each node. The second
// row is assumed to, which errs towards a warning.
var gkeRecycling = []string{
	"version", "nodeConfig.machineType", "nodeConfig.diskSizeGb", "nodeConfig.diskType", "nodeConfig.imageType",
	"nodeConfig.resourceLabels", "nodeConfig.workloadMetadataConfig", "nodeConfig.kubeletConfig", "nodeConfig.linuxNodeConfig",
}

func gkePool(p *preview, r *resource) []Change {
	before, after := inputs[gkePoolInputs](r)
	c := newPoolChange(r, before.group(r), after.group(r))
	if r.action != Update {
		return c.whole(p)
	}
	surge := after.UpgradeSettings.MaxSurge
	changes := c.recycled(r.changed(gkeRecycling...), !surge.known || surge.n > 0)
	if r.changes("nodeLocations") {
		// Left out, the zones are the cluster's, which only the outputs list.
		had := slices.Concat(before.NodeLocations, decode[gkePoolInputs](r.old.Outputs).NodeLocations)
		slices.Sort(had)
		left := slices.DeleteFunc(slices.Compact(had), func(zone string) bool { return slices.Contains(after.NodeLocations, zone) })
		if len(left) > 0 {
			changes = append(changes, c.says(Disruption, "leaves %s; its %s there are deleted, and their pods stop.", list(left), c.nodes)...)
		}
	}
	return c.or(r, slices.Concat(changes, c.resized(), c.relabelled()))
}
