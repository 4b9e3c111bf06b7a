// Package team checks teams against the pools, and works out what each queue is guaranteed.
package team

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/place"
	"github.com/gpukube/gpukube/internal/pool"
	"github.com/gpukube/gpukube/internal/problem"
	"github.com/gpukube/gpukube/internal/recipe"
	"github.com/gpukube/gpukube/internal/syntax"
)

// Names that workloads, clusters and queues must agree on.
const (
	QueueLabel = "kueue.x-k8s.io/queue-name"
	// Queue is in every team's namespace. Kueue sends whatever names no queue to the one of this name.
	Queue = "default"
	// SharedQueue takes the multi-node jobs of other namespaces, where unlabelled pods are left alone.
	SharedQueue = "gpukube"
	// Namespace is where Kueue runs.
	Namespace = "kueue-system"
)

// RecoveryTimeout is shorter than the ten seconds that Kubernetes waits before it replaces a failed pod.
// So Kueue stops all the ranks of a job that lost one, and they start again together.
const RecoveryTimeout = 5 * time.Second

// mostPools is Kueue's limit of 64 flavors, less the one for the system pool.
const mostPools = 63

// mostInFlavor is Kueue's limit on a flavor's labels and on its taints, of which one is ours.
const mostInFlavor = 8

// Capacity is the number of cards, or slices, that a pool has at its maximum. It is 0 where unknown.
func Capacity(nodes gpu.Nodes) int { return nodes.MaxNodes * pool.Slots(nodes) }

// Guaranteed sums the teams' guarantees in one pool.
func Guaranteed(teams map[string]gpu.Team, pool string) int {
	total := 0
	for _, team := range teams {
		total += team.GPUs[pool]
	}
	return total
}

// StartTimeout is how long an admitted job may take to start all its pods: as asked, or else long enough
// for nodes that must first be made.
func StartTimeout(target gpu.Target, asked time.Duration) time.Duration {
	return cmp.Or(asked, catalog.PlatformOf(target.Platform).ColdNode)
}

// Check reports what is wrong with the teams, or with queues on this cluster at all.
func Check(l *problem.List, target gpu.Target, teams map[string]gpu.Team, startTimeout time.Duration) {
	const mostGPUs = 1_000_000
	if startTimeout != 0 && startTimeout < time.Second {
		l.Errorf("queue.startTimeout", "%s is less than a second; write a time such as 45m", startTimeout)
	}
	if len(target.Pools) > mostPools {
		l.Errorf("gpuPools", "%d pools are more than the %d that a queue can hold, and teams and multi-node jobs need one; use fewer", len(target.Pools), mostPools)
	}
	for name, team := range ordered.All(teams) {
		path := "teams." + name
		if syntax.Name(l, path, name, place.LongestName) && (ReservedNamespace(name) || name == SharedQueue) {
			l.Errorf(path, "%s is a namespace or queue that the cluster needs for itself; choose another name", name)
		}
		if len(team.GPUs) == 0 && !team.Borrow {
			l.Errorf(path+".gpus", "is missing, so the team could run nothing on a GPU; give a count for each pool, or set borrow")
		}
		for poolName, count := range ordered.All(team.GPUs) {
			if _, ok := target.Pools[poolName]; !ok {
				l.Errorf(path+".gpus."+poolName, "%q is not a GPU pool; %s", poolName, problem.Suggest(poolName, ordered.Keys(target.Pools)))
			} else if count < 0 || count > mostGPUs {
				l.Errorf(path+".gpus."+poolName, "%d is out of range; use 0 or more, up to what the pool has", count)
			}
		}
	}
	CheckMembers(l, target.Platform, teams)
	for name, nodes := range ordered.All(target.Pools) {
		if len(pool.Tolerations(nodes)) > mostInFlavor || len(nodes.Selector) >= mostInFlavor {
			l.Errorf("gpuPools."+name, "has more than the %d taints or selecting labels that a queue can hold; remove some", mostInFlavor-1)
		}
		if total, has := Guaranteed(teams, name), Capacity(nodes); has > 0 && total > has {
			l.Errorf("teams", "the guarantees in pool %s add up to %d, and it has %d (%s x %d); lower them, or raise gpuPools.%s.maxNodes",
				name, total, has, problem.Count(nodes.MaxNodes, "node"), pool.Slots(nodes), name)
		}
	}
}

// BuiltInNamespace reports whether every cluster has the namespace.
func BuiltInNamespace(name string) bool {
	return name == place.DefaultNamespace || strings.HasPrefix(name, "kube-")
}

// ReservedNamespace reports whether the namespace belongs to Kubernetes, the operator or Kueue.
func ReservedNamespace(name string) bool {
	return BuiltInNamespace(name) || name == Namespace || name == recipe.Namespace
}

// Admits reports a workload that its team's queue could never admit. It needs gpus at once, in one of the pools.
func Admits(l *problem.List, path string, target gpu.Target, teams map[string]gpu.Team, name string, pools []string, gpus int) {
	team := teams[name]
	limit := func(pool string) int {
		if team.Borrow {
			return max(Capacity(target.Pools[pool]), Guaranteed(teams, pool))
		}
		return team.GPUs[pool]
	}
	if gpus == 0 || len(pools) == 0 || slices.ContainsFunc(pools, func(pool string) bool { return limit(pool) >= gpus }) {
		return
	}
	var limits []string
	for _, pool := range pools {
		limits = append(limits, fmt.Sprintf("%d in %s", limit(pool), pool))
	}
	l.Errorf(path+".team", "needs %s at once, and team %s can get at most %s; raise teams.%s.gpus, or let the team borrow",
		problem.Count(gpus, "GPU"), name, problem.And(limits), name)
}
