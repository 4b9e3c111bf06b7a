// Package plan checks, places and prices a whole stack. It needs no cloud, and the program deploys
// exactly what it accepts.
package plan

import (
	"slices"
	"strings"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/cluster"
	"github.com/gpukube/gpukube/internal/cost"
	"github.com/gpukube/gpukube/internal/place"
	"github.com/gpukube/gpukube/internal/problem"
	"github.com/gpukube/gpukube/internal/stackconfig"
)

// MaxWorkloads is the most services and jobs that one stack may have.
const MaxWorkloads = 5000

// Plan is everything about a stack that can be known before it is deployed.
type Plan struct {
	stackconfig.Stack
	Cluster cluster.Cluster
	Target  gpu.Target
	// Workloads lists the sample, then the services, then the jobs.
	Workloads []Workload
	// Claims holds the volumes by name, each in its namespace.
	Claims map[string]Claim
	Cost   cost.Estimate
	Quotas []cost.Quota

	Problems problem.List
}

// Kinds of workload.
const (
	KindSample  = "sample"
	KindService = "service"
	KindJob     = "job"
)

// Workload is a workload with its place.
type Workload struct {
	Kind string
	Pod  place.Pod
	// Pods is the number of replicas or ranks.
	Pods int
	place.Placement
}

// MultiNode reports whether the workload's pods must be admitted together.
func (w Workload) MultiNode() bool { return w.Kind == KindJob && w.Pods > 1 }

// New plans a stack. Where the config has errors, the plan holds all of them, and whatever could be settled.
func New(source stackconfig.Source) *Plan {
	stack, unread := stackconfig.Decode(source)
	p := &Plan{Stack: stack, Cost: cost.Unpriced("a config with errors")}
	switch count := len(p.Services) + len(p.Jobs); {
	case slices.ContainsFunc(unread, func(u problem.Problem) bool { return u.Path == "config" && u.Severity == problem.Error }):
	case count > MaxWorkloads:
		p.Problems.Errorf("services", "%d services and jobs are more than the limit of %d; spread them over several stacks", count, MaxWorkloads)
	case p.chooseCloud():
		p.resolveCluster()
		p.checkOperator()
		p.resolveVolumes()
		p.placeWorkloads()
		p.checkRegistries()
		p.checkQueues()
	}
	p.Problems = append(unread, withoutEchoes(p.Problems, unread)...)
	if !p.Problems.Failed() {
		p.price()
	}
	return p
}

// withoutEchoes drops what the checks say of values that could not be read, and so look missing to them.
func withoutEchoes(found, unread problem.List) problem.List {
	refused := map[string]bool{}
	for _, u := range unread {
		refused[u.Path] = refused[u.Path] || u.Severity == problem.Error
	}
	return slices.DeleteFunc(found, func(p problem.Problem) bool {
		for path := p.Path; path != ""; path = path[:max(strings.LastIndexAny(path, ".["), 0)] {
			if refused[path] {
				return true
			}
		}
		return false
	})
}
