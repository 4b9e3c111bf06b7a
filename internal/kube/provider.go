// Package kube holds what the components share about Kubernetes: its provider, kubeconfigs and namespaces.
package kube

import (
	"github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/component"
	"github.com/gpukube/gpukube/internal/pool"
	"github.com/gpukube/gpukube/internal/problem"
)

// Access says how to reach a cluster.
type Access struct {
	// Kubeconfig is a kubeconfig's text or path. Nil stands for the files that kubectl reads.
	Kubeconfig pulumi.StringInput
	Context    string
	// Identity changes only when the cluster is another one. Without it, any edit of the kubeconfig
	// would replace everything in the cluster.
	Identity pulumi.StringInput
	// Owned says that whatever has one of our names in this cluster is ours.
	Owned bool
}

// Provider is a Kubernetes provider that remembers how it reaches its cluster.
type Provider struct {
	*kubernetes.Provider
	Access Access
}

// NewProvider makes the provider of a cluster.
func NewProvider(ctx *pulumi.Context, name string, access Access, opts ...pulumi.ResourceOption) (*Provider, error) {
	var kubeconfig pulumi.StringPtrInput = access.Kubeconfig
	if access.Kubeconfig == nil {
		// For a plain nil the SDK sends $KUBECONFIG, which differs between machines and may list several files.
		kubeconfig = pulumi.ToOutput((*string)(nil)).(pulumi.StringPtrOutput)
	}
	provider, err := kubernetes.NewProvider(ctx, name, &kubernetes.ProviderArgs{
		Kubeconfig:        kubeconfig,
		Context:           component.Optional(access.Context),
		ClusterIdentifier: access.Identity,
		// An update that was killed may have made objects without recording them; the next one takes them over.
		UpsertExistingObjects: pulumi.Bool(access.Owned),
	}, opts...)
	return &Provider{provider, access}, err
}

// Check starts the checks of a component that lives in a cluster. It settles the target, and refuses the
// default provider, which would deploy to whichever cluster the user's kubeconfig points at.
func Check(target gpu.Target, opts []pulumi.ResourceOption) (gpu.Target, problem.List) {
	var problems problem.List
	if !hasProvider(opts) {
		problems.Errorf("provider", "no Kubernetes provider is given or inherited; pass pulumi.Providers(cluster.Provider), or a provider of your own")
	}
	return pool.Settle(&problems, target), problems
}

func hasProvider(opts []pulumi.ResourceOption) bool {
	options, err := pulumi.NewResourceOptions(opts...)
	if err != nil {
		return false
	}
	for _, provider := range append(options.Providers, options.Provider, ProviderOf(options.Parent)) {
		switch provider.(type) {
		case *Provider, *kubernetes.Provider:
			return true
		}
	}
	return false
}

// ProviderOf is the Kubernetes provider that a resource's children inherit, or nil.
func ProviderOf(parent pulumi.Resource) pulumi.ProviderResource {
	if holder, ok := parent.(interface {
		GetProvider(string) pulumi.ProviderResource
	}); ok {
		return holder.GetProvider("kubernetes::")
	}
	return nil
}
