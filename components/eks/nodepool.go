package eks

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	awseks "github.com/pulumi/pulumi-aws/sdk/v6/go/aws/eks"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/component"
	"github.com/gpukube/gpukube/internal/pool"
)

// nodeBase is what all node groups share.
type nodeBase struct {
	network
	role pulumi.StringOutput
	// needs is what must be there before the first node, and stay until after the last.
	needs []pulumi.Resource
	// running yields the groupList of the cluster as it is now.
	running pulumi.Output
}

func (b *builder) nodeBase(vpc network) (nodeBase, error) {
	role, policies, err := b.role(b.name+"-nodes", "ec2.amazonaws.com", "AmazonEKSWorkerNodePolicy", "AmazonEC2ContainerRegistryPullOnly", "AmazonEKS_CNI_Policy")
	if err != nil {
		return nodeBase{}, err
	}
	addons, err := b.nodeAddons(policies)
	return nodeBase{vpc, role.Arn, slices.Concat(policies, addons, vpc.egress), b.runningGroups()}, err
}

// pool builds a pool's node groups. They are auto-named, so a replacement exists before the old one goes.
func (b *builder) pool(p pool.Pool, base nodeBase) (pulumi.Resource, error) {
	subnets := base.controlPlane
	if p.Name != pool.System {
		subnets = b.subnetsIn(base.network, p.Path()+".zones", p.Zones, nil, len(b.args.GPUPools[p.Name].Zones) > 0)
	}
	return component.Group(b.ctx, poolToken, b.name+"-"+p.Name, b.parent, func(parent pulumi.ResourceOption) error {
		fabric, err := b.fabric(p, parent)
		if err != nil {
			return err
		}
		for _, g := range p.Groups {
			template, err := b.launchTemplate(p, g, fabric, parent)
			if err != nil {
				return err
			}
			args := b.nodeGroup(p, g)
			args.NodeRoleArn, args.SubnetIds = base.role, subnets
			// "$Latest" would show as a change on every run.
			args.LaunchTemplate = &awseks.NodeGroupLaunchTemplateArgs{Id: template.ID(), Version: template.LatestVersion.ApplyT(strconv.Itoa).(pulumi.StringOutput)}
			size := &size{builder: b, path: p.Path(), group: g}
			args.ClusterName = size.watch(base.running)
			sized, err := size.options()
			if err != nil {
				return err
			}
			if _, err := awseks.NewNodeGroup(b.ctx, g.Name, args, parent, sized, component.After(base.needs...), component.Timeout(2*time.Hour)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (b *builder) nodeGroup(p pool.Pool, g pool.Group) *awseks.NodeGroupArgs {
	args := &awseks.NodeGroupArgs{
		// Node groups do not follow the control plane by themselves.
		Version:          b.cluster.Version,
		AmiType:          pulumi.String("AL2023_x86_64_STANDARD"),
		CapacityType:     pulumi.String("ON_DEMAND"),
		InstanceTypes:    pulumi.ToStringArray([]string{p.MachineType}),
		ScalingConfig:    &awseks.NodeGroupScalingConfigArgs{MinSize: pulumi.Int(g.Min), DesiredSize: pulumi.Int(g.Min), MaxSize: pulumi.Int(g.Max)},
		UpdateConfig:     &awseks.NodeGroupUpdateConfigArgs{MaxUnavailable: pulumi.Int(1)},
		NodeRepairConfig: &awseks.NodeGroupNodeRepairConfigArgs{Enabled: pulumi.Bool(true)},
		Labels:           pulumi.ToStringMap(p.Labels),
		Tags:             b.tags(autoscalerHints(p)),
	}
	switch g.Capacity {
	case gpu.Spot:
		args.CapacityType = pulumi.String("SPOT")
	case gpu.Block:
		// For a block, the machine stands in the launch template.
		args.CapacityType, args.InstanceTypes = pulumi.String("CAPACITY_BLOCK"), nil
	}
	if p.GPUsPerNode == 0 {
		return args
	}
	var taints awseks.NodeGroupTaintArray
	for _, t := range p.Taints {
		taints = append(taints, awseks.NodeGroupTaintArgs{Key: pulumi.String(t.Key), Value: pulumi.String(t.Value), Effect: pulumi.String(pool.CloudEffect(t.Effect))})
	}
	args.AmiType, args.Taints = pulumi.String("AL2023_x86_64_NVIDIA"), taints
	return args
}

// autoscalerHints tells the autoscaler what a new node will offer, which for an empty group it would
// guess from the machine type. It reads labels and taints from the group itself.
func autoscalerHints(p pool.Pool) map[string]string {
	const resources = "k8s.io/cluster-autoscaler/node-template/resources/"
	// The system takes some of the disk, and the kubelet evicts at 10% free.
	hints := map[string]string{resources + "ephemeral-storage": fmt.Sprintf("%dGi", p.DiskSizeGB*8/10)}
	if p.GPUsPerNode > 0 {
		hints[resources+gpu.Resource] = strconv.Itoa(p.Slots())
	}
	if p.EFAs() > 0 {
		hints[resources+pool.EFAResource], hints[resources+pool.HugePagesResource] = strconv.Itoa(p.EFAs()), fmt.Sprintf("%dMi", 2*pool.HugePages)
	}
	return hints
}
