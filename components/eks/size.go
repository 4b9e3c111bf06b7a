package eks

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync/atomic"

	awseks "github.com/pulumi/pulumi-aws/sdk/v6/go/aws/eks"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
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
	// Both are set before the group is registered: running unless there is no group yet, and refusal
	// where a look-up failed.
	running atomic.Pointer[scaling]
	refusal atomic.Pointer[error]
}

type scaling = awseks.GetNodeGroupScalingConfig

// groupList holds the names of a cluster's node groups, or why they are not known.
type groupList struct {
	names []string
	err   error
}

// runningGroups is unknown while the cluster is still to be made. A plain look-up lets a denial be a warning.
func (b *builder) runningGroups() pulumi.Output {
	return b.cluster.ID().ApplyT(func(id pulumi.ID) any {
		found, err := awseks.GetNodeGroups(b.ctx, &awseks.GetNodeGroupsArgs{ClusterName: string(id)}, pulumi.Parent(b.parent))
		if err != nil {
			return groupList{err: err}
		}
		return groupList{names: found.Names}
	})
}

// watch looks the running group up, and then yields the cluster's name. As an input of the group, it
// makes sure that keep and check run after the look-up.
func (s *size) watch(running pulumi.Output) pulumi.StringOutput {
	ours := regexp.MustCompile("^" + regexp.QuoteMeta(s.group.Name) + "-[0-9a-f]{7}$")
	return running.ApplyT(func(value any) pulumi.StringOutput {
		list := value.(groupList)
		if list.err != nil {
			s.refusal.Store(&list.err)
		}
		return s.cluster.Name.ApplyT(func(cluster string) string {
			for _, name := range list.names {
				if ours.MatchString(name) {
					s.lookUp(cluster, name)
				}
			}
			return cluster
		}).(pulumi.StringOutput)
	}).(pulumi.StringOutput)
}

func (s *size) lookUp(cluster, name string) {
	found, err := awseks.LookupNodeGroup(s.ctx, &awseks.LookupNodeGroupArgs{ClusterName: cluster, NodeGroupName: name}, pulumi.Parent(s.parent))
	if err != nil {
		s.refusal.Store(&err)
		return
	}
	for _, now := range found.ScalingConfigs {
		// There are two groups after a replacement that was cut short, and the busier one counts.
		if seen := s.running.Load(); seen == nil || now.DesiredSize > seen.DesiredSize {
			s.running.Store(&now)
		}
	}
}

func (s *size) options() (pulumi.ResourceOption, error) {
	hook, err := s.ctx.RegisterResourceHook(s.group.Name+"-size", s.check, &pulumi.ResourceHookOptions{OnDryRun: true})
	return pulumi.Composite(
		pulumi.IgnoreChanges([]string{desiredSize}),
		pulumi.Transforms([]pulumi.ResourceTransform{s.keep}),
		pulumi.ResourceHooks(&pulumi.ResourceHookBinding{BeforeUpdate: []*pulumi.ResourceHook{hook}}),
	), err
}

func (s *size) hasBounds(c scaling) bool { return c.MinSize == s.group.Min && c.MaxSize == s.group.Max }

func (s *size) clamp(nodes int) int { return min(max(nodes, s.group.Min), s.group.Max) }

// keep is the group's transform. It changes nothing unless the bounds change.
func (s *size) keep(_ context.Context, args *pulumi.ResourceTransformArgs) *pulumi.ResourceTransformResult {
	running := s.running.Load()
	if running == nil || s.hasBounds(*running) {
		return nil
	}
	props, opts := maps.Clone(args.Props), args.Opts
	props["scalingConfig"] = pulumi.IntMap{
		"minSize": pulumi.Int(s.group.Min), "maxSize": pulumi.Int(s.group.Max), "desiredSize": pulumi.Int(s.clamp(running.DesiredSize)),
	}
	opts.IgnoreChanges = slices.DeleteFunc(slices.Clone(opts.IgnoreChanges), func(path string) bool { return path == desiredSize })
	return &pulumi.ResourceTransformResult{Props: props, Opts: opts}
}

// check runs before an update and its preview, and unlike keep it sees the state. Package explain reads its warnings.
func (s *size) check(args *pulumi.ResourceHookArgs) error {
	before, sent, g := scalingOf(args.OldOutputs), scalingOf(args.NewInputs).DesiredSize, s.group
	running, refusal := s.running.Load(), s.refusal.Load()
	warn := func(format string, args ...any) error {
		return s.ctx.Log.Warn(fmt.Sprintf(format, args...), &pulumi.LogArgs{Resource: s.parent})
	}
	const allow = "allow eks:ListNodegroups and eks:DescribeNodegroup"
	switch {
	case s.hasBounds(before) && (running == nil || s.hasBounds(*running)):
	case running != nil && sent != s.clamp(running.DesiredSize):
		// An update was killed after EKS had taken it, or somebody made the same edit by hand.
		return fmt.Errorf("%s: %s has its new bounds already, and the state's size of %d would replace its %d; run pulumi refresh first",
			s.path, g.Name, sent, running.DesiredSize)
	case running != nil && running.DesiredSize > g.Max:
		return warn("%s.maxNodes: %s runs %s now, so %d stops %d of them, with whatever they run",
			s.path, g.Name, problem.Count(running.DesiredSize, "node"), g.Max, running.DesiredSize-g.Max)
	case running != nil || refusal == nil:
	case sent != s.clamp(sent):
		return fmt.Errorf("%s: the state's size of %s, %d, is outside the new bounds, and its present size cannot be read; %s: %w",
			s.path, g.Name, sent, allow, *refusal)
	default:
		return warn("%s: the size of %s is not checked, so it is set to the state's %d; %s, or update with --refresh: %v",
			s.path, g.Name, sent, allow, *refusal)
	}
	return nil
}

func scalingOf(properties resource.PropertyMap) scaling {
	number := func(key string) int {
		if value, _ := (resource.PropertyPath{"scalingConfig", key}).Get(resource.NewProperty(properties)); value.IsNumber() {
			return int(value.NumberValue())
		}
		return 0
	}
	return scaling{MinSize: number("minSize"), MaxSize: number("maxSize"), DesiredSize: number("desiredSize")}
}
