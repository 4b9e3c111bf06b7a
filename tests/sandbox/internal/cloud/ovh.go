package cloud

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"github.com/gpukube/gpukube/tests/sandbox/internal/cluster"
	"github.com/gpukube/gpukube/tests/sandbox/internal/props"
)

type ovhPoolInputs struct {
	FlavorName         string
	MinNodes, MaxNodes int
	DesiredNodes       *int
	Template           struct {
		Metadata struct{ Labels map[string]string }
		Spec     struct{ Taints []corev1.Taint }
	}
}

func (c *Cloud) ovhPools(r *Resource) ([]*pool, error) {
	in := ovhPoolInputs{MaxNodes: 100}
	if err := props.Decode(r.inputs, &in); err != nil {
		return nil, err
	}
	p := newPool(r.Name, c.data.Find("ovh", in.FlavorName), in.Template.Metadata.Labels)
	p.least, p.desired, p.most = in.MinNodes, *cmp.Or(in.DesiredNodes, &in.MinNodes), in.MaxNodes
	p.Taints, p.Driver = in.Template.Spec.Taints, cluster.DriverFromOperator
	if p.GPUs > 0 {
		p.Labels["node.k8s.ovh/type"] = "gpu"
	}
	return []*pool{p}, nil
}
