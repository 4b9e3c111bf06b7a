package eks

import (
	"encoding/base64"
	"fmt"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/pool"
)

// reserveHugePages makes sure of the pages that pods with EFA ask for, whatever the image does. It runs
// before the kubelet starts, and EKS merges its own parts in.
const reserveHugePages = `MIME-Version: 1.0
Content-Type: multipart/mixed; boundary="gpukube"

--gpukube
Content-Type: text/x-shellscript; charset="us-ascii"

#!/bin/sh
echo vm.nr_hugepages=%d >/etc/sysctl.d/99-gpukube.conf
sysctl --load /etc/sysctl.d/99-gpukube.conf

--gpukube--
`

// launchTemplate holds what a node group cannot say itself. Any change of it recycles the group's nodes.
func (b *builder) launchTemplate(p pool.Pool, g pool.Group, fabric fabric, parent pulumi.ResourceOption) (*ec2.LaunchTemplate, error) {
	args := &ec2.LaunchTemplateArgs{
		// One hop keeps the nodes' role from ordinary pods.
		MetadataOptions: &ec2.LaunchTemplateMetadataOptionsArgs{
			HttpEndpoint: pulumi.String("enabled"), HttpTokens: pulumi.String("required"), HttpPutResponseHopLimit: pulumi.Int(1),
		},
		BlockDeviceMappings: ec2.LaunchTemplateBlockDeviceMappingArray{ec2.LaunchTemplateBlockDeviceMappingArgs{
			DeviceName: pulumi.String("/dev/xvda"),
			Ebs: &ec2.LaunchTemplateBlockDeviceMappingEbsArgs{
				VolumeType: pulumi.String(b.plan.Platform.DiskType), VolumeSize: pulumi.Int(p.DiskSizeGB),
				Encrypted: pulumi.String("true"), DeleteOnTermination: pulumi.String("true"),
			},
		}},
		// A node group's own tags never reach its machines.
		TagSpecifications: ec2.LaunchTemplateTagSpecificationArray{
			ec2.LaunchTemplateTagSpecificationArgs{ResourceType: pulumi.String("instance"), Tags: b.named(g.Name)},
			ec2.LaunchTemplateTagSpecificationArgs{ResourceType: pulumi.String("volume"), Tags: b.named(g.Name)},
		},
		Tags: b.tags(nil),
	}
	if p.Reserved() {
		args.CapacityReservationSpecification = &ec2.LaunchTemplateCapacityReservationSpecificationArgs{
			CapacityReservationTarget: &ec2.LaunchTemplateCapacityReservationSpecificationCapacityReservationTargetArgs{CapacityReservationId: pulumi.String(p.Reservation)},
		}
	}
	if g.Capacity == gpu.Block {
		args.InstanceType = pulumi.String(p.MachineType)
		args.InstanceMarketOptions = &ec2.LaunchTemplateInstanceMarketOptionsArgs{MarketType: pulumi.String("capacity-block")}
	}
	if p.EFAs() > 0 {
		args.NetworkInterfaces, args.Placement = fabric.interfaces, fabric.placement
		args.UserData = pulumi.String(base64.StdEncoding.EncodeToString(fmt.Appendf(nil, reserveHugePages, pool.HugePages)))
	}
	return ec2.NewLaunchTemplate(b.ctx, g.Name, args, parent)
}
