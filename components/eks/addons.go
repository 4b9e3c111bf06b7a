package eks

import (
	awseks "github.com/pulumi/pulumi-aws/sdk/v6/go/aws/eks"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/internal/component"
)

// tolerateAllTaints lets a storage driver's agent run on every pool.
const tolerateAllTaints = `{"node":{"tolerateAllTaints":true}}`

func (b *builder) addon(name string, args awseks.AddonArgs, after ...pulumi.Resource) (pulumi.Resource, error) {
	args.ClusterName, args.AddonName, args.Tags = b.cluster.Name, pulumi.String(name), b.tags(nil)
	args.ResolveConflictsOnCreate, args.ResolveConflictsOnUpdate = pulumi.String("OVERWRITE"), pulumi.String("OVERWRITE")
	return awseks.NewAddon(b.ctx, b.name+"-"+name, &args, pulumi.Parent(b.parent), component.After(after...))
}

// versioned is for the add-ons whose version is tied to the cluster's. EKS never upgrades one by itself.
func (b *builder) versioned(name string) awseks.AddonArgs {
	return awseks.AddonArgs{AddonVersion: awseks.GetAddonVersionOutput(b.ctx, awseks.GetAddonVersionOutputArgs{
		AddonName: pulumi.String(name), KubernetesVersion: b.cluster.Version,
	}, pulumi.Parent(b.parent)).Version()}
}

// nodeAddons installs what a node needs in order to turn ready, and a pod to get its credentials. The
// CNI runs under the nodes' role, whose policies must outlast it for its interfaces to be released.
func (b *builder) nodeAddons(nodePolicies []pulumi.Resource) ([]pulumi.Resource, error) {
	cni, err := b.addon("vpc-cni", awseks.AddonArgs{}, nodePolicies...)
	if err != nil {
		return nil, err
	}
	proxy, err := b.addon("kube-proxy", b.versioned("kube-proxy"))
	if err != nil {
		return nil, err
	}
	agent, err := b.addon("eks-pod-identity-agent", awseks.AddonArgs{})
	return []pulumi.Resource{cni, proxy, agent}, err
}

// serviceAddons installs what runs on the system pool, and would stay degraded without its nodes.
func (b *builder) serviceAddons(system pulumi.Resource) ([]pulumi.Resource, error) {
	dns, err := b.addon("coredns", b.versioned("coredns"), system)
	if err != nil {
		return nil, err
	}
	all := []pulumi.Resource{system, dns}
	if b.args.Disks {
		role, policies, err := b.role(b.name+"-disks", podsService, "service-role/AmazonEBSCSIDriverPolicy")
		if err != nil {
			return nil, err
		}
		driver, err := b.addon("aws-ebs-csi-driver", awseks.AddonArgs{
			ConfigurationValues: pulumi.String(tolerateAllTaints),
			PodIdentityAssociations: awseks.AddonPodIdentityAssociationArray{
				awseks.AddonPodIdentityAssociationArgs{ServiceAccount: pulumi.String("ebs-csi-controller-sa"), RoleArn: role.Arn},
			},
		}, append(policies, system)...)
		if err != nil {
			return nil, err
		}
		all = append(all, driver)
	}
	if len(b.args.Buckets) > 0 {
		// The driver has no role: each volume is mounted with the identity of its pod.
		driver, err := b.addon("aws-mountpoint-s3-csi-driver", awseks.AddonArgs{ConfigurationValues: pulumi.String(tolerateAllTaints)}, system)
		if err != nil {
			return nil, err
		}
		all = append(all, driver)
	}
	return all, nil
}
