package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/place"
	"github.com/gpukube/gpukube/internal/problem"
	"github.com/gpukube/gpukube/internal/stackconfig"
)

// Claim is a volume with what its workloads decide about it.
type Claim struct {
	place.Volume
	// DiskType is the type that the machines of its pod can attach.
	DiskType string
}

func (p *Plan) resolveVolumes() {
	// A volume that names no namespace lies in that of its first workload; place reports any other.
	home := map[string]string{}
	settle := func(w stackconfig.Workload) {
		for _, volume := range w.Mounts {
			home[volume] = cmp.Or(home[volume], w.Team, w.Namespace, place.DefaultNamespace)
		}
	}
	for _, s := range ordered.All(p.Services) {
		settle(s.Workload)
	}
	for _, j := range ordered.All(p.Jobs) {
		settle(j.Workload)
	}
	p.Claims = map[string]Claim{}
	for name, v := range ordered.All(p.Volumes) {
		volume := place.Volume{Name: name, Namespace: v.Namespace, SizeGB: v.SizeGB, Zone: strings.ToLower(v.Zone), ReadOnly: v.ReadOnly}
		volume.IsBucket, volume.Bucket = v.Bucket != "", &v.Bucket
		volume.Check(&p.Problems, p.Target)
		p.checkNamespace(volume.Path(), v.Namespace)
		if site := p.Cluster.Site; volume.Zone != "" && site.Region != "" && site.Platform.Can(catalog.Disks) && !site.InRegion(volume.Zone) {
			p.Problems.Errorf(volume.Path()+".zone", "%q is not a zone of %s; %s", v.Zone, site.Region, problem.Suggest(volume.Zone, site.Platform.AllZones().In(site.Region)))
		}
		volume.Namespace = cmp.Or(v.Namespace, home[name])
		p.Claims[name] = Claim{Volume: volume}
	}
}

// checkMounts looks at each volume together with all the workloads that mount it.
func (p *Plan) checkMounts() {
	users := map[string][]Workload{}
	for _, w := range p.Workloads {
		for _, volume := range ordered.All(w.Pod.Mounts) {
			if have := users[volume.Name]; len(have) == 0 || have[len(have)-1].Pod.Path != w.Pod.Path {
				users[volume.Name] = append(have, w)
			}
		}
	}
	for name, claim := range ordered.All(p.Claims) {
		switch mounting := users[name]; {
		case len(mounting) == 0:
			p.Problems.Warnf(claim.Path(), "no workload mounts it; add it to a workload's mounts, unless pods of your own will use it")
		case claim.IsBucket:
		case len(mounting) > 1:
			p.Problems.Errorf(claim.Path(), "%s and %s may run on different nodes, and a disk attaches to one; use a bucket, or a disk for each",
				mounting[0].Pod.Path, mounting[1].Pod.Path)
		case len(mounting[0].Pools) > 0:
			claim.DiskType = p.Cluster.Platform.DiskTypeFor(place.NodesOf(p.Target, mounting[0].Pools[0]).MachineType)
			p.Claims[name] = claim
		}
	}
}

// HasDisks reports whether the cluster needs a driver for disks.
func (p *Plan) HasDisks() bool {
	for _, claim := range p.Claims {
		if !claim.IsBucket {
			return true
		}
	}
	return false
}

// BucketUsers lists the service accounts that mount each bucket volume, as namespace/name.
func (p *Plan) BucketUsers() map[string][]string {
	users := map[string][]string{}
	for name, claim := range p.Claims {
		if claim.IsBucket {
			users[name] = nil
		}
	}
	for _, w := range p.Workloads {
		account, _ := w.Pod.Account()
		for _, volume := range w.Pod.Mounts {
			if user := w.Pod.NamespaceName() + "/" + account; volume.IsBucket && !slices.Contains(users[volume.Name], user) {
				users[volume.Name] = append(users[volume.Name], user)
			}
		}
	}
	return users
}
