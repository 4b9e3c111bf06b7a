package provider

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/gpukube/gpukube/tests/sandbox/internal/props"
)

func (s *server) Diff(ctx context.Context, req *rpc.DiffRequest) (*rpc.DiffResponse, error) {
	t, err := s.typeOf(req.GetUrn())
	if err != nil {
		return nil, err
	}
	olds := req.GetOldInputs().AsMap()
	news, err := keepIgnored(req.GetIgnoreChanges(), olds, req.GetNews().AsMap())
	if err != nil {
		return nil, err
	}
	changes := changedPaths(olds, news, t.Computed)
	if len(changes) == 0 {
		return &rpc.DiffResponse{Changes: rpc.DiffResponse_DIFF_NONE}, nil
	}
	plan, err := t.Plan(ctx, priorState(req.GetId(), req.GetOlds()), news)
	if err != nil {
		return nil, err
	}
	resp := describe(changes, plan.Replaces)
	// The real providers delete first when the program chose the name, since the two would collide.
	resp.DeleteBeforeReplace = len(resp.Replaces) > 0 && news[t.NameKey()] != nil && !autoNamed(t.NameKey(), news)
	return resp, nil
}

// keepIgnored applies ignoreChanges, which the engine leaves to us when it asks what a replacement drags along.
func keepIgnored(paths []string, olds, news props.Map) (props.Map, error) {
	before, after := resource.NewPropertyMapFromMap(olds), resource.NewPropertyMapFromMap(news)
	for _, text := range paths {
		path, err := resource.ParsePropertyPath(text)
		if err != nil {
			return nil, err
		}
		path.Reset(before, after)
	}
	return after.Mappable(), nil
}

// changedPaths compares inputs. Leaving out one that the cloud would compute changes nothing.
func changedPaths(olds, news props.Map, computed func(string) bool) map[string]plugin.PropertyDiff {
	diff := resource.NewPropertyMapFromMap(olds).Diff(resource.NewPropertyMapFromMap(news), resource.IsInternalPropertyKey)
	changes := plugin.NewDetailedDiffFromObjectDiff(diff, true)
	maps.DeleteFunc(changes, func(path string, d plugin.PropertyDiff) bool { return d.Kind == plugin.DiffDelete && computed(path) })
	return changes
}

// describe marks the changed paths that lie on a path that forces replacement.
func describe(changes map[string]plugin.PropertyDiff, replaces []string) *rpc.DiffResponse {
	resp := &rpc.DiffResponse{Changes: rpc.DiffResponse_DIFF_SOME, HasDetailedDiff: true, DetailedDiff: map[string]*rpc.PropertyDiff{}}
	for _, forced := range replaces {
		explained := false
		for path, d := range changes {
			if within(path, forced) || within(forced, path) {
				changes[path], explained = d.ToReplace(), true
			}
		}
		if !explained {
			changes[forced] = plugin.PropertyDiff{Kind: plugin.DiffUpdateReplace}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(changes)) {
		d, top := changes[path], path[:strings.IndexAny(path+".", ".[")]
		// The two enumerations have the same order.
		resp.DetailedDiff[path] = &rpc.PropertyDiff{Kind: rpc.PropertyDiff_Kind(d.Kind), InputDiff: d.InputDiff}
		resp.Diffs = append(resp.Diffs, top)
		if d.Kind.IsReplace() {
			resp.Replaces = append(resp.Replaces, top)
		}
	}
	resp.Diffs, resp.Replaces = slices.Compact(resp.Diffs), slices.Compact(resp.Replaces)
	return resp
}

func within(path, outer string) bool {
	return path == outer || strings.HasPrefix(path, outer+".") || strings.HasPrefix(path, outer+"[")
}
