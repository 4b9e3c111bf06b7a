package explain

import (
	"maps"
	"slices"
)

type rancherInputs struct {
	KubernetesVersion string `json:"kubernetesVersion"`
	RKEConfig         struct {
		MachinePools []rancherPool `json:"machinePools"`
	} `json:"rkeConfig"`
}

type rancherPool struct {
	Name          string            `json:"name"`
	Quantity      number            `json:"quantity"`
	EtcdRole      bool              `json:"etcdRole"`
	MachineLabels map[string]string `json:"machineLabels"`
	Taints        []taint           `json:"taints"`
	MachineConfig struct {
		Name string `json:"name"`
	} `json:"machineConfig"`
}

func (p rancherPool) subject() subject {
	return subject{kindPool, named(p.MachineLabels[poolLabel], p.Name)}
}

// rancherCluster also covers the pools, which Rancher keeps inside the cluster's resource.
func rancherCluster(_ *preview, r *resource) []Change {
	s := subject{kindCluster, r.name}
	if r.action != Update {
		return wholeCluster(s, r)
	}
	before, after := inputs[rancherInputs](r)
	var changes []Change
	if r.changes("kubernetesVersion") {
		changes = s.says(Disruption, "is upgraded%s, one node after another, so pods may restart.", fromTo(before.KubernetesVersion, after.KubernetesVersion))
	}
	if !r.changes("rkeConfig.machinePools") {
		return s.or(r, changes)
	}
	oldPools, newPools := before.RKEConfig.MachinePools, after.RKEConfig.MachinePools
	if len(oldPools) == 0 || len(newPools) == 0 {
		return append(changes, s.says(Disruption, "changes its pools in a way that the preview does not show; nodes may be recreated.")...)
	}
	for _, old := range oldPools {
		if i := slices.IndexFunc(newPools, func(p rancherPool) bool { return p.Name == old.Name }); i >= 0 {
			changes = append(changes, rancherPoolChanges(r, old, newPools[i])...)
		} else if old.EtcdRole {
			changes = append(changes, old.subject().says(Data, "is deleted, and its nodes hold the cluster's database (etcd).")...)
		} else {
			changes = append(changes, old.subject().says(Disruption, "loses all its nodes: it is deleted, and every pod on them stops.")...)
		}
	}
	for _, pool := range newPools {
		if !slices.ContainsFunc(oldPools, func(p rancherPool) bool { return p.Name == pool.Name }) {
			changes = append(changes, pool.subject().says(None, "is created.")...)
		}
	}
	return s.or(r, changes)
}

func rancherPoolChanges(r *resource, before, after rancherPool) []Change {
	c := poolChange{subject: after.subject(), r: r, before: group{size: before.Quantity}, after: group{size: after.Quantity}, nodes: "nodes"}
	changes := c.resized()
	if after.Quantity.n > before.Quantity.n {
		changes = append(changes, c.says(None, "grows from %s to %s nodes.", before.Quantity, after.Quantity)...)
	}
	switch {
	case before.MachineConfig != after.MachineConfig:
		changes = append(changes, c.recycled([]string{"machineConfig"}, true)...)
	case !maps.Equal(before.MachineLabels, after.MachineLabels) || !slices.Equal(before.Taints, after.Taints):
		changes = append(changes, c.says(Disruption, "gets new labels or taints; Rancher may recreate its nodes to apply them.")...)
	}
	return changes
}

// rancherMachines covers a pool's machine template. A new or replaced one shows in the cluster's pools instead.
func rancherMachines(_ *preview, r *resource) []Change {
	if r.action == Update && r.changes("amazonec2Config") {
		c := poolChange{subject: subject{kindPool, r.name}, r: r, nodes: "nodes"}
		return c.recycled(r.paths, true)
	}
	return r.subject().plainly(r)
}
