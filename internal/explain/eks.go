package explain

import (
	"regexp"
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
		changes = append(changes, eksResized(p, c)...)
	}
	return c.or(r, slices.Concat(changes, c.relabelled()))
}

// eksResized goes by the program's warnings. The program sends the size that the group has now, which a
// preview's old state does not hold, and warns where it must send less or could not look.
func eksResized(p *preview, c poolChange) []Change {
	name := regexp.QuoteMeta(c.r.name)
	warned := regexp.MustCompile(`: (?:` + name + ` runs ([0-9]+) nodes? now|the size of ` + name + ` is not checked)`)
	for _, warning := range p.warnings {
		switch match := warned.FindStringSubmatch(warning); {
		case match == nil:
		case match[1] != "":
			return c.shrinks(match[1])
		case !p.refreshed:
			return c.says(Disruption, "is also set to %s %s, since its present size could not be read; "+
				"pods on any more than that stop. Preview and update with --refresh.", c.after.size, c.nodes)
		}
	}
	if c.after.size.hidden || c.after.max.hidden {
		return c.resized()
	}
	return c.rebounded()
}
