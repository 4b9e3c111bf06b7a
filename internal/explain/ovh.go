package explain

import "slices"

func ovhCluster(_ *preview, r *resource) []Change {
	s := subject{kindCluster, r.name}
	if r.action != Update {
		return wholeCluster(s, r)
	}
	if before, after := inputs[versioned](r); r.changes("version") {
		return s.says(Disruption, "is upgraded%s, nodes included, so every pod restarts.", fromTo(before.Version, after.Version))
	}
	return s.plainly(r)
}

type ovhPoolInputs struct {
	MinNodes     number `json:"minNodes"`
	MaxNodes     number `json:"maxNodes"`
	DesiredNodes number `json:"desiredNodes"`
	Template     struct {
		Metadata struct {
			Labels map[string]string `json:"labels"`
		} `json:"metadata"`
		Spec struct {
			Taints []taint `json:"taints"`
		} `json:"spec"`
	} `json:"template"`
}

func (in ovhPoolInputs) group() group {
	return group{labels: in.Template.Metadata.Labels, taints: in.Template.Spec.Taints, min: in.MinNodes, max: in.MaxNodes, size: in.DesiredNodes}
}

func ovhPool(p *preview, r *resource) []Change {
	before, after := inputs[ovhPoolInputs](r)
	c := newPoolChange(r, before.group(), after.group())
	if r.action != Update {
		return c.whole(p)
	}
	return c.or(r, slices.Concat(c.resized(), c.relabelled()))
}
