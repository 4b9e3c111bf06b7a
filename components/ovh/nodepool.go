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
	guard, err := b.ctx.RegisterResourceHook(p.Groups[0].Name+"-size", b.guardSize(p), &pulumi.ResourceHookOptions{OnDryRun: true})
	if err != nil {
		return nil, err
	}
	hooks := pulumi.ResourceHooks(&pulumi.ResourceHookBinding{BeforeUpdate: []*pulumi.ResourceHook{guard}})
	var state nodePoolState
	if err := b.ctx.RegisterResource(nodePoolToken, p.Groups[0].Name, untyped.Map(inputs), &state,
		withPlugin(pulumi.Parent(b.parent), pulumi.IgnoreChanges([]string{"desiredNodes"}), component.Timeout(patience), hooks)...); err != nil {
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

// guardSize runs before an update of a pool and its preview. The size is the autoscaler's, but the provider
// sends the one in the state along with any change.
func (b *builder) guardSize(p pool.Pool) pulumi.ResourceHookFunction {
	return func(args *pulumi.ResourceHookArgs) error {
		recorded := args.OldOutputs["desiredNodes"]
		if !recorded.IsNumber() {
			return nil
		}
		size := int(recorded.NumberValue())
		if size < p.MinNodes || size > p.MaxNodes {
			return fmt.Errorf("%s: OVHcloud refuses the bounds %d to %d for a pool of size %d; resize it to %d in the control panel, then run pulumi up --refresh",
				p.Path(), p.MinNodes, p.MaxNodes, size, min(max(size, p.MinNodes), p.MaxNodes))
		}
		return b.ctx.Log.Warn(fmt.Sprintf("%s: this edit also sets the pool's size to %d, as last read; unless you gave --refresh, that may stop nodes which the autoscaler has added since",
			p.Path(), size), &pulumi.LogArgs{Resource: b.parent})
	}
}
