package gke

import (
	"cmp"
	"regexp"

	"github.com/pulumi/pulumi-gcp/sdk/v7/go/gcp/compute"
	"github.com/pulumi/pulumi-gcp/sdk/v7/go/gcp/container"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/internal/cluster"
	"github.com/gpukube/gpukube/internal/component"
)

// network is where the cluster lives.
type network struct {
	network, subnetwork pulumi.StringInput
	// pods and services name secondary ranges, or are nil for GKE to make them.
	pods, services pulumi.StringInput
	// egress is what a node needs before it can pull an image.
	egress []pulumi.Resource
}

func (b *builder) network(nodes identity) (vpc network, err error) {
	if a := b.args; a.Network != nil {
		vpc = network{network: a.Network, subnetwork: a.Subnetwork, pods: component.Optional(a.PodRange), services: component.Optional(a.ServiceRange)}
	} else if vpc, err = b.newNetwork(); err != nil {
		return vpc, err
	}
	if !b.args.Queues {
		return vpc, nil
	}
	// GKE lets the control plane reach private nodes on ports 443 and 10250 only.
	_, err = compute.NewFirewall(b.ctx, b.name+"-webhooks", &compute.FirewallArgs{
		Network:               vpc.network,
		Project:               vpc.network.ToStringOutput().ApplyT(projectOf).(pulumi.StringPtrOutput),
		SourceRanges:          pulumi.StringArray{b.masterRange()},
		TargetServiceAccounts: pulumi.StringArray{nodes.email},
		Allows:                compute.FirewallAllowArray{compute.FirewallAllowArgs{Protocol: pulumi.String("tcp"), Ports: pulumi.ToStringArray([]string{"8082", "9443"})}},
	}, pulumi.Parent(b.parent))
	return vpc, err
}

var projectInLink = regexp.MustCompile(`projects/([^/]+)/`)

// projectOf is the project in a network's link, which for a Shared VPC is not the provider's. A bare name has none.
func projectOf(network string) *string {
	if found := projectInLink.FindStringSubmatch(network); found != nil {
		return &found[1]
	}
	return nil
}

func (b *builder) newNetwork() (network, error) {
	parent, region, ranges := pulumi.Parent(b.parent), pulumi.String(b.plan.Region), b.plan.Network
	vpc := network{pods: pulumi.String("pods"), services: pulumi.String("services")}
	made, err := compute.NewNetwork(b.ctx, b.name, &compute.NetworkArgs{AutoCreateSubnetworks: pulumi.Bool(false)}, parent)
	if err != nil {
		return vpc, err
	}
	subnetwork, err := compute.NewSubnetwork(b.ctx, b.name, &compute.SubnetworkArgs{
		Network:               made.ID(),
		Region:                region,
		IpCidrRange:           pulumi.String(ranges.Part(4, 0).String()),
		PrivateIpGoogleAccess: pulumi.Bool(true),
		SecondaryIpRanges: compute.SubnetworkSecondaryIpRangeArray{
			compute.SubnetworkSecondaryIpRangeArgs{RangeName: vpc.pods, IpCidrRange: pulumi.String(ranges.GKEPods().String())},
			compute.SubnetworkSecondaryIpRangeArgs{RangeName: vpc.services, IpCidrRange: pulumi.String(ranges.Part(4, 1).String())},
		},
	}, parent)
	if err != nil {
		return vpc, err
	}
	router, err := compute.NewRouter(b.ctx, b.name, &compute.RouterArgs{Network: made.ID(), Region: region}, parent)
	if err != nil {
		return vpc, err
	}
	nat, err := compute.NewRouterNat(b.ctx, b.name, &compute.RouterNatArgs{
		Router:                        router.Name,
		Region:                        region,
		NatIpAllocateOption:           pulumi.String("AUTO_ONLY"),
		SourceSubnetworkIpRangesToNat: pulumi.String("ALL_SUBNETWORKS_ALL_IP_RANGES"),
		// The fixed default of 64 ports for each node drops connections while a model's files download.
		EnableDynamicPortAllocation:      pulumi.Bool(true),
		EnableEndpointIndependentMapping: pulumi.Bool(false),
	}, parent)
	vpc.network, vpc.subnetwork, vpc.egress = made.ID(), subnetwork.ID(), []pulumi.Resource{nat}
	return vpc, err
}

func (b *builder) masterRange() pulumi.String {
	return pulumi.String(cmp.Or(b.args.MasterCIDR, cluster.DefaultMasterCIDR))
}

// authorizedNetworks is always sent, because leaving it out keeps whatever limit was there before. An
// empty list leaves a private endpoint to the cluster's own subnetwork.
func (b *builder) authorizedNetworks() *container.ClusterMasterAuthorizedNetworksConfigArgs {
	allowed := b.args.AllowedCIDRs
	if len(allowed) == 0 && !b.args.PrivateEndpoint {
		allowed = []string{"0.0.0.0/0"}
	}
	var blocks container.ClusterMasterAuthorizedNetworksConfigCidrBlockArray
	for _, cidr := range allowed {
		blocks = append(blocks, container.ClusterMasterAuthorizedNetworksConfigCidrBlockArgs{CidrBlock: pulumi.String(cidr)})
	}
	return &container.ClusterMasterAuthorizedNetworksConfigArgs{CidrBlocks: blocks, GcpPublicCidrsAccessEnabled: pulumi.Bool(false)}
}
