package cluster

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/pool"
	"github.com/gpukube/gpukube/internal/problem"
)

// OVH is what is asked of OVHcloud alone.
type OVH struct {
	ProjectID string
	// Joined says that the pools are added to a cluster that exists.
	Joined             bool
	DeletionProtection bool
}

var (
	ovhRegion  = regexp.MustCompile(`^[A-Z]{2,3}([0-9]{1,2}|(-[A-Z]+)+(-[0-9])?)$`)
	ovhProject = regexp.MustCompile(`^[0-9a-f]{32}$`)
)

// Resolve checks an OVHcloud cluster.
func (o OVH) Resolve(l *problem.List, spec Spec) Cluster {
	if !ovhProject.MatchString(o.ProjectID) {
		l.Errorf("ovh.projectId", "%q is not a Public Cloud project's ID; copy its 32 hexadecimal digits from the control panel", o.ProjectID)
	}
	site := pool.Site{Platform: catalog.PlatformOf(gpu.OVH)}
	site.Region = region(l, spec.LocationKey, strings.ToUpper(strings.TrimSpace(spec.Location)), ovhRegion, site.Platform)
	if slices.Contains(catalog.OVHStandardRegions, site.Region) && !o.Joined {
		l.Errorf(spec.LocationKey, "%s has only the Standard plan, whose networks gpukube does not build; use %s",
			site.Region, problem.Or(site.Platform.AllZones().Regions()))
	}
	c := resolve(l, spec, site)
	if !o.Joined {
		return c
	}
	for key, set := range ordered.All(map[string]bool{
		"clusterName": spec.Name != "", "kubernetesVersion": spec.KubernetesVersion != "",
		"systemPool": spec.SystemPool != gpu.SystemPool{}, "deletionProtection": o.DeletionProtection,
	}) {
		if set {
			l.Errorf(key, "has no effect with ovh.clusterId, which only adds GPU pools; remove one of the two")
		}
	}
	c.System = pool.Pool{}
	c.Joined = true
	return c
}
