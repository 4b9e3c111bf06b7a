// Package eks builds an Amazon EKS cluster with GPU pools and the Cluster Autoscaler.
//
// The account and the credentials are those of the aws provider that the component is given or inherits.
package eks

import (
	awseks "github.com/pulumi/pulumi-aws/sdk/v6/go/aws/eks"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/cluster"
	"github.com/gpukube/gpukube/internal/component"
	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/problem"
	"github.com/gpukube/gpukube/internal/recipe"
	"github.com/gpukube/gpukube/internal/team"
)

const (
	clusterToken = "gpukube:eks:Cluster"
	poolToken    = "gpukube:eks:Pool"
)

// ClusterArgs asks for a cluster. Region and GPUPools are required.
type ClusterArgs struct {
	// Region must be the provider's.
	Region string
	// Profile and AssumeRoleARN repeat the provider's, so that the kubeconfig signs in as the same principal.
	Profile, AssumeRoleARN string
	// GPUPools holds the pools by name.
	GPUPools   map[string]gpu.Pool
	SystemPool gpu.SystemPool
	// ClusterName is the name in the cloud. Left out, it is made from the stack's name and the component's.
	ClusterName string
	// KubernetesVersion is a minor such as "1.35". Left out, it is set at creation and then left alone.
	KubernetesVersion string
	// NetworkCIDR is the range of the VPC that is made where Subnets is left out.
	NetworkCIDR string
	// AllowedCIDRs lists who may reach the API server. Left out, anyone with credentials may.
	AllowedCIDRs    []string
	PrivateEndpoint bool
	// Labels become tags on every resource. A change recycles the nodes, whose launch template holds them.
	Labels map[string]string
	// DeletionProtection guards the control plane, and not the pools.
	DeletionProtection bool

	// Subnets maps zones, by name or ID, to private subnets of your own VPC.
	Subnets pulumi.StringMap
	// NATPerZone gives each zone of the new VPC its own NAT gateway.
	NATPerZone bool
	// AdminRoleARNs lists further admins. Do not list whoever creates the cluster, who is one already.
	AdminRoleARNs []string
	// PermissionsBoundary is a policy's ARN, set on every role.
	PermissionsBoundary string
	// ChartRepository is a mirror, https:// or oci://, of the autoscaler's and the EFA plugin's charts.
	ChartRepository string

	// Disks installs the EBS driver, which disk volumes need.
	Disks bool
	// Buckets says who may use which bucket, by any name.
	Buckets map[string]BucketAccess
	// Teams lets each team's members reach the cluster. What they may do in it is set by package queue.
	Teams map[string]gpu.Team
}

// BucketAccess lets pods use a bucket without keys.
type BucketAccess struct {
	// Bucket is the name of a bucket that exists.
	Bucket   pulumi.StringInput
	ReadOnly bool
	// ServiceAccounts lists the pods' accounts, each as namespace/name.
	ServiceAccounts []string
}

// Cluster is an EKS cluster with its network and its pools.
type Cluster struct {
	pulumi.ResourceState

	// Target describes the cluster to the operator, the workloads and the queues.
	Target gpu.Target
	// Provider deploys to the cluster, as soon as its system pool and DNS are there.
	Provider pulumi.ProviderResource
	// Pools holds each GPU pool by name, for a workload to depend on.
	Pools map[string]pulumi.Resource

	Name     pulumi.StringOutput
	Endpoint pulumi.StringOutput
	// Kubeconfig is secret, and needs the aws command.
	Kubeconfig pulumi.StringOutput
}

// builder holds what the parts of one cluster share.
type builder struct {
	ctx    *pulumi.Context
	name   string
	args   ClusterArgs
	plan   cluster.Cluster
	parent *Cluster

	// cluster is the control plane, once it is registered.
	cluster *awseks.Cluster
}

// NewCluster checks its args, and builds the cluster unless they have errors.
func NewCluster(ctx *pulumi.Context, name string, args *ClusterArgs, opts ...pulumi.ResourceOption) (*Cluster, error) {
	c := &Cluster{}
	b := &builder{ctx: ctx, name: name, args: component.Args(args), parent: c}
	if err := component.Register(ctx, clusterToken, name, c, b.check(), opts); err != nil {
		return nil, err
	}
	vpc, err := b.network()
	if err != nil {
		return nil, err
	}
	if err := b.controlPlane(vpc); err != nil {
		return nil, err
	}
	access, err := b.grantAccess()
	if err != nil {
		return nil, err
	}
	base, err := b.nodeBase(vpc)
	if err != nil {
		return nil, err
	}
	system, err := b.pool(b.plan.System, base)
	if err != nil {
		return nil, err
	}
	c.Target, c.Pools = b.plan.Target(), map[string]pulumi.Resource{}
	c.Target.Lacks = gpu.Lacks{Disks: !b.args.Disks, Buckets: len(b.args.Buckets) == 0}
	for _, p := range b.plan.Pools {
		if c.Pools[p.Name], err = b.pool(p, base); err != nil {
			return nil, err
		}
	}
	services, err := b.serviceAddons(system)
	if err != nil {
		return nil, err
	}
	if err := b.connect(append(access, services...)); err != nil {
		return nil, err
	}
	if err := b.autoscaler(); err != nil {
		return nil, err
	}
	if err := b.efaPlugin(); err != nil {
		return nil, err
	}
	component.Finish(ctx, c, pulumi.Map{"name": c.Name, "endpoint": c.Endpoint, "kubeconfig": c.Kubeconfig})
	return c, nil
}

func (b *builder) check() problem.List {
	var l problem.List
	a := b.args
	b.plan = cluster.EKS{
		Subnets: ordered.Keys(a.Subnets), NATPerZone: a.NATPerZone, AdminRoleARNs: a.AdminRoleARNs, PermissionsBoundary: a.PermissionsBoundary,
	}.Resolve(&l, cluster.Spec{
		Component: b.name, Location: a.Region, LocationKey: "region", Name: a.ClusterName, KubernetesVersion: a.KubernetesVersion,
		NetworkCIDR: a.NetworkCIDR, AllowedCIDRs: a.AllowedCIDRs, PrivateEndpoint: a.PrivateEndpoint, Labels: a.Labels,
		SystemPool: a.SystemPool, GPUPools: a.GPUPools,
	})
	recipe.CheckRepository(&l, a.ChartRepository)
	team.CheckMembers(&l, gpu.EKS, a.Teams)
	component.CheckBuckets(&l, a.Buckets)
	return l
}

func (b *builder) controlPlane(vpc network) error {
	a := b.args
	role, policies, err := b.role(b.name+"-cluster", "eks.amazonaws.com", "AmazonEKSClusterPolicy")
	if err != nil {
		return err
	}
	name, opts := component.ControlPlane{
		Name: a.ClusterName, VersionKey: "version", VersionNamed: b.plan.VersionNamed, Protect: a.DeletionProtection,
		// The two flags would replace the cluster, and EKS fixes the control plane's zones at creation.
		Ignored: []string{"bootstrapSelfManagedAddons", "accessConfig.bootstrapClusterCreatorAdminPermissions", "vpcConfig.subnetIds"},
	}.Options(b.ctx, b.name, b.parent)
	// The open range is sent outright, because leaving the list out keeps whatever limit was there before.
	public := []string{"0.0.0.0/0"}
	if len(a.AllowedCIDRs) > 0 && !a.PrivateEndpoint {
		public = a.AllowedCIDRs
	}
	b.cluster, err = awseks.NewCluster(b.ctx, b.name, &awseks.ClusterArgs{
		Name:    pulumi.String(name),
		Version: pulumi.String(b.plan.Version.Minor),
		RoleArn: role.Arn,
		VpcConfig: &awseks.ClusterVpcConfigArgs{
			SubnetIds:             vpc.controlPlane,
			EndpointPrivateAccess: pulumi.Bool(true),
			EndpointPublicAccess:  pulumi.Bool(!a.PrivateEndpoint),
			PublicAccessCidrs:     pulumi.ToStringArray(public),
		},
		AccessConfig:               &awseks.ClusterAccessConfigArgs{AuthenticationMode: pulumi.String("API"), BootstrapClusterCreatorAdminPermissions: pulumi.Bool(true)},
		BootstrapSelfManagedAddons: pulumi.Bool(false),
		Tags:                       b.tags(nil),
		// Without its policy, EKS could not remove the cluster's security group on destroy.
	}, append(opts, component.After(policies...))...)
	return err
}

// tags is the user's labels, and further tags on top.
func (b *builder) tags(more map[string]string) pulumi.StringMap {
	tags := pulumi.ToStringMap(b.args.Labels)
	for key, value := range more {
		tags[key] = pulumi.String(value)
	}
	return tags
}
