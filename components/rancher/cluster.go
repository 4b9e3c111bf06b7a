// Package rancher has a Rancher server build an RKE2 cluster with GPU pools on EC2. Its pools cannot autoscale.
//
// The server and its token are those of the rancher2 provider that the component is given or inherits.
// Its plugin is downloaded on first use, and only by programs that use this package.
package rancher

import (
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/cluster"
	"github.com/gpukube/gpukube/internal/component"
	"github.com/gpukube/gpukube/internal/kube"
	"github.com/gpukube/gpukube/internal/problem"
	"github.com/gpukube/gpukube/internal/untyped"
)

const clusterToken = "gpukube:rancher:Cluster"

// ClusterArgs asks for a cluster. The place on EC2, GPUPools, and a credential or the keys are required.
type ClusterArgs struct {
	// Region and Zone are the subnet's, such as us-east-1 and us-east-1a.
	Region, Zone string
	// GPUPools holds the pools by name. Each runs MinNodes nodes, and at least one.
	GPUPools map[string]gpu.Pool
	// SystemPool is the workers without GPUs.
	SystemPool gpu.SystemPool
	// ClusterName is the name in Rancher. Left out, it is made from the stack's name and the component's.
	ClusterName string
	// KubernetesVersion is a minor such as "1.35", or a full release such as v1.35.7+rke2r1. Left out, it
	// is set at creation and then left alone.
	KubernetesVersion string
	// Labels become tags on every machine.
	Labels map[string]string
	// DeletionProtection guards the cluster.
	DeletionProtection bool

	// CloudCredentialID is an EC2 credential that Rancher holds.
	CloudCredentialID pulumi.StringInput
	// AccessKey and SecretKey are made into a credential, in place of CloudCredentialID. They are kept secret.
	AccessKey, SecretKey pulumi.StringInput
	VPCID, SubnetID      pulumi.StringInput
	// AMI is a plain Ubuntu 22.04 or 24.04, on which the operator installs the driver.
	AMI pulumi.StringInput
	// SecurityGroups lists the nodes' groups by name.
	SecurityGroups pulumi.StringArray
	// ControlPlaneNodes is the number of nodes for the control plane and etcd. Left out, it is 1.
	ControlPlaneNodes int
}

// Cluster is an RKE2 cluster with its pools.
type Cluster struct {
	pulumi.ResourceState

	// Target describes the cluster to the operator, the workloads and the queues.
	Target gpu.Target
	// Provider deploys to the cluster.
	Provider pulumi.ProviderResource
	// Pools holds each GPU pool by name, for a workload to depend on.
	Pools map[string]pulumi.Resource

	Name     pulumi.StringOutput
	Endpoint pulumi.StringOutput
	// Kubeconfig is secret, and holds a Rancher token that pulumi refresh renews.
	Kubeconfig pulumi.StringOutput
}

// builder holds what the parts of one cluster share.
type builder struct {
	ctx    *pulumi.Context
	name   string
	args   ClusterArgs
	plan   cluster.Cluster
	parent *Cluster
	zone   string
}

// NewCluster checks its args, and builds the cluster unless they have errors.
func NewCluster(ctx *pulumi.Context, name string, args *ClusterArgs, opts ...pulumi.ResourceOption) (*Cluster, error) {
	c := &Cluster{}
	b := &builder{ctx: ctx, name: name, args: component.Args(args), parent: c}
	if err := component.Register(ctx, clusterToken, name, c, b.check(), opts); err != nil {
		return nil, err
	}
	credential, err := b.credential()
	if err != nil {
		return nil, err
	}
	pools, err := b.pools(credential)
	if err != nil {
		return nil, err
	}
	made, err := b.controlPlane(credential, pools)
	if err != nil {
		return nil, err
	}
	c.Target, c.Pools = b.plan.Target(), map[string]pulumi.Resource{}
	for _, p := range b.plan.Pools {
		// Rancher's pools are part of its cluster resource.
		c.Pools[p.Name] = made
	}
	c.Name, c.Kubeconfig, c.Endpoint = made.Name, kube.Secret(made.Kubeconfig), kube.ServerOf(made.Kubeconfig)
	// The resource's own ID is only the name, which a new cluster may have too.
	c.Provider, err = kube.NewProvider(ctx, name, kube.Access{Kubeconfig: c.Kubeconfig, Identity: made.V1ID, Owned: true}, pulumi.Parent(c))
	if err != nil {
		return nil, err
	}
	component.Finish(ctx, c, pulumi.Map{"name": c.Name, "endpoint": c.Endpoint, "kubeconfig": c.Kubeconfig})
	return c, nil
}

func (b *builder) check() problem.List {
	var l problem.List
	a := b.args
	asked := cluster.Rancher{
		Zone: a.Zone, ControlPlaneNodes: a.ControlPlaneNodes, Credential: a.CloudCredentialID != nil, AccessKey: a.AccessKey != nil, SecretKey: a.SecretKey != nil,
		VPC: a.VPCID != nil, Subnet: a.SubnetID != nil, AMI: a.AMI != nil, SecurityGroups: len(a.SecurityGroups) > 0,
	}
	b.plan = asked.Resolve(&l, cluster.Spec{
		Component: b.name, Location: a.Region, LocationKey: "region", Name: a.ClusterName, KubernetesVersion: a.KubernetesVersion,
		Labels: a.Labels, SystemPool: a.SystemPool, GPUPools: a.GPUPools,
	})
	b.zone = asked.ZoneLetter(b.plan.Region)
	return l
}

func (b *builder) credential() (pulumi.StringInput, error) {
	if b.args.CloudCredentialID != nil {
		return b.args.CloudCredentialID, nil
	}
	var inputs credentialInputs
	inputs.EC2.AccessKey, inputs.EC2.SecretKey, inputs.EC2.Region = kube.Secret(b.args.AccessKey), kube.Secret(b.args.SecretKey), b.plan.Region
	var state struct{ pulumi.CustomResourceState }
	err := b.ctx.RegisterResource(credentialToken, b.name, untyped.Map(inputs), &state,
		withPlugin(pulumi.Parent(b.parent), pulumi.AdditionalSecretOutputs([]string{"amazonec2CredentialConfig"}))...)
	return state.ID(), err
}

func (b *builder) controlPlane(credential pulumi.StringInput, pools []machinePool) (*clusterState, error) {
	name, opts := component.ControlPlane{
		Name: b.args.ClusterName, VersionKey: "kubernetesVersion", VersionNamed: b.plan.VersionNamed, Protect: b.args.DeletionProtection,
	}.Options(b.ctx, b.name, b.parent)
	inputs := clusterInputs{Name: name, Version: b.plan.Version.Release, Credential: credential}
	inputs.RKE.Pools = pools
	var state clusterState
	return &state, b.ctx.RegisterResource(rkeClusterToken, b.name, untyped.Map(inputs), &state,
		withPlugin(append(opts, component.Timeout(time.Hour), pulumi.AdditionalSecretOutputs([]string{"kubeConfig", "clusterRegistrationToken"}))...)...)
}
