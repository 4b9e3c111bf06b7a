package cluster

import (
	"regexp"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/problem"
)

var (
	minorSyntax = regexp.MustCompile(`^1\.[1-9][0-9]$`)
	rke2Release = regexp.MustCompile(`^(1\.[0-9]{2})\.[0-9]+\+rke2r[0-9]+$`)
	lostZero    = regexp.MustCompile(`^1\.[3-9]$`)
)

// Minor checks the spelling of a Kubernetes minor, and returns "" for one that is refused.
func Minor(l *problem.List, text string) string {
	minor := strings.TrimPrefix(strings.TrimSpace(text), "v")
	switch {
	case lostZero.MatchString(minor):
		l.Errorf("kubernetesVersion", `%s is what YAML makes of the number %s0; quote the version, such as "%s"`, minor, minor, catalog.DefaultKubernetes)
	case !minorSyntax.MatchString(minor):
		l.Errorf("kubernetesVersion", `%q is not a minor version; write one such as "%s"`, text, catalog.DefaultKubernetes)
	default:
		return minor
	}
	return ""
}

func version(l *problem.List, platform catalog.Platform, text string) catalog.Version {
	const key = "kubernetesVersion"
	release := ""
	if full := rke2Release.FindStringSubmatch(strings.TrimPrefix(text, "v")); full != nil && platform.Name == gpu.RKE2 {
		release, text = "v"+full[0], full[1]
	}
	v, offered := platform.Version(Minor(l, text))
	var minors []string
	for _, known := range platform.Versions {
		minors = append(minors, known.Minor)
	}
	switch {
	case v.Minor == "":
	case !offered && semver.Compare("v"+v.Minor, "v"+minors[0]) < 0:
		l.Errorf(key, "%s no longer offers %s; use %s", platform.Title, v.Minor, problem.Or(minors))
		return catalog.Version{}
	case !offered && platform.Name == gpu.RKE2 && release == "":
		l.Errorf(key, "the catalog has no RKE2 release of %s; name a full one, such as v%s.1+rke2r1", v.Minor, v.Minor)
	case !offered:
		l.Warnf(key, "%s is newer than the catalog of %s, so it is not checked", v.Minor, catalog.Date)
	case v.Extended:
		l.Warnf(key, "%s left standard support on %s, so the control plane costs %s an hour, not %s; use %s",
			v.Minor, v.Ends, catalog.ExtendedControlPlane, catalog.ControlPlane, catalog.DefaultKubernetes)
	case v.Ends != "":
		l.Warnf(key, "%s leaves standard support on %s; move to %s", v.Minor, v.Ends, catalog.DefaultKubernetes)
	}
	if release != "" {
		v.Release = release
	}
	return v
}
