package eks

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/component"
	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/pool"
)

// network is where the cluster lives.
type network struct {
	// subnets holds the nodes' subnets by zone: by its ID in a VPC of ours, and as the user wrote it in theirs.
	subnets pulumi.StringMap
	// controlPlane lists the subnets that EKS accepts for itself. The system pool uses them too.
	controlPlane pulumi.StringArrayInput
	// egress is what a node needs before it can pull an image.
	egress []pulumi.Resource
}

func (b *builder) network() (vpc network, err error) {
	zones := b.plan.Platform.AllZones().DefaultsIn(b.plan.Region)
	if len(b.args.Subnets) > 0 {
		vpc.subnets = pulumi.StringMap{}
		for zone, subnet := range b.args.Subnets {
			vpc.subnets[strings.ToLower(strings.TrimSpace(zone))] = subnet
		}
		zones = ordered.Keys(vpc.subnets)
	} else if vpc, err = b.newNetwork(); err != nil {
		return vpc, err
	}
	vpc.controlPlane = b.subnetsIn(vpc, "eks.subnets", zones, catalog.NoEKSControlPlane, false)
	return vpc, nil
}

// newNetwork gives each zone a private subnet for nodes and a small public one for NAT and load balancers.
// Their ranges follow from the number in the zone's ID, so no zone's depends on which others there are.
func (b *builder) newNetwork() (network, error) {
	parent, zones := pulumi.Parent(b.parent), b.plan.SubnetZones()
	out := network{subnets: pulumi.StringMap{}}
	vpc, err := ec2.NewVpc(b.ctx, b.name, &ec2.VpcArgs{
		CidrBlock: pulumi.String(b.plan.Network.String()), EnableDnsSupport: pulumi.Bool(true), EnableDnsHostnames: pulumi.Bool(true), Tags: b.named(b.name),
	}, parent)
	if err != nil {
		return out, err
	}
	gateway, err := ec2.NewInternetGateway(b.ctx, b.name, &ec2.InternetGatewayArgs{VpcId: vpc.ID(), Tags: b.named(b.name)}, parent)
	if err != nil {
		return out, err
	}
	public, toInternet, err := b.routeTable(b.name+"-public", vpc, ec2.RouteArgs{GatewayId: gateway.ID()})
	if err != nil {
		return out, err
	}
	// The shared gateway stays in the region's first zone, also where a pool names one that sorts before it.
	home := b.plan.Platform.AllZones().DefaultsIn(b.plan.Region)[0]
	nats, tables := map[string]*ec2.NatGateway{}, pulumi.StringArray{}
	for _, zone := range zones {
		name := b.name + "-public-" + zone
		subnet, routed, err := b.subnet(name, vpc, zone, b.plan.Network.Part(3, 7).Part(3, zoneIndex(zone)).String(), "kubernetes.io/role/elb", public)
		if err != nil {
			return out, err
		}
		if out.egress = append(out.egress, routed); zone == home || b.args.NATPerZone {
			if nats[zone], err = b.nat(b.name+"-"+zone, subnet, routed, toInternet); err != nil {
				return out, err
			}
		}
	}
	for _, zone := range zones {
		name, nat := b.name+"-private-"+zone, nats[home]
		if b.args.NATPerZone {
			nat = nats[zone]
		}
		table, toNAT, err := b.routeTable(name, vpc, ec2.RouteArgs{NatGatewayId: nat.ID()})
		if err != nil {
			return out, err
		}
		subnet, routed, err := b.subnet(name, vpc, zone, b.plan.Network.Part(3, zoneIndex(zone)).String(), "kubernetes.io/role/internal-elb", table)
		if err != nil {
			return out, err
		}
		out.subnets[zone], out.egress, tables = subnet.ID(), append(out.egress, toNAT, routed), append(tables, table.ID())
	}
	// This endpoint is free, and keeps image layers and datasets from being billed as NAT traffic.
	_, err = ec2.NewVpcEndpoint(b.ctx, b.name+"-s3", &ec2.VpcEndpointArgs{
		VpcId: vpc.ID(), ServiceName: pulumi.String(fmt.Sprintf("com.amazonaws.%s.s3", b.plan.Region)), RouteTableIds: tables, Tags: b.named(b.name + "-s3"),
	}, parent)
	return out, err
}

func zoneIndex(id string) int {
	number, _ := strconv.Atoi(pool.ZoneID.FindStringSubmatch(id)[2])
	return number - 1
}

func (b *builder) named(name string) pulumi.StringMap { return b.tags(map[string]string{"Name": name}) }

// routeTable makes a table whose default route goes to the given gateway.
func (b *builder) routeTable(name string, vpc *ec2.Vpc, to ec2.RouteArgs) (*ec2.RouteTable, pulumi.Resource, error) {
	table, err := ec2.NewRouteTable(b.ctx, name, &ec2.RouteTableArgs{VpcId: vpc.ID(), Tags: b.named(name)}, pulumi.Parent(b.parent))
	if err != nil {
		return nil, nil, err
	}
	to.RouteTableId, to.DestinationCidrBlock = table.ID(), pulumi.String("0.0.0.0/0")
	route, err := ec2.NewRoute(b.ctx, name, &to, pulumi.Parent(b.parent))
	return table, route, err
}

// subnet makes a subnet, tagged with the kind of load balancer that it takes, and its link to a route table.
func (b *builder) subnet(name string, vpc *ec2.Vpc, zone, cidr, role string, table *ec2.RouteTable) (*ec2.Subnet, pulumi.Resource, error) {
	subnet, err := ec2.NewSubnet(b.ctx, name, &ec2.SubnetArgs{
		VpcId: vpc.ID(), AvailabilityZoneId: pulumi.String(zone), CidrBlock: pulumi.String(cidr), Tags: b.tags(map[string]string{"Name": name, role: "1"}),
	}, pulumi.Parent(b.parent))
	if err != nil {
		return nil, nil, err
	}
	link, err := ec2.NewRouteTableAssociation(b.ctx, name, &ec2.RouteTableAssociationArgs{SubnetId: subnet.ID(), RouteTableId: table.ID()}, pulumi.Parent(b.parent))
	return subnet, link, err
}

func (b *builder) nat(name string, subnet *ec2.Subnet, after ...pulumi.Resource) (*ec2.NatGateway, error) {
	address, err := ec2.NewEip(b.ctx, name, &ec2.EipArgs{Domain: pulumi.String("vpc"), Tags: b.named(name)}, pulumi.Parent(b.parent))
	if err != nil {
		return nil, err
	}
	return ec2.NewNatGateway(b.ctx, name, &ec2.NatGatewayArgs{AllocationId: address.ID(), SubnetId: subnet.ID(), Tags: b.named(name)},
		pulumi.Parent(b.parent), component.After(after...))
}

// openPrivateEndpoint lets the allowed ranges, or else the VPC, reach an API server without a public address.
func (b *builder) openPrivateEndpoint() (pulumi.Resource, error) {
	ranges := pulumi.ToStringArray(slices.Clone(b.args.AllowedCIDRs))
	if len(ranges) == 0 && b.plan.Network.IsValid() {
		ranges = append(ranges, pulumi.String(b.plan.Network.String()))
	} else if len(ranges) == 0 {
		ranges = pulumi.ToStringArray([]string{"10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"})
	}
	return ec2.NewSecurityGroupRule(b.ctx, b.name+"-api", &ec2.SecurityGroupRuleArgs{
		SecurityGroupId: b.cluster.VpcConfig.ClusterSecurityGroupId().Elem(),
		Type:            pulumi.String("ingress"), Protocol: pulumi.String("tcp"), FromPort: pulumi.Int(443), ToPort: pulumi.Int(443), CidrBlocks: ranges,
		// A range that the old rule and the new one share would be refused as a duplicate.
	}, pulumi.Parent(b.parent), pulumi.DeleteBeforeReplace(true))
}
