package component

import (
	"fmt"
	"slices"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/internal/problem"
)

// descendants maps each of our components to the custom resources below it.
//
// The SDK links a child to its parent in a goroutine, so what depends on a component can now and then miss
// a child, and neither wait for it nor be destroyed before it. These lists are filled as each child is made.
var descendants = struct {
	sync.Mutex
	of map[pulumi.Resource][]pulumi.Resource
}{of: map[pulumi.Resource][]pulumi.Resource{}}

// Register registers a component, unless its checks found an error.
func Register(ctx *pulumi.Context, token, name string, component pulumi.ComponentResource, problems problem.List, opts []pulumi.ResourceOption) error {
	given, err := pulumi.NewResourceOptions(opts...)
	if err != nil {
		return err
	}
	// The SDK would panic on it, in a goroutine that names no line of the caller's.
	if slices.Contains(given.DependsOn, nil) {
		problems.Errorf("dependsOn", "holds nil, as Pools gives for a name that is no pool's; correct the name")
	}
	if err := Report(ctx, problems); err != nil {
		return fmt.Errorf("%s %q: %w", token, name, err)
	}
	// Children inherit a transformation, and it runs before their constructors return. This one changes nothing.
	record := func(child *pulumi.ResourceTransformationArgs) *pulumi.ResourceTransformationResult {
		if _, custom := child.Resource.(pulumi.CustomResource); custom {
			descendants.Lock()
			defer descendants.Unlock()
			descendants.of[component] = append(descendants.of[component], child.Resource)
		}
		return nil
	}
	opts = append(slices.Clone(opts), After(given.DependsOn...), pulumi.Transformations([]pulumi.ResourceTransformation{record}))
	return ctx.RegisterComponentResource(token, name, component, opts...)
}

// Finish registers a component's outputs once the component itself is registered. The SDK's own call waits
// for that, and so for all that the component depends on, which would hold up the rest of the program.
func Finish(ctx *pulumi.Context, component pulumi.Resource, outputs pulumi.Map) {
	component.URN().ApplyT(func(urn pulumi.URN) (pulumi.URN, error) {
		return urn, ctx.RegisterResourceOutputs(component, outputs)
	})
}

// After makes a resource wait for others, and for everything in those that are components of ours.
func After(resources ...pulumi.Resource) pulumi.ResourceOption {
	descendants.Lock()
	defer descendants.Unlock()
	all := slices.Clone(resources)
	for _, r := range resources {
		all = append(all, descendants.of[r]...)
	}
	return pulumi.DependsOn(all)
}

// Group registers a component that only gathers the children which build makes, so that depending on it
// is depending on them all.
func Group(ctx *pulumi.Context, token, name string, parent pulumi.Resource, build func(parent pulumi.ResourceOption) error) (pulumi.Resource, error) {
	var group struct{ pulumi.ResourceState }
	if err := Register(ctx, token, name, &group, nil, []pulumi.ResourceOption{pulumi.Parent(parent)}); err != nil {
		return nil, err
	}
	if err := build(pulumi.Parent(&group)); err != nil {
		return nil, err
	}
	Finish(ctx, &group, pulumi.Map{})
	return &group, nil
}
