package workload

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/component"
	"github.com/gpukube/gpukube/internal/kube"
	"github.com/gpukube/gpukube/internal/syntax"
)

const namespaceToken = "gpukube:workload:Namespace"

// NamespaceArgs asks for a namespace. Target is required.
type NamespaceArgs struct {
	Target gpu.Target
}

// Namespace is a namespace for workloads and volumes to depend on. On a cluster that gpukube did not
// build it is made where it is missing, and never deleted.
type Namespace struct {
	pulumi.ResourceState

	Name string
}

// NewNamespace checks its args, and makes the namespace unless they have errors.
func NewNamespace(ctx *pulumi.Context, name string, args *NamespaceArgs, opts ...pulumi.ResourceOption) (*Namespace, error) {
	target, problems := kube.Check(component.Args(args).Target, opts)
	syntax.Namespace(&problems, "name", name)
	n := &Namespace{Name: name}
	if err := component.Register(ctx, namespaceToken, name, n, problems, opts); err != nil {
		return nil, err
	}
	if _, err := kube.Namespace(ctx, name, kube.Meta{Name: name}, target.Owned, pulumi.Parent(n)); err != nil {
		return nil, err
	}
	component.Finish(ctx, n, pulumi.Map{"name": pulumi.String(name)})
	return n, nil
}
