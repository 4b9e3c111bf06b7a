package explain

import (
	"slices"
	"strings"
)

type versioned struct {
	Version string `json:"version"`
}

func eksCluster(_ *preview, r *resource) []Change {
	s := subject{kindCluster, r.name}
	if r.action != Update {
		return wholeCluster(s, r)
	}
	var changes []Change
	if before, after := inputs[versioned](r); r.changes("version") {
		changes = s.says(Caution, "upgrades its control plane%s. Pods keep running through that step.", fromTo(before.Version, after.Version))
	}
	if r.changes("vpcConfig.publicAccessCidrs", "vpcConfig.endpointPublicAccess", "vpcConfig.endpointPrivateAccess") {
		changes = append(changes, accessChanges(s)...)
	}
	return s.or(r, changes)
}

type eksPoolInputs struct {
	Labels        map[string]string `json:"labels"`
	Taints        []taint           `json:"taints"`
	CapacityType  string            `json:"capacityType"`
	ScalingConfig struct {
		MinSize     number `json:"minSize"`
		MaxSize     number `json:"maxSize"`
		DesiredSize number `json:"desiredSize"`
	} `json:"scalingConfig"`
}

func (in eksPoolInputs) group(r *resource) group {
	return group{
		labels: in.Labels, taints: in.Taints,
		min: in.ScalingConfig.MinSize, max: in.ScalingConfig.MaxSize, size: in.ScalingConfig.DesiredSize,
		reserved: strings.HasSuffix(r.name, "-rs") || in.CapacityType == "CAPACITY_BLOCK",
	}
}

func eksPool(p *preview, r *resource) []Change {
	before, after := inputs[eksPoolInputs](r)
	c := newPoolChange(r, before.group(r), after.group(r))
	if r.action != Update {
		return c.whole(p)
	}
	changes := c.recycled(r.changed("version", "releaseVersion", "launchTemplate.version"), true)
	if r.changes("scalingConfig") {
		var actual number
		if p.refreshed {
			actual = decode[eksPoolInputs](r.old.Outputs).ScalingConfig.DesiredSize
		}
		changes = append(changes, c.resized(actual)...)
		// The provider sends the size along with either bound, and takes it from a state that the autoscaler never updates.
		if !p.refreshed && c.after.size.known && c.after.size.n < min(c.before.max.n, c.after.max.n) {
			changes = append(changes, c.says(Disruption, "is also set to %s %s, whatever the autoscaler has added since the last refresh; "+
				"pods on any more than that stop. Preview and update with --refresh.", c.after.size, c.nodes)...)
		}
	}
	return c.or(r, slices.Concat(changes, c.relabelled()))
}
