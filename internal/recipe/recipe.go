// Package recipe decides how the GPU Operator is set up on a cluster: who owns the driver, the container
// toolkit and the device plugin, and the chart values that follow.
package recipe

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/pool"
	"github.com/gpukube/gpukube/internal/problem"
)

// Namespace is where the operator runs.
const Namespace = "gpu-operator"

// GKEDriverDir is where the driver lies on a GKE node, whose root file system is read-only.
const GKEDriverDir = "/home/kubernetes/bin/nvidia"

// Request is what the user asks of the operator.
type Request struct {
	Version string
	// Values are merged over ours.
	Values map[string]any
	// HasNFD says that the cluster runs node feature discovery already.
	HasNFD bool
}

// Recipe is one set-up of the operator.
type Recipe struct {
	Version string
	// Installer says that Google's driver installer must run beside the operator.
	Installer bool
	Values    Values
}

// Resolve checks a request, and derives the recipe for a cluster.
func Resolve(l *problem.List, target gpu.Target, request Request) Recipe {
	version := checkVersion(l, request.Version, target.KubernetesVersion)
	r := Recipe{Version: version, Installer: target.Platform == gpu.GKE && !GKEOwnsPlugin(target)}
	r.Values = values(target, version, request.HasNFD)
	if r.Installer {
		for name, nodes := range ordered.All(target.Pools) {
			if nodes.Labels[pool.GKEOptOutLabel] != "true" {
				l.Errorf("gpuPools."+name+".labels", "lacks %s=true, which other pools have, so GKE's device plugin and the operator's would both run; label all pools or none", pool.GKEOptOutLabel)
			}
		}
	}
	for name, nodes := range ordered.All(target.Pools) {
		if nodes.Sharing != (gpu.Sharing{}) && !r.Values.DevicePlugin.Enabled && !target.Owned {
			l.Errorf("gpuPools."+name+".sharing", "needs the operator's device plugin, but GKE's own runs on nodes without the label %s=true; label them, or remove sharing", pool.GKEOptOutLabel)
		}
	}
	if target.Owned {
		checkOwners(l, target.Platform, r.Values, request.Values)
	}
	checkTolerations(l, request.Values)
	return r
}

// GKEOwnsPlugin reports whether GKE installs the driver and runs the device plugin itself.
func GKEOwnsPlugin(target gpu.Target) bool {
	return target.Platform == gpu.GKE && !slices.ContainsFunc(slices.Collect(maps.Values(target.Pools)), func(n gpu.Nodes) bool {
		return n.Labels[pool.GKEOptOutLabel] == "true"
	})
}

func checkVersion(l *problem.List, text, kubernetes string) string {
	const key = "operator.version"
	version := "v" + strings.TrimPrefix(cmp.Or(text, catalog.Operator.Version), "v")
	if semver.Canonical(version) != version {
		l.Errorf(key, "%q is not a chart's version; write one such as %s", text, catalog.Operator.Version)
		return catalog.Operator.Version
	}
	var supports catalog.OperatorRange
	for _, r := range catalog.OperatorRanges {
		if semver.Compare(r.From, version) <= 0 {
			supports = r
		}
	}
	covers := func(r catalog.OperatorRange) bool {
		return semver.Compare("v"+r.Oldest, "v"+kubernetes) <= 0 && semver.Compare("v"+kubernetes, "v"+r.Newest) <= 0
	}
	switch {
	case supports.From == "":
		l.Errorf(key, "%s is too old for gpukube's values; use %s", version, catalog.Operator.Version)
	case semver.Compare(version, catalog.NewestOperator) > 0:
		l.Warnf(key, "%s is newer than the catalog of %s, so it is not checked", version, catalog.Date)
	case kubernetes != "" && !covers(supports):
		fix := "choose one of those, or name a newer operator.version"
		if i := slices.IndexFunc(catalog.OperatorRanges, covers); i >= 0 {
			fix = "choose one of those, or set operator.version to " + catalog.OperatorRanges[i].From
		}
		l.Errorf("kubernetesVersion", "operator %s does not support %s, only %s to %s; %s", version, kubernetes, supports.Oldest, supports.Newest, fix)
	}
	return version
}

// checkOwners refuses values that would leave a part of the GPU stack with two owners, or with none.
func checkOwners(l *problem.List, platform gpu.Platform, ours Values, theirs map[string]any) {
	for part, enabled := range ordered.All(map[string]bool{"driver": ours.Driver.Enabled, "toolkit": ours.Toolkit.Enabled, "devicePlugin": ours.DevicePlugin.Enabled}) {
		wanted, set := lookup(theirs, part, "enabled").(bool)
		switch path := "operator.values." + part + ".enabled"; {
		case !set || wanted == enabled:
		case wanted && platform == gpu.EKS:
			l.Errorf(path, "the NVIDIA image of EKS brings its own %s, and the operator has no driver for Amazon Linux; remove this value", part)
		case wanted:
			l.Errorf(path, "GKE's nodes get their %s from Google, and a second one would clash; remove this value", part)
		default:
			l.Warnf(path, "false leaves the nodes without a %s, so they offer no GPU unless you bring your own", part)
		}
	}
}

// checkTolerations warns of the one way in which Helm's merge surprises: a list replaces a list.
func checkTolerations(l *problem.List, theirs map[string]any) {
	for _, path := range [][]string{{"daemonsets", "tolerations"}, {"node-feature-discovery", "worker", "tolerations"}, {"toolkit", "env"}, {"migManager", "env"}} {
		if lookup(theirs, path...) != nil {
			l.Warnf("operator.values."+strings.Join(path, "."), "this list replaces gpukube's, which the pools rely on; restate its entries (docs/operator.md), or remove it")
		}
	}
}

func lookup(value any, path ...string) any {
	for _, key := range path {
		object, _ := value.(map[string]any)
		value = object[key]
	}
	return value
}

// CheckRepository checks the address of a mirror that serves every chart.
func CheckRepository(l *problem.List, address string) {
	if address == "" {
		return
	}
	switch u, err := url.Parse(address); {
	case err == nil && u.User != nil:
		l.Errorf("chartRepository", "has a user or password in it, which would be stored in clear; log in with helm, and remove them")
	case err != nil || u.Host == "" || !slices.Contains([]string{"https", "http", "oci"}, u.Scheme):
		l.Errorf("chartRepository", "%q is not a repository's address; write https://HOST/PATH or oci://HOST/PATH", address)
	}
}
