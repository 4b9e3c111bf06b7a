package rancher

import (
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/internal/cluster"
	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/untyped"
)

// pools lists the control plane, the workers and the GPU pools, and makes the machine of each.
func (b *builder) pools(credential pulumi.StringInput) ([]machinePool, error) {
	servers := machinePool{Name: b.name + "-control", Credential: credential, Quantity: max(b.args.ControlPlaneNodes, 1), ControlPlane: true, Etcd: true, Drain: true}
	if err := b.machine(&servers, cluster.ControlPlaneMachine, b.plan.Platform.SystemDiskGB); err != nil {
		return nil, err
	}
	pools := []machinePool{servers}
	for _, p := range b.plan.All() {
		workers := machinePool{Name: p.Groups[0].Name, Credential: credential, Quantity: p.MinNodes, Worker: true, Drain: true, NodeLabels: p.Labels, Taints: p.Taints}
		if err := b.machine(&workers, p.MachineType, p.DiskSizeGB); err != nil {
			return nil, err
		}
		pools = append(pools, workers)
	}
	return pools, nil
}

func (b *builder) machine(p *machinePool, instanceType string, diskGB int) error {
	var tags []string
	for key, value := range ordered.All(b.args.Labels) {
		tags = append(tags, key, value)
	}
	var state machineState
	err := b.ctx.RegisterResource(machineToken, p.Name, untyped.Map(machineInputs{p.Name, ec2Config{
		Region: b.plan.Region, Zone: b.zone, VPC: b.args.VPCID, Subnet: b.args.SubnetID, AMI: b.args.AMI, SecurityGroups: b.args.SecurityGroups,
		InstanceType: instanceType, RootSizeGB: strconv.Itoa(diskGB), VolumeType: b.plan.Platform.DiskType, Encrypted: true, HTTPTokens: "required",
		Tags: strings.Join(tags, ","),
	}}), &state, withPlugin(pulumi.Parent(b.parent))...)
	p.Machine.Kind, p.Machine.Name = state.Kind, state.Name
	return err
}
