package cloud

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/gpukube/gpukube/tests/sandbox/internal/cluster"
	"github.com/gpukube/gpukube/tests/sandbox/internal/machines"
	"github.com/gpukube/gpukube/tests/sandbox/internal/props"
)

// pool is a node group and the size that the cloud holds for it.
type pool struct {
	cluster.Group
	desired, least, most int
	// scaled is true once Scale has set the size. Until then an empty pool has one node, as if woken.
	scaled bool
}

func newPool(name string, m machines.Machine, labels map[string]string) *pool {
	all := map[string]string{corev1.LabelInstanceTypeStable: m.Name, corev1.LabelInstanceType: m.Name}
	if slices.Contains([]string{"T4G", "GB200", "GB300"}, m.GPU) {
		all[corev1.LabelArchStable] = "arm64"
	}
	maps.Copy(all, labels)
	return &pool{Group: cluster.Group{Name: name, Labels: all, CPUs: m.CPUs, MemoryGiB: m.MemoryGiB, GPU: m.GPU, GPUs: m.GPUs}}
}

// matches reports whether a user means this pool: by its gpukube name, or by a part of its name in the cloud.
func (p *pool) matches(text string) bool {
	return p.Labels["gpukube/pool"] == text || strings.Contains(p.Name, text)
}

var cloudEffects = map[corev1.TaintEffect]corev1.TaintEffect{
	"NO_SCHEDULE": corev1.TaintEffectNoSchedule, "PREFER_NO_SCHEDULE": corev1.TaintEffectPreferNoSchedule, "NO_EXECUTE": corev1.TaintEffectNoExecute,
}

// kubernetesTaints respells the effects of GKE and EKS.
func kubernetesTaints(taints []corev1.Taint) []corev1.Taint {
	for i := range taints {
		taints[i].Effect = cmp.Or(cloudEffects[taints[i].Effect], taints[i].Effect)
	}
	return taints
}

// poolKinds says how to read the pools of a resource, and which input resizes them when it changes.
var poolKinds = map[string]struct {
	read    func(*Cloud, *Resource) ([]*pool, error)
	resizer string
}{
	gkePool:        {(*Cloud).gkePools, "nodeCount"},
	eksGroup:       {(*Cloud).eksPools, "scalingConfig"},
	ovhPool:        {(*Cloud).ovhPools, "desiredNodes"},
	rancherCluster: {(*Cloud).rancherPools, "rkeConfig"},
}

// planPools works out a resource's pools, without touching a node. old is nil in a create.
func (c *Cloud) planPools(r, old *Resource, oldInputs props.Map) error {
	kind, ok := poolKinds[r.Type]
	if !ok {
		return nil
	}
	var err error
	if r.pools, err = kind.read(c, r); err != nil {
		return err
	}
	size := r.inputs[kind.resizer]
	resized := old == nil || size != nil && !reflect.DeepEqual(oldInputs[kind.resizer], size)
	for i, p := range r.pools {
		if !resized {
			p.desired, p.scaled = min(max(old.pools[i].desired, p.least), p.most), old.pools[i].scaled
		} else if p.desired < p.least || p.desired > p.most {
			return fmt.Errorf("the desired size %d is outside the minimum %d and the maximum %d", p.desired, p.least, p.most)
		}
		if err := p.Validate(); err != nil {
			return err
		}
		if old == nil && c.spendFault(PoolQuota, p) {
			return fmt.Errorf("quota exceeded: the account cannot start the nodes of %s", p.Name)
		}
		if old == nil && r.Type == ovhPool && c.spendFault(PoolError, p) || old != nil && old.output("status") == "ERROR" {
			r.outputs["status"] = "ERROR"
		}
	}
	r.reportSize(nil, r.outputs)
	return nil
}

// publish tells a resource's cluster what it now holds.
func (c *Cloud) publish(r *Resource) {
	plane := r.controlPlane()
	switch {
	case r.Type == gkeCluster:
		plane.SetDiskDriver(gkeDriver, true)
	case r.Type == eksAddon && r.Name == ebsAddon:
		plane.SetDiskDriver(ebsDriver, true)
	case poolKinds[r.Type].read != nil && r.output("status") != "ERROR":
		var groups []cluster.Group
		for _, p := range r.pools {
			g := p.Group
			if g.Nodes = p.desired; !p.scaled {
				g.Nodes = max(1, p.desired)
			}
			for _, f := range c.faults {
				if f.kind == Shortage && p.matches(f.match) {
					g.Nodes = min(g.Nodes, f.nodes)
				}
			}
			groups = append(groups, g)
		}
		plane.SetGroups(r.ID, groups...)
	}
}

// reportSize writes a pool's present size into its outputs, and into its inputs where they state one.
func (r *Resource) reportSize(inputs, outputs props.Map) {
	if r.parent == nil || len(r.pools) == 0 {
		return
	}
	size, key := r.pools[0].desired, "desiredNodes"
	switch r.Type {
	case eksGroup:
		key, inputs, outputs = "desiredSize", props.Get[props.Map](inputs, "scalingConfig"), props.Get[props.Map](outputs, "scalingConfig")
	case gkePool:
		key, size = "nodeCount", size/len(r.pools[0].Zones)
	}
	if outputs != nil {
		outputs[key] = float64(size)
	}
	if inputs[key] != nil {
		inputs[key] = float64(size)
	}
}

// Scale sets the size of one pool, as an autoscaler would, and waits for its nodes.
func (c *Cloud) Scale(match string, nodes int) error {
	c.mu.Lock()
	plane, err := c.scale(match, nodes)
	c.mu.Unlock()
	if err != nil {
		return err
	}
	return plane.AwaitNodes()
}

func (c *Cloud) scale(match string, nodes int) (*cluster.Cluster, error) {
	var (
		owner      *Resource
		found      *pool
		all, named []string
	)
	for _, r := range c.resources {
		for _, p := range r.pools {
			if all = append(all, p.Name); p.matches(match) {
				owner, found, named = r, p, append(named, p.Name)
			}
		}
	}
	if len(named) != 1 {
		return nil, fmt.Errorf("%q must match one node group, and matches %d of: %s", match, len(named), strings.Join(all, ", "))
	}
	if nodes < found.least || nodes > found.most {
		return nil, fmt.Errorf("%s scales from %d to %d nodes, not to %d", found.Name, found.least, found.most, nodes)
	}
	found.desired, found.scaled = nodes, true
	c.publish(owner)
	return owner.controlPlane(), nil
}
