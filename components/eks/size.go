package eks

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync/atomic"

	awseks "github.com/pulumi/pulumi-aws/sdk/v6/go/aws/eks"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/internal/pool"
	"github.com/gpukube/gpukube/internal/problem"
)

const desiredSize = "scalingConfig.desiredSize"

// size keeps an edit of a group's bounds from resizing the group.
//
// The desired size is the autoscaler's, so Pulumi ignores it. But EKS takes the minimum, the maximum and
// the desired size together, and the ignored one would come from the state: stale, it would shrink a
// busy group, or lie below a raised minimum. So where the bounds differ from the running group's, that
// one update sends the size that the group has now.
type size struct {
	*builder
	path  string
	group pool.Group
	// running is set before the group is registered, unless there is none yet.
	running atomic.Pointer[awseks.GetNodeGroupScalingConfig]
}

func (b *builder) newSize(p pool.Pool, g pool.Group) *size {
	return &size{builder: b, path: p.Path(), group: g}
}

// runningGroups is unknown while the cluster is still to be made. A plain look-up lets a denial be a warning.
func (b *builder) runningGroups() pulumi.StringArrayOutput {
	return b.cluster.ID().ApplyT(func(id pulumi.ID) []string {
		found, err := awseks.GetNodeGroups(b.ctx, &awseks.GetNodeGroupsArgs{ClusterName: string(id)}, pulumi.Parent(b.parent))
		if err != nil {
			b.warnUnchecked(err)
			return nil
		}
		return found.Names
	}).(pulumi.StringArrayOutput)
}

func (b *builder) warnUnchecked(err error) {
	_ = b.ctx.Log.Warn(fmt.Sprintf("the pools' present sizes are not checked, so run pulumi refresh before you change minNodes or maxNodes: %v", err), &pulumi.LogArgs{Resource: b.parent})
}

// watch looks the running group up, and then yields the cluster's name. As an input of the group, it
// makes sure that keep runs after the look-up.
func (s *size) watch(running pulumi.StringArrayOutput) pulumi.StringOutput {
	ours := regexp.MustCompile("^" + regexp.QuoteMeta(s.group.Name) + "-[0-9a-f]{7}$")
	return pulumi.All(s.cluster.Name, running).ApplyT(func(values []any) string {
		cluster, names := values[0].(string), values[1].([]string)
		// There are two after a replacement that was cut short, and the busier one counts.
		for _, name := range slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !ours.MatchString(name) }) {
			found, err := awseks.LookupNodeGroup(s.ctx, &awseks.LookupNodeGroupArgs{ClusterName: cluster, NodeGroupName: name}, pulumi.Parent(s.parent))
			if err != nil {
				s.warnUnchecked(err)
				continue
			}
			for _, scaling := range found.ScalingConfigs {
				if seen := s.running.Load(); seen == nil || scaling.DesiredSize > seen.DesiredSize {
					s.running.Store(&scaling)
				}
			}
		}
		return cluster
	}).(pulumi.StringOutput)
}

// keep is the group's transform. It changes nothing unless the bounds change.
func (s *size) keep(_ context.Context, args *pulumi.ResourceTransformArgs) *pulumi.ResourceTransformResult {
	running, g := s.running.Load(), s.group
	if running == nil || running.MinSize == g.Min && running.MaxSize == g.Max {
		return nil
	}
	if over := running.DesiredSize - g.Max; over > 0 {
		_ = s.ctx.Log.Warn(fmt.Sprintf("%s.maxNodes: the pool runs %s now, so %d stops %d of them, with whatever they run",
			s.path, problem.Count(running.DesiredSize, "node"), g.Max, over), &pulumi.LogArgs{Resource: s.parent})
	}
	props, opts := maps.Clone(args.Props), args.Opts
	props["scalingConfig"] = pulumi.IntMap{
		"minSize": pulumi.Int(g.Min), "maxSize": pulumi.Int(g.Max), "desiredSize": pulumi.Int(min(max(running.DesiredSize, g.Min), g.Max)),
	}
	opts.IgnoreChanges = slices.DeleteFunc(slices.Clone(opts.IgnoreChanges), func(path string) bool { return path == desiredSize })
	return &pulumi.ResourceTransformResult{Props: props, Opts: opts}
}
