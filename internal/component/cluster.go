package component

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/internal/cluster"
)

// StackName is a name in the cloud that starts with the stack's. The project and organization keep the
// dev stacks of two teams apart in one account. Ignore changes to it, or a renamed stack replaces the resource.
func StackName(ctx *pulumi.Context, longest int, name string) string {
	return Name(longest, ctx.Stack()+"-"+name, ctx.Organization(), ctx.Project())
}

// ControlPlane is how each platform's cluster resource is named, versioned and guarded.
type ControlPlane struct {
	// Name is the user's name for the cluster, which may be empty.
	Name string
	// VersionKey is the input that holds the Kubernetes version.
	VersionKey   string
	VersionNamed bool
	Protect      bool
	// Ignored lists further inputs that must not change after creation.
	Ignored []string
}

// Options returns the cluster's name in the cloud, and the options of its resource. What the user did
// not name is set once and then ignored, so that neither a renamed stack nor a new catalog changes it.
func (c ControlPlane) Options(ctx *pulumi.Context, component string, parent pulumi.Resource) (string, []pulumi.ResourceOption) {
	name, ignored := c.Name, c.Ignored
	if name == "" {
		name = StackName(ctx, cluster.LongestName, component)
		ignored = append(ignored, "name")
	}
	if !c.VersionNamed {
		ignored = append(ignored, c.VersionKey)
	}
	// The providers would delete a named cluster before they replace it, which the engine cannot finish: it
	// closes the Kubernetes provider that it then needs. This way a replacement that fails has deleted nothing.
	opts := []pulumi.ResourceOption{pulumi.Parent(parent), pulumi.IgnoreChanges(ignored), pulumi.DeleteBeforeReplace(false)}
	if c.Protect {
		// This stops a destroy in its preview. The clouds' own flags would let the pools go first.
		opts = append(opts, pulumi.Protect(true))
	}
	return name, opts
}
