package main

import (
	"github.com/pulumi/pulumi-gcp/sdk/v7/go/gcp/compute"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// newVPC makes a network with one subnetwork and Cloud NAT, in the provider's region.
func newVPC(ctx *pulumi.Context, provider pulumi.ResourceOption) (*compute.Subnetwork, *compute.RouterNat, error) {
	network, err := compute.NewNetwork(ctx, "research", &compute.NetworkArgs{AutoCreateSubnetworks: pulumi.Bool(false)}, provider)
	if err != nil {
		return nil, nil, err
	}
	subnetwork, err := compute.NewSubnetwork(ctx, "research", &compute.SubnetworkArgs{
		Network: network.ID(), IpCidrRange: pulumi.String("10.20.0.0/20"), PrivateIpGoogleAccess: pulumi.Bool(true),
	}, provider)
	if err != nil {
		return nil, nil, err
	}
	router, err := compute.NewRouter(ctx, "research", &compute.RouterArgs{Network: network.ID()}, provider)
	if err != nil {
		return nil, nil, err
	}
	nat, err := compute.NewRouterNat(ctx, "research", &compute.RouterNatArgs{
		Router:                        router.Name,
		NatIpAllocateOption:           pulumi.String("AUTO_ONLY"),
		SourceSubnetworkIpRangesToNat: pulumi.String("ALL_SUBNETWORKS_ALL_IP_RANGES"),
	}, provider)
	return subnetwork, nat, err
}
