package cloud

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/gpukube/gpukube/tests/sandbox/internal/cluster"
	"github.com/gpukube/gpukube/tests/sandbox/internal/props"
)

type rancherPoolInputs struct {
	Name                                   string
	Quantity                               *int
	EtcdRole, ControlPlaneRole, WorkerRole bool
	MachineConfig                          struct{ Name string }
	MachineLabels                          map[string]string
	Taints                                 []corev1.Taint
}

func (c *Cloud) rancherPools(r *Resource) ([]*pool, error) {
	var inputs []rancherPoolInputs
	if err := props.Decode(props.Get[[]any](r.inputs, "rkeConfig.machinePools"), &inputs); err != nil {
		return nil, err
	}
	var pools []*pool
	for _, in := range inputs {
		config := c.find(rancherMachine, "fleet-default/"+in.MachineConfig.Name)
		if config == nil {
			return nil, fmt.Errorf("the machine config %s of pool %s was not found", in.MachineConfig.Name, in.Name)
		}
		p := newPool(in.Name, c.data.Find("eks", config.output("amazonec2Config.instanceType")), in.MachineLabels)
		// Rancher's pools have a fixed size, so an empty one is never woken.
		p.desired, p.scaled = *cmp.Or(in.Quantity, new(1)), true
		p.least, p.most, p.Driver = p.desired, p.desired, cluster.DriverFromOperator
		for _, taint := range in.Taints {
			taint.Effect = cmp.Or(taint.Effect, corev1.TaintEffectNoSchedule)
			p.Taints = append(p.Taints, taint)
		}
		role := func(has bool, name string, effect corev1.TaintEffect) {
			if has {
				p.Labels["node-role.kubernetes.io/"+name] = "true"
			}
			if has && !in.WorkerRole {
				p.Taints = append(p.Taints, corev1.Taint{Key: "node-role.kubernetes.io/" + name, Effect: effect})
			}
		}
		role(in.ControlPlaneRole, "control-plane", corev1.TaintEffectNoSchedule)
		role(in.EtcdRole, "etcd", corev1.TaintEffectNoExecute)
		role(in.WorkerRole, "worker", "")
		pools = append(pools, p)
	}
	return pools, nil
}
