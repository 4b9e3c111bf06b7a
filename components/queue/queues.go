// Package queue installs Kueue, which admits a multi-node job whole and shares a cluster's GPUs between
// teams. Each team gets a namespace, access to it for its members, and a queue.
package queue

import (
	"slices"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/component"
	"github.com/gpukube/gpukube/internal/kube"
	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/recipe"
	"github.com/gpukube/gpukube/internal/syntax"
	"github.com/gpukube/gpukube/internal/team"
)

const queuesToken = "gpukube:queue:Queues"

// QueuesArgs asks for queues. Target and at least one team or namespace are required.
type QueuesArgs struct {
	Target gpu.Target
	// Teams holds the teams by name. Give the cluster the same, so that their members can reach it.
	Teams map[string]gpu.Team
	// Namespaces lists others, which must exist, that have multi-node jobs. Those jobs share the GPUs that
	// no team is guaranteed, and borrow the rest. Nothing else in these namespaces is queued.
	Namespaces []string
	// MultiNode says that a team has a multi-node job; Namespaces implies it. So that ranks restart together,
	// whatever is queued is then stopped as a whole once one of its pods has been unready for five seconds.
	MultiNode bool
	// StartTimeout is how long an admitted job may take to start all its pods before it gives its GPUs back
	// and queues again. Left out, it is long enough for a pool to grow from zero.
	StartTimeout time.Duration
	// ChartRepository is a mirror of Kueue's chart, https:// or oci://.
	ChartRepository string
}

// Queues is Kueue with its queues. Every workload in their namespaces should depend on it.
type Queues struct {
	pulumi.ResourceState

	// Manifests holds, for each team, a Job in YAML that its members can apply as it is.
	Manifests map[string]string
}

// builder holds what the parts of one installation share.
type builder struct {
	ctx    *pulumi.Context
	name   string
	args   QueuesArgs
	parent *Queues
}

// NewQueues checks its args, and sets the queues up unless they have errors. It needs a Kubernetes provider.
func NewQueues(ctx *pulumi.Context, name string, args *QueuesArgs, opts ...pulumi.ResourceOption) (*Queues, error) {
	a, q := component.Args(args), &Queues{Manifests: map[string]string{}}
	target, problems := kube.Check(a.Target, opts)
	a.Target, a.Namespaces = target, slices.Compact(slices.Sorted(slices.Values(a.Namespaces)))
	team.Check(&problems, target, a.Teams, a.StartTimeout)
	recipe.CheckRepository(&problems, a.ChartRepository)
	for _, namespace := range a.Namespaces {
		syntax.Namespace(&problems, "namespaces", namespace)
	}
	if target.Lacks.Queues {
		problems.Errorf("target", "the cluster's control plane cannot reach Kueue's webhooks; set Queues in its ClusterArgs")
	}
	if len(a.Teams)+len(a.Namespaces) == 0 {
		problems.Errorf("teams", "no team and no namespace is given, so nothing would be queued; give one")
	}
	if err := component.Register(ctx, queuesToken, name, q, problems, opts); err != nil {
		return nil, err
	}
	b := &builder{ctx, name, a, q}
	kueue, err := b.kueue()
	if err != nil {
		return nil, err
	}
	flavors, err := b.flavors(kueue)
	if err != nil {
		return nil, err
	}
	if err := b.sharedQueue(flavors); err != nil {
		return nil, err
	}
	for name, t := range ordered.All(a.Teams) {
		if err := b.team(name, t, flavors); err != nil {
			return nil, err
		}
		if q.Manifests[name], err = manifest(name, t, target); err != nil {
			return nil, err
		}
	}
	component.Finish(ctx, q, pulumi.Map{"manifests": pulumi.ToStringMap(q.Manifests)})
	return q, nil
}
