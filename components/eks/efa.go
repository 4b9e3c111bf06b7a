package eks

import (
	"slices"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/helm"
	"github.com/gpukube/gpukube/internal/pool"
	"github.com/gpukube/gpukube/internal/untyped"
)

// fabric is how a pool's nodes are joined by EFA. It is zero for a pool without.
type fabric struct {
	interfaces ec2.LaunchTemplateNetworkInterfaceArray
	placement  ec2.LaunchTemplatePlacementPtrInput
}

func (b *builder) fabric(p pool.Pool, parent pulumi.ResourceOption) (fabric, error) {
	var f fabric
	if p.EFAs() == 0 {
		return f, nil
	}
	name := b.name + "-" + p.Name + "-efa"
	// EFA's traffic is not IP, so only rules that name the group itself let it through, both in and out.
	group, err := ec2.NewSecurityGroup(b.ctx, name, &ec2.SecurityGroupArgs{
		VpcId:   b.cluster.VpcConfig.VpcId(),
		Ingress: ec2.SecurityGroupIngressArray{ec2.SecurityGroupIngressArgs{Self: pulumi.Bool(true), Protocol: pulumi.String("-1"), FromPort: pulumi.Int(0), ToPort: pulumi.Int(0)}},
		Egress:  ec2.SecurityGroupEgressArray{ec2.SecurityGroupEgressArgs{Self: pulumi.Bool(true), Protocol: pulumi.String("-1"), FromPort: pulumi.Int(0), ToPort: pulumi.Int(0)}},
		Tags:    b.named(name),
	}, parent)
	if err != nil {
		return f, err
	}
	// Any group in a launch template stops EKS from adding the cluster's own.
	groups := pulumi.StringArray{b.cluster.VpcConfig.ClusterSecurityGroupId().Elem(), group.ID()}
	for card := range p.Machine.FirstEFACard() + p.EFAs() {
		// Only the first card takes an address: thirty-two on each node would use the subnet up.
		kind, device := "efa-only", 1
		if card == 0 && p.Machine.FirstEFACard() == 0 {
			kind, device = "efa", 0
		} else if card == 0 {
			kind, device = "interface", 0
		}
		f.interfaces = append(f.interfaces, ec2.LaunchTemplateNetworkInterfaceArgs{
			NetworkCardIndex: pulumi.Int(card), DeviceIndex: pulumi.Int(device), InterfaceType: pulumi.String(kind),
			SecurityGroups: groups, DeleteOnTermination: pulumi.String("true"),
		})
	}
	if p.Reserved() {
		// Reserved machines lie where they lie, and those outside a placement group of ours would not start.
		return f, nil
	}
	placement, err := ec2.NewPlacementGroup(b.ctx, name, &ec2.PlacementGroupArgs{Strategy: pulumi.String("cluster"), Tags: b.tags(nil)}, parent)
	if err != nil {
		return f, err
	}
	f.placement = &ec2.LaunchTemplatePlacementArgs{GroupName: placement.Name}
	return f, nil
}

type efaValues struct {
	Tolerations []pool.Toleration `json:"tolerations"`
	// Nodes replaces the chart's list of machine types, which also matches our pools without EFA, where the plugin fails.
	Nodes struct {
		Keys   []string `json:"keys"`
		Values []string `json:"values"`
	} `json:"supportedInstanceLabels"`
}

// efaPlugin offers the interfaces to pods.
func (b *builder) efaPlugin() error {
	var values efaValues
	var pools []gpu.Nodes
	for _, p := range slices.DeleteFunc(slices.Clone(b.plan.Pools), func(p pool.Pool) bool { return p.EFAs() == 0 }) {
		values.Nodes.Values, pools = append(values.Nodes.Values, p.Name), append(pools, b.parent.Target.Pools[p.Name])
	}
	if len(pools) == 0 {
		return nil
	}
	values.Nodes.Keys, values.Tolerations = []string{gpu.PoolLabel}, pool.Tolerations(pools...)
	_, err := helm.Install(b.ctx, b.name+"-efa", helm.Release{
		Chart: catalog.EFAPlugin, Mirror: b.args.ChartRepository, Namespace: systemNamespace, Values: untyped.Map(values), Provider: b.parent.Provider,
	}, pulumi.Parent(b.parent))
	return err
}
