package plan

import (
	"slices"

	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/team"
)

// SharedNamespaces lists the namespaces, other than the teams', that have a multi-node job.
func (p *Plan) SharedNamespaces() []string {
	names := map[string]bool{}
	for _, w := range p.Workloads {
		if w.MultiNode() && w.Pod.Team == "" {
			names[w.Pod.NamespaceName()] = true
		}
	}
	return ordered.Keys(names)
}

// Queued reports whether the stack needs Kueue.
func (p *Plan) Queued() bool { return len(p.Teams) > 0 || p.MultiNode() }

// MultiNode reports whether any job runs on several nodes.
func (p *Plan) MultiNode() bool { return slices.ContainsFunc(p.Workloads, Workload.MultiNode) }

func (p *Plan) checkQueues() {
	l := &p.Problems
	if p.Cloud == GKE {
		team.CheckGKEGroups(l, p.GKE.SecurityGroup, p.Teams)
	}
	if !p.Queued() {
		if p.Given["queue"] {
			l.Warnf("queue", "has no effect until there is a team or a job with several nodes")
		}
		return
	}
	team.Check(l, p.Target, p.Teams, p.Queue.StartTimeout)
	if len(p.Teams) > 0 && !p.Target.Owned {
		l.Notef("teams", "gpukube did not build this cluster, so the members must be able to sign in to it already")
	}
	if len(p.Teams) > 0 && p.MultiNode() {
		l.Warnf("teams", "so that a multi-node job's ranks restart together, Kueue stops whatever turns unready for %s, also a team's service or bare pod (docs/teams.md)", team.RecoveryTimeout)
	}
	unqueued := map[string]int{}
	for _, w := range p.Workloads {
		_, inTeam := p.Teams[w.Pod.Team]
		switch {
		case w.Refused || w.Kind == KindSample:
		case inTeam && w.Kind == KindJob:
			team.Admits(l, w.Pod.Path, p.Target, p.Teams, w.Pod.Team, w.Pools, w.Pods*w.Size.GPUs)
		case inTeam:
			// Each of a service's pods is admitted alone.
			team.Admits(l, w.Pod.Path, p.Target, p.Teams, w.Pod.Team, w.Pools, w.Size.GPUs)
		case w.MultiNode():
		case len(w.Pools) == 1:
			unqueued[w.Pools[0]] += w.Pods * w.Size.GPUs
		}
		if w.MultiNode() && !w.Refused {
			l.Notef(w.Pod.Path+".nodes", "the %d ranks are admitted together; unless all have started after %g minutes, they give their GPUs back and try again",
				w.Pods, team.StartTimeout(p.Target, p.Queue.StartTimeout).Minutes())
		}
	}
	for name, taken := range ordered.All(unqueued) {
		if promised, has := team.Guaranteed(p.Teams, name), team.Capacity(p.Target.Pools[name]); promised > 0 && has > 0 && promised+taken > has {
			l.Warnf("teams", "pool %s has %d GPUs, of which workloads without a team take %d behind the queues' back, so the %d that are guaranteed may not be free; give those workloads a team",
				name, has, taken, promised)
		}
	}
}
