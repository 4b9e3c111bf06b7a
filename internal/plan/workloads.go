package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/place"
	"github.com/gpukube/gpukube/internal/problem"
	"github.com/gpukube/gpukube/internal/stackconfig"
	"github.com/gpukube/gpukube/internal/team"
)

// SampleOn reports whether the sample is run.
func (p *Plan) SampleOn() bool {
	_, off := problem.Match(p.Sample.Kind, []string{"none", "false", "off", "no"})
	return !off
}

func (p *Plan) placeWorkloads() {
	l := &p.Problems
	if p.SampleOn() {
		sample := place.Sample{Kind: p.Sample.Kind, Pool: p.Sample.Pool}
		if p.Sample.Image != "" {
			sample.Image = &p.Sample.Image
		}
		p.Workloads = append(p.Workloads, Workload{KindSample, place.Pod{Path: KindSample, Name: KindSample, Image: sample.Image}, 1, sample.Place(l, p.Target)})
	} else if p.Sample != (stackconfig.Sample{Kind: p.Sample.Kind}) {
		l.Errorf("sample.kind", "is none, so the sample's other keys would go unused; remove them, or choose cuda")
	}
	for name, s := range ordered.All(p.Services) {
		service := place.Service{
			Pod: p.pod("services", name, s.Workload), Replicas: s.Replicas, Port: s.Port, HealthPath: s.HealthPath,
			Expose: s.Expose, AllowedCIDRs: s.AllowedCIDRs, OwnCommand: len(s.Command) > 0,
		}
		p.Workloads = append(p.Workloads, Workload{KindService, service.Pod, service.ReplicaCount(), service.Place(l, p.Target)})
	}
	for name, j := range ordered.All(p.Jobs) {
		job := place.Job{Pod: p.pod("jobs", name, j.Workload), Nodes: j.Nodes, Retries: j.Retries, Timeout: j.Timeout}
		p.Workloads = append(p.Workloads, Workload{KindJob, job.Pod, job.NodeCount(), job.Place(l, p.Target)})
		if _, taken := p.Services[name]; taken {
			l.Errorf(job.Path, "%s is also a service's name; rename one of the two", name)
		}
	}
	p.checkMounts()
	p.checkCrowding()
}

// teamOf is the team whose queue a workload goes through: the one it names, or whose namespace it names.
func (p *Plan) teamOf(w stackconfig.Workload) string {
	if _, isTeam := p.Teams[w.Namespace]; isTeam {
		return cmp.Or(w.Team, w.Namespace)
	}
	return w.Team
}

func (p *Plan) pod(key, name string, w stackconfig.Workload) place.Pod {
	l := &p.Problems
	pod := place.Pod{
		Path: key + "." + name, Name: name, Image: &w.Image, Env: ordered.Keys(w.Env), EnvFrom: w.EnvFrom, ServiceAccount: w.ServiceAccount,
		Namespace: w.Namespace, Team: p.teamOf(w), GPUs: w.GPUs, CPU: string(w.CPU), Memory: string(w.Memory),
		Pool: w.Pool, GPUType: w.GPUType, NodeSelector: w.NodeSelector, Mounts: map[string]place.Volume{},
	}
	if name == KindSample {
		l.Errorf(pod.Path, "the name sample is taken by the job that proves the GPU; choose another")
	}
	if _, known := p.Teams[w.Team]; w.Team != "" && !known {
		l.Errorf(pod.Path+".team", "%q is not in teams; %s", w.Team, problem.Suggest(w.Team, ordered.Keys(p.Teams)))
	}
	p.checkNamespace(pod.Path, w.Namespace)
	for at, volume := range ordered.All(w.Mounts) {
		if claim, ok := p.Claims[volume]; ok {
			pod.Mounts[at] = claim.Volume
		} else {
			l.Errorf(pod.Path+".mounts."+at, "%q is not in volumes; %s", volume, problem.Suggest(volume, ordered.Keys(p.Volumes)))
		}
	}
	return pod
}

func (p *Plan) checkNamespace(path, name string) {
	if name != place.DefaultNamespace && team.ReservedNamespace(name) {
		p.Problems.Errorf(path+".namespace", "%s belongs to the cluster's own parts; choose another", name)
	}
}

// Namespaces lists the namespaces that the workloads and volumes need, beside the teams' and the default one.
func (p *Plan) Namespaces() []string {
	names := map[string]bool{}
	for _, w := range p.Workloads {
		names[w.Pod.NamespaceName()] = true
	}
	for _, claim := range p.Claims {
		names[claim.NamespaceName()] = true
	}
	return slices.DeleteFunc(ordered.Keys(names), func(name string) bool {
		_, isTeam := p.Teams[name]
		return isTeam || name == place.DefaultNamespace
	})
}

// checkCrowding warns where services that each fit alone do not fit together.
func (p *Plan) checkCrowding() {
	type group struct {
		pools []string
		terms []string
		gpus  int
	}
	groups := map[string]*group{}
	for _, w := range p.Workloads {
		if w.Kind != KindService || w.Refused || w.Size.GPUs == 0 || w.Pods <= 0 {
			continue
		}
		key := strings.Join(w.Pools, " ")
		if groups[key] == nil {
			groups[key] = &group{pools: w.Pools}
		}
		g := groups[key]
		g.gpus, g.terms = g.gpus+w.Pods*w.Size.GPUs, append(g.terms, fmt.Sprintf("%s %d x %d", w.Pod.Name, w.Pods, w.Size.GPUs))
	}
	keys := ordered.Keys(groups)
	for _, key := range keys {
		pools, all, has := groups[key].pools, group{}, 0
		for _, name := range pools {
			has += cmp.Or(team.Capacity(p.Target.Pools[name]), 1<<30)
		}
		for _, other := range keys {
			if g := groups[other]; !slices.ContainsFunc(g.pools, func(name string) bool { _, in := slices.BinarySearch(pools, name); return !in }) {
				all.gpus, all.terms = all.gpus+g.gpus, append(all.terms, g.terms...)
			}
		}
		if len(pools) > 0 && len(all.terms) > 1 && all.gpus > has {
			p.Problems.Warnf("services", "together they need %d GPUs (%s), and %s can have %d, so some stay Pending and up times out; raise maxNodes, or lower replicas",
				all.gpus, problem.And(all.terms), problem.And(pools), has)
		}
	}
}

func (p *Plan) checkRegistries() {
	used, hosts := map[string]bool{}, map[string]string{}
	for _, w := range p.Workloads {
		if w.Pod.Image != nil {
			used[place.RegistryOf(*w.Pod.Image)] = true
		}
	}
	for address, registry := range ordered.All(p.Registries) {
		path, host := "registries."+address, place.RegistryHost(address)
		switch {
		case registry.Username == "" || registry.Password == "":
			p.Problems.Errorf(path, "needs both username and password; with --path, write the host in brackets: registries[%q].password", address)
		case hosts[host] != "":
			p.Problems.Errorf(path, "is the same registry as %s; keep one", hosts[host])
		case !used[host]:
			p.Problems.Warnf(path, "no workload has an image from %s, so these credentials go unused", host)
		}
		hosts[host] = address
		p.requireSecret("registries", path+".password", registry.Password != "")
	}
}

// RegistryFor finds the credentials that an image needs.
func (p *Plan) RegistryFor(image string) (host string, registry stackconfig.Registry, ok bool) {
	host = place.RegistryOf(image)
	for address, registry := range p.Registries {
		if image != "" && place.RegistryHost(address) == host {
			return host, registry, true
		}
	}
	return "", stackconfig.Registry{}, false
}
