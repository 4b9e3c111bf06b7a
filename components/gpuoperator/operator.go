// Package gpuoperator installs the NVIDIA GPU Operator, set up for a cluster's platform, cards, taints and
// sharing. The driver, the container toolkit and the device plugin each get exactly one owner.
package gpuoperator

import (
	"cmp"
	"strconv"

	corev1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/core/v1"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/component"
	"github.com/gpukube/gpukube/internal/helm"
	"github.com/gpukube/gpukube/internal/kube"
	"github.com/gpukube/gpukube/internal/recipe"
	"github.com/gpukube/gpukube/internal/untyped"
)

const operatorToken = "gpukube:gpuoperator:Operator"

// OperatorArgs asks for the operator. Target is required.
type OperatorArgs struct {
	Target gpu.Target
	// Version is the chart's version. Left out, it is the one that this release of gpukube pins.
	Version string
	// Values are Helm values, merged over gpukube's. Any of them may be a Pulumi input, or a secret.
	Values map[string]any
	// ChartRepository is a mirror of the chart, https:// or oci://.
	ChartRepository string
	// NodeFeatureDiscovery says that the cluster runs it already, so that no second one is installed.
	NodeFeatureDiscovery bool
}

// Operator is the GPU Operator's release. That it is ready does not prove a GPU; a workload.Sample does.
type Operator struct {
	pulumi.ResourceState

	// Namespace is where the operator and its operands run.
	Namespace string
}

// NewOperator checks its args, and installs the operator unless they have errors. It needs a Kubernetes provider.
func NewOperator(ctx *pulumi.Context, name string, args *OperatorArgs, opts ...pulumi.ResourceOption) (*Operator, error) {
	a, o := component.Args(args), &Operator{Namespace: recipe.Namespace}
	target, problems := kube.Check(a.Target, opts)
	recipe.CheckRepository(&problems, a.ChartRepository)
	r := recipe.Resolve(&problems, target, recipe.Request{Version: a.Version, Values: a.Values, HasNFD: a.NodeFeatureDiscovery})
	if err := component.Register(ctx, operatorToken, name, o, problems, opts); err != nil {
		return nil, err
	}
	parent := pulumi.Parent(o)
	before, err := kube.Namespace(ctx, name, kube.Meta{Name: o.Namespace, Labels: map[string]string{kube.PodSecurity: "privileged"}}, target.Owned, parent)
	if err != nil {
		return nil, err
	}
	if target.Platform == gpu.GKE {
		if before, err = criticalQuota(ctx, name, target, parent, component.After(before)); err != nil {
			return nil, err
		}
	}
	if r.Installer {
		if err := driverInstaller(ctx, name+"-driver", parent); err != nil {
			return nil, err
		}
	}
	chart := catalog.Operator
	chart.Version = r.Version
	if _, err := helm.Install(ctx, name+"-operator", helm.Release{
		Chart: chart, Mirror: a.ChartRepository, Namespace: o.Namespace, UpgradesCRDs: true, Provider: kube.ProviderOf(o),
		Values: untyped.Merge(untyped.Map(r.Values), untyped.Map(a.Values)),
	}, parent, component.After(before)); err != nil {
		return nil, err
	}
	component.Finish(ctx, o, pulumi.Map{"namespace": pulumi.String(o.Namespace)})
	return o, nil
}

// criticalQuota lets the operator's pods in: GKE admits critical pods only under a quota.
func criticalQuota(ctx *pulumi.Context, name string, target gpu.Target, opts ...pulumi.ResourceOption) (pulumi.Resource, error) {
	// A node runs about eight operands, and a pool doubles while it is replaced or falls back from spot.
	const podsPerNode, unknownPool = 2 * 12, 1000
	nodes := cmp.Or(target.System.MaxNodes, unknownPool)
	for _, pool := range target.Pools {
		nodes += cmp.Or(pool.MaxNodes, unknownPool)
	}
	return corev1.NewResourceQuota(ctx, name, &corev1.ResourceQuotaArgs{
		Metadata: kube.Meta{Name: "gpukube-critical-pods", Namespace: recipe.Namespace}.Args(),
		Spec: &corev1.ResourceQuotaSpecArgs{
			Hard: pulumi.StringMap{"pods": pulumi.String(strconv.Itoa(100 + podsPerNode*nodes))},
			ScopeSelector: &corev1.ScopeSelectorArgs{MatchExpressions: corev1.ScopedResourceSelectorRequirementArray{corev1.ScopedResourceSelectorRequirementArgs{
				ScopeName: pulumi.String("PriorityClass"),
				Operator:  pulumi.String("In"),
				Values:    pulumi.ToStringArray([]string{"system-node-critical", "system-cluster-critical"}),
			}}},
		},
	}, opts...)
}
