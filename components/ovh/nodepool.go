package ovh

import (
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/internals"

	"github.com/gpukube/gpukube/internal/component"
	"github.com/gpukube/gpukube/internal/pool"
	"github.com/gpukube/gpukube/internal/untyped"
)

// soundPool is a node pool whose URN resolves only where the pool did not end in ERROR, which the provider
// reports as a success. What depends on the pool then fails at once, and does not wait hours for its nodes.
type soundPool struct {
	*nodePoolState
	urn pulumi.URNOutput
}

func (p *soundPool) URN() pulumi.URNOutput { return p.urn }

// pool builds a pool. It is auto-named, so a replacement exists before the old one goes.
func (b *builder) pool(p pool.Pool, controlPlane *kubeState) (pulumi.Resource, error) {
	// A GPU node can take over an hour, which is longer than both the provider and the autoscaler allow by default.
	patience := b.plan.Platform.ColdNode
	inputs := nodePoolInputs{
		Project: b.args.ProjectID, Cluster: controlPlane.ID(), Flavor: p.MachineType, Autoscale: true,
		MinNodes: p.MinNodes, MaxNodes: p.MaxNodes, DesiredNodes: p.MinNodes, UnreadySeconds: int(patience.Seconds()),
	}
	inputs.Template.Metadata.Labels, inputs.Template.Spec.Taints = p.Labels, p.Taints
	var state nodePoolState
	if err := b.ctx.RegisterResource(nodePoolToken, p.Groups[0].Name, untyped.Map(inputs), &state,
		withPlugin(pulumi.Parent(b.parent), pulumi.IgnoreChanges([]string{"desiredNodes"}), component.Timeout(patience))...); err != nil {
		return nil, err
	}
	return &soundPool{&state, state.URN().ApplyT(func(urn pulumi.URN) (pulumi.URN, error) {
		// A plain apply on the status would leave the URN unknown in a preview.
		status, err := internals.UnsafeAwaitOutput(b.ctx.Context(), state.Status)
		if err == nil && status.Value == "ERROR" {
			err = fmt.Errorf("%s: OVHcloud reports the pool in ERROR, often for lack of quota for %s; mend that, then run pulumi up --refresh, or pulumi up --replace '%s'",
				p.Path(), p.MachineType, urn)
		}
		return urn, err
	}).(pulumi.URNOutput)}, nil
}
