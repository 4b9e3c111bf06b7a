// Package gke builds a Google Kubernetes Engine cluster with GPU pools.
//
// The project and the credentials are those of the gcp provider that the component is given or inherits.
package gke

import (
	"cmp"

	"github.com/pulumi/pulumi-gcp/sdk/v7/go/gcp/container"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/cluster"
	"github.com/gpukube/gpukube/internal/component"
	"github.com/gpukube/gpukube/internal/problem"
	"github.com/gpukube/gpukube/internal/team"
)

const (
	clusterToken = "gpukube:gke:Cluster"
	poolToken    = "gpukube:gke:Pool"
)

// ClusterArgs asks for a cluster. Location and GPUPools are required.
type ClusterArgs struct {
	// Location is a zone, for a zonal cluster, or a region.
	Location string
	// GPUPools holds the pools by name.
	GPUPools   map[string]gpu.Pool
	SystemPool gpu.SystemPool
	// ClusterName is the name in the cloud. Left out, it is made from the stack's name and the component's.
	ClusterName string
	// KubernetesVersion is a minor such as "1.35". Left out, it is set at creation and then left to GKE.
	KubernetesVersion string
	// NetworkCIDR is the range of the VPC that is made where Network is left out.
	NetworkCIDR string
	// AllowedCIDRs lists who may reach the API server. Left out, anyone with credentials may.
	AllowedCIDRs    []string
	PrivateEndpoint bool
	// Labels go on the cluster, and GKE passes them on to its machines and disks.
	Labels map[string]string
	// DeletionProtection guards the control plane, and not the pools.
	DeletionProtection bool

	// Network and Subnetwork are your own, which must have Cloud NAT.
	Network, Subnetwork pulumi.StringInput
	// PodRange and ServiceRange name secondary ranges of Subnetwork. Left out, GKE makes them.
	PodRange, ServiceRange string
	// MasterCIDR is the control plane's private /28. It cannot be changed later.
	MasterCIDR string
	// CloudDriver has GKE install the driver and run the device plugin, for a cluster without the operator.
	CloudDriver bool

	// Buckets says who may use which bucket, by any name.
	Buckets map[string]BucketAccess
	// Teams lets each team's members reach the cluster. What they may do in it is set by package queue.
	Teams map[string]gpu.Team
	// SecurityGroup is gke-security-groups@ and your domain. Teams need it to have groups as members.
	SecurityGroup string
	// Queues opens the nodes to the control plane's calls to Kueue, which package queue installs.
	Queues bool
}

// BucketAccess lets pods use a bucket without keys.
type BucketAccess struct {
	// Bucket is the name of a bucket that exists.
	Bucket   pulumi.StringInput
	ReadOnly bool
	// ServiceAccounts lists the pods' accounts, each as namespace/name.
	ServiceAccounts []string
}

// Cluster is a GKE cluster with its network and its pools.
type Cluster struct {
	pulumi.ResourceState

	// Target describes the cluster to the operator, the workloads and the queues.
	Target gpu.Target
	// Provider deploys to the cluster, as soon as its system pool is there.
	Provider pulumi.ProviderResource
	// Pools holds each GPU pool by name, for a workload to depend on.
	Pools map[string]pulumi.Resource

	Name     pulumi.StringOutput
	Endpoint pulumi.StringOutput
	// Kubeconfig is secret, and needs gke-gcloud-auth-plugin.
	Kubeconfig pulumi.StringOutput
}

// builder holds what the parts of one cluster share.
type builder struct {
	ctx    *pulumi.Context
	name   string
	args   ClusterArgs
	plan   cluster.Cluster
	parent *Cluster
}

// NewCluster checks its args, and builds the cluster unless they have errors.
func NewCluster(ctx *pulumi.Context, name string, args *ClusterArgs, opts ...pulumi.ResourceOption) (*Cluster, error) {
	c := &Cluster{}
	b := &builder{ctx: ctx, name: name, args: component.Args(args), parent: c}
	if err := component.Register(ctx, clusterToken, name, c, b.check(), opts); err != nil {
		return nil, err
	}
	nodes, err := b.nodeIdentity()
	if err != nil {
		return nil, err
	}
	vpc, err := b.network(nodes)
	if err != nil {
		return nil, err
	}
	controlPlane, err := b.controlPlane(vpc, nodes)
	if err != nil {
		return nil, err
	}
	access, err := b.grantAccess(controlPlane)
	if err != nil {
		return nil, err
	}
	system, err := b.pool(b.plan.System, controlPlane, nodes, vpc.egress...)
	if err != nil {
		return nil, err
	}
	c.Target, c.Pools = b.plan.Target(), map[string]pulumi.Resource{}
	c.Target.Lacks = gpu.Lacks{Buckets: len(b.args.Buckets) == 0, Queues: !b.args.Queues}
	for _, p := range b.plan.Pools {
		// GKE taints a GPU pool by itself only where a pool without GPUs is there already.
		if c.Pools[p.Name], err = b.pool(p, controlPlane, nodes, system); err != nil {
			return nil, err
		}
	}
	if err := b.connect(controlPlane, append(access, system)); err != nil {
		return nil, err
	}
	component.Finish(ctx, c, pulumi.Map{"name": c.Name, "endpoint": c.Endpoint, "kubeconfig": c.Kubeconfig})
	return c, nil
}

func (b *builder) check() problem.List {
	var l problem.List
	a := b.args
	b.plan = cluster.GKE{
		Network: a.Network != nil, Subnetwork: a.Subnetwork != nil, PodRange: a.PodRange, ServiceRange: a.ServiceRange,
		MasterCIDR: a.MasterCIDR, CloudDriver: a.CloudDriver,
	}.Resolve(&l, cluster.Spec{
		Component: b.name, Location: a.Location, LocationKey: "location", Name: a.ClusterName, KubernetesVersion: a.KubernetesVersion,
		NetworkCIDR: a.NetworkCIDR, AllowedCIDRs: a.AllowedCIDRs, PrivateEndpoint: a.PrivateEndpoint, Labels: a.Labels,
		SystemPool: a.SystemPool, GPUPools: a.GPUPools,
	})
	team.CheckMembers(&l, gpu.GKE, a.Teams)
	team.CheckGKEGroups(&l, a.SecurityGroup, a.Teams)
	component.CheckBuckets(&l, a.Buckets)
	return l
}

func (b *builder) controlPlane(vpc network, nodes identity) (*container.Cluster, error) {
	a := b.args
	name, opts := component.ControlPlane{
		Name: a.ClusterName, VersionKey: "minMasterVersion", VersionNamed: b.plan.VersionNamed, Protect: a.DeletionProtection,
		// The first two describe a pool that is removed at once. What GKE reads back for any of them could replace the cluster.
		Ignored: []string{"nodeConfig", "initialNodeCount", "privateClusterConfig.masterIpv4CidrBlock", "privateClusterConfig.privateEndpointSubnetwork"},
	}.Options(b.ctx, b.name, b.parent)
	args := &container.ClusterArgs{
		Name:               pulumi.String(name),
		Location:           pulumi.String(cmp.Or(b.plan.Zone, b.plan.Region)),
		MinMasterVersion:   pulumi.String(b.plan.Version.Minor),
		ReleaseChannel:     &container.ClusterReleaseChannelArgs{Channel: pulumi.String("REGULAR")},
		DeletionProtection: pulumi.Bool(a.DeletionProtection),
		ResourceLabels:     pulumi.ToStringMap(a.Labels),

		RemoveDefaultNodePool: pulumi.Bool(true),
		InitialNodeCount:      pulumi.Int(1),
		// The project's default account may have no roles, and then the first pool never comes up.
		NodeConfig: &container.ClusterNodeConfigArgs{ServiceAccount: nodes.email, OauthScopes: scopes, DiskSizeGb: pulumi.Int(b.plan.Platform.SystemDiskGB)},

		Network:            vpc.network,
		Subnetwork:         vpc.subnetwork,
		NetworkingMode:     pulumi.String("VPC_NATIVE"),
		IpAllocationPolicy: &container.ClusterIpAllocationPolicyArgs{ClusterSecondaryRangeName: vpc.pods, ServicesSecondaryRangeName: vpc.services},
		PrivateClusterConfig: &container.ClusterPrivateClusterConfigArgs{
			EnablePrivateNodes: pulumi.Bool(true), EnablePrivateEndpoint: pulumi.Bool(a.PrivateEndpoint), MasterIpv4CidrBlock: b.masterRange(),
		},
		MasterAuthorizedNetworksConfig: b.authorizedNetworks(),

		WorkloadIdentityConfig: &container.ClusterWorkloadIdentityConfigArgs{WorkloadPool: workloadPool(nodes.project)},
		AddonsConfig: &container.ClusterAddonsConfigArgs{
			GcsFuseCsiDriverConfig: &container.ClusterAddonsConfigGcsFuseCsiDriverConfigArgs{Enabled: pulumi.Bool(len(a.Buckets) > 0)},
		},
	}
	if a.SecurityGroup != "" {
		args.AuthenticatorGroupsConfig = &container.ClusterAuthenticatorGroupsConfigArgs{SecurityGroup: pulumi.String(a.SecurityGroup)}
	}
	return container.NewCluster(b.ctx, b.name, args, append(opts, component.After(nodes.roles...))...)
}
