// Package cluster checks what is asked of a cluster as a whole, and resolves its pools. The plan and the
// cluster components both go through it, so they accept and refuse the same.
package cluster

import (
	"cmp"
	"regexp"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/pool"
	"github.com/gpukube/gpukube/internal/problem"
	"github.com/gpukube/gpukube/internal/syntax"
)

// Spec is what every platform is asked for.
type Spec struct {
	// Component is the component's name, which starts the name of every node group.
	Component string
	// Location is a region, or on GKE also a zone. LocationKey is what the user calls it.
	Location, LocationKey string

	Name              string
	KubernetesVersion string
	NetworkCIDR       string
	AllowedCIDRs      []string
	PrivateEndpoint   bool
	Labels            map[string]string
	SystemPool        gpu.SystemPool
	GPUPools          map[string]gpu.Pool
}

// Cluster is a Spec with its defaults filled in.
type Cluster struct {
	pool.Layout
	// Version is the minor that a new cluster gets. VersionNamed says that the user asked for it; any
	// other is left alone once the cluster exists.
	Version      catalog.Version
	VersionNamed bool
	// Network is the range of the VPC, where gpukube makes one.
	Network Network
	// Joined says that only the GPU pools are ours.
	Joined bool
}

// Target describes the cluster to whatever is deployed on it.
func (c Cluster) Target() gpu.Target {
	if !c.VersionNamed {
		return c.Layout.Target(!c.Joined, "")
	}
	return c.Layout.Target(!c.Joined, c.Version.Minor)
}

const (
	// LongestName is the limit of GKE, which is the strictest.
	LongestName = 40
	// longestComponent leaves room in the 30 characters of a Google service account.
	longestComponent = 16
)

func resolve(l *problem.List, spec Spec, site pool.Site) Cluster {
	platform := site.Platform
	site.Prefix = "x"
	if syntax.Name(l, "name", spec.Component, longestComponent) {
		site.Prefix = spec.Component
	}
	if spec.Name != "" {
		syntax.Name(l, "clusterName", spec.Name, LongestName)
	}
	for key, asked := range ordered.All(map[string]bool{
		"networkCidr":     spec.NetworkCIDR != "" && !platform.Can(catalog.Network),
		"allowedCidrs":    len(spec.AllowedCIDRs) > 0 && !platform.Can(catalog.APIAccess),
		"privateEndpoint": spec.PrivateEndpoint && !platform.Can(catalog.APIAccess),
		"labels":          len(spec.Labels) > 0 && !platform.Can(catalog.CloudLabels),
	}) {
		if asked {
			l.Errorf(key, "gpukube cannot set this on %s; remove it", platform.Title)
		}
	}
	if platform.Can(catalog.APIAccess) {
		checkAccess(l, spec, platform)
	}
	if platform.Can(catalog.CloudLabels) {
		CheckLabels(l, spec.Labels, platform)
	}
	return Cluster{
		Version:      version(l, platform, cmp.Or(spec.KubernetesVersion, catalog.DefaultKubernetes)),
		VersionNamed: spec.KubernetesVersion != "",
		Layout:       pool.Resolve(l, site, spec.SystemPool, spec.GPUPools),
	}
}

// region checks the spelling of a region, and returns "" for one that is refused.
func region(l *problem.List, key, text string, form *regexp.Regexp, platform catalog.Platform) string {
	switch known := platform.AllZones().Regions(); {
	case text == "":
		l.Errorf(key, "is missing; set it to a region such as %s", platform.MainRegion)
	case !form.MatchString(text):
		l.Errorf(key, "%q is not a region of %s; %s", text, platform.Title, problem.Suggest(text, known))
	default:
		return text
	}
	return ""
}
