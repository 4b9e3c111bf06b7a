// Package ovh builds an OVHcloud Managed Kubernetes cluster with GPU pools, or adds the pools to one
// that exists.
//
// The credentials are those of the ovh provider that the component is given or inherits. Its plugin is
// downloaded on first use, and only by programs that use this package.
package ovh

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/cluster"
	"github.com/gpukube/gpukube/internal/component"
	"github.com/gpukube/gpukube/internal/kube"
	"github.com/gpukube/gpukube/internal/pool"
	"github.com/gpukube/gpukube/internal/problem"
	"github.com/gpukube/gpukube/internal/untyped"
)

const clusterToken = "gpukube:ovh:Cluster"

// ClusterArgs asks for a cluster. ProjectID, Region and GPUPools are required.
type ClusterArgs struct {
	// ProjectID is the Public Cloud project.
	ProjectID string
	// Region is a region such as GRA11.
	Region string
	// GPUPools holds the pools by name.
	GPUPools   map[string]gpu.Pool
	SystemPool gpu.SystemPool
	// ClusterName is the name in the cloud. Left out, it is made from the stack's name and the component's.
	ClusterName string
	// KubernetesVersion is a minor such as "1.35". Left out, it is set at creation and then left alone.
	KubernetesVersion string
	// DeletionProtection guards the control plane, and not the pools.
	DeletionProtection bool

	// ClusterID adds the GPU pools to that cluster, which must have nodes without taints. Destroy leaves it alone.
	ClusterID pulumi.StringInput
}

// Cluster is a Managed Kubernetes cluster with its pools.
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
	// Kubeconfig is secret, and holds the admin's certificate.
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
	controlPlane, err := b.controlPlane()
	if err != nil {
		return nil, err
	}
	c.Target, c.Pools = b.plan.Target(), map[string]pulumi.Resource{}
	var system []pulumi.Resource
	sound := pulumi.Map{}
	for _, p := range b.plan.All() {
		made, err := b.pool(p, controlPlane)
		if err != nil {
			return nil, err
		}
		if sound[p.Name] = made.URN(); p.Name == pool.System {
			system = append(system, made)
		} else {
			c.Pools[p.Name] = made
		}
	}
	c.Name, c.Kubeconfig, c.Endpoint = controlPlane.Name, kube.Secret(controlPlane.Kubeconfig), kube.ServerOf(controlPlane.Kubeconfig)
	c.Provider, err = kube.NewProvider(ctx, name, kube.Access{Kubeconfig: c.Kubeconfig, Identity: controlPlane.ID(), Owned: !b.plan.Joined},
		pulumi.Parent(c), component.After(system...))
	if err != nil {
		return nil, err
	}
	// The pools are among the outputs so that one in ERROR fails the update, also where nothing depends on it.
	component.Finish(ctx, c, pulumi.Map{"name": c.Name, "endpoint": c.Endpoint, "kubeconfig": c.Kubeconfig, "pools": sound})
	return c, nil
}

func (b *builder) check() problem.List {
	var l problem.List
	a := b.args
	b.plan = cluster.OVH{ProjectID: a.ProjectID, Joined: a.ClusterID != nil, DeletionProtection: a.DeletionProtection}.Resolve(&l, cluster.Spec{
		Component: b.name, Location: a.Region, LocationKey: "region", Name: a.ClusterName, KubernetesVersion: a.KubernetesVersion,
		SystemPool: a.SystemPool, GPUPools: a.GPUPools,
	})
	return l
}

func (b *builder) controlPlane() (*kubeState, error) {
	var state kubeState
	inputs := kubeInputs{Project: b.args.ProjectID, Region: b.plan.Region}
	if b.args.ClusterID != nil {
		id := b.args.ClusterID.ToStringOutput().ApplyT(func(id string) pulumi.ID { return pulumi.ID(id) }).(pulumi.IDOutput)
		plugin, err := pluginForReads(b.ctx)
		if err != nil {
			return nil, err
		}
		return &state, b.ctx.ReadPackageResource(kubeToken, b.name, id, untyped.Map(inputs), &state, plugin, pulumi.Parent(b.parent), secretKubeconfig)
	}
	name, opts := component.ControlPlane{
		Name: b.args.ClusterName, VersionKey: "version", VersionNamed: b.plan.VersionNamed, Protect: b.args.DeletionProtection,
	}.Options(b.ctx, b.name, b.parent)
	inputs.Name, inputs.Version, inputs.UpdatePolicy = name, b.plan.Version.Minor, "MINIMAL_DOWNTIME"
	return &state, b.ctx.RegisterResource(kubeToken, b.name, untyped.Map(inputs), &state, withPlugin(append(opts, secretKubeconfig)...)...)
}
