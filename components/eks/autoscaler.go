package eks

import (
	"cmp"
	"fmt"
	"regexp"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/component"
	"github.com/gpukube/gpukube/internal/helm"
	"github.com/gpukube/gpukube/internal/pool"
	"github.com/gpukube/gpukube/internal/untyped"
)

const (
	systemNamespace   = "kube-system"
	autoscalerAccount = "cluster-autoscaler"
)

type autoscalerValues struct {
	CloudProvider string `json:"cloudProvider"`
	Region        string `json:"awsRegion"`
	Discovery     struct {
		Cluster pulumi.StringInput `json:"clusterName"`
	} `json:"autoDiscovery"`
	Image struct {
		Tag pulumi.StringInput `json:"tag"`
	} `json:"image"`
	RBAC struct {
		Account struct {
			Name string `json:"name"`
		} `json:"serviceAccount"`
	} `json:"rbac"`
	Flags      map[string]string   `json:"extraArgs"`
	Priorities map[string][]string `json:"expanderPriorities,omitzero"`
}

// autoscaler installs the Cluster Autoscaler, without which a group's bounds are only bounds.
func (b *builder) autoscaler() error {
	identity, err := b.podRole(b.name+"-autoscaler", systemNamespace, autoscalerAccount, b.autoscalerPolicy()...)
	if err != nil {
		return err
	}
	values := autoscalerValues{CloudProvider: "aws", Region: b.plan.Region, Flags: map[string]string{
		"expander":                "least-waste",
		"max-node-provision-time": minutes(pool.ProvisionMinutes),
		// Every pod of ours has an emptyDir, and a spare system node has pods of kube-system.
		"skip-nodes-with-local-storage": "false",
		"skip-nodes-with-system-pods":   "false",
	}}
	values.Discovery.Cluster, values.RBAC.Account.Name = b.cluster.Name, autoscalerAccount
	// The autoscaler supports only the cluster's own minor.
	values.Image.Tag = b.cluster.Version.ApplyT(func(minor string) string {
		version, _ := b.plan.Platform.Version(minor)
		return cmp.Or(version.Release, "v"+minor+".0")
	}).(pulumi.StringOutput)
	b.preferSpot(&values)
	_, err = helm.Install(b.ctx, b.name+"-autoscaler", helm.Release{
		Chart: catalog.Autoscaler, Mirror: b.args.ChartRepository, Namespace: systemNamespace, Values: untyped.Map(values), Provider: b.parent.Provider,
	}, pulumi.Parent(b.parent), component.After(identity))
	return err
}

func minutes(n int) string { return fmt.Sprintf("%dm", n) }

// preferSpot has the spot groups of spot-first pools tried first.
func (b *builder) preferSpot(values *autoscalerValues) {
	var spot []string
	for _, p := range b.plan.Pools {
		if p.Capacity == gpu.SpotFirst {
			// The patterns match Auto Scaling groups, whose names hold their node group's.
			spot = append(spot, ".*-"+regexp.QuoteMeta(p.Groups[0].Name)+"-[0-9a-f]{7}.*")
		}
	}
	if len(spot) == 0 {
		return
	}
	// A group that no pattern matches would never be chosen.
	values.Flags["expander"], values.Priorities = "priority,least-waste", map[string][]string{"50": spot, "10": {".*"}}
	// The first spot group must still be set aside when the last one times out, or on-demand never gets its turn.
	backoff := (len(spot) + 1) * pool.ProvisionMinutes
	values.Flags["initial-node-group-backoff-duration"], values.Flags["max-node-group-backoff-duration"] = minutes(backoff), minutes(2*backoff)
}

func (b *builder) autoscalerPolicy() []statement {
	read := allow([]string{
		"autoscaling:DescribeAutoScalingGroups", "autoscaling:DescribeAutoScalingInstances", "autoscaling:DescribeLaunchConfigurations",
		"autoscaling:DescribeScalingActivities", "autoscaling:DescribeTags",
		"ec2:DescribeImages", "ec2:DescribeInstanceTypes", "ec2:DescribeLaunchTemplateVersions", "ec2:GetInstanceTypesFromInstanceRequirements",
		// This one shows it the labels and taints of an empty group.
		"eks:DescribeNodegroup",
	}, pulumi.String("*"))
	write := allow([]string{"autoscaling:SetDesiredCapacity", "autoscaling:TerminateInstanceInAutoScalingGroup"}, pulumi.String("*"))
	write.Condition = pulumi.Map{"StringEquals": b.cluster.Name.ApplyT(func(name string) map[string]string {
		return map[string]string{"aws:ResourceTag/k8s.io/cluster-autoscaler/enabled": "true", "aws:ResourceTag/k8s.io/cluster-autoscaler/" + name: "owned"}
	})}
	return []statement{read, write}
}
