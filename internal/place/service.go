package place

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/problem"
	"github.com/gpukube/gpukube/internal/syntax"
)

// Who can reach a service.
const (
	ExposeCluster  = "cluster"
	ExposeInternal = "internal"
	ExposePublic   = "public"
)

// Exposures lists them, the default first.
var Exposures = []string{ExposeCluster, ExposeInternal, ExposePublic}

const mostPods = 10000

// Service is a workload that keeps running.
type Service struct {
	Pod
	Replicas     *int
	Port         int
	HealthPath   string
	Expose       string
	AllowedCIDRs []string
	// OwnCommand says that the image's own program is not the one that runs.
	OwnCommand bool
}

// ReplicaCount is the number of pods.
func (s Service) ReplicaCount() int {
	if s.Replicas == nil {
		return 1
	}
	return *s.Replicas
}

// Exposure is Expose with its spelling settled.
func (s Service) Exposure() string {
	exposure, _ := problem.Match(cmp.Or(s.Expose, ExposeCluster), Exposures)
	return exposure
}

// Place checks the service and finds its pools.
func (s Service) Place(l *problem.List, target gpu.Target) Placement {
	placement, replicas := place(l, target, s.Pod, shape{follows: true}), s.ReplicaCount()
	switch {
	case replicas < 0 || replicas > mostPods:
		l.Errorf(s.Path+".replicas", "%d is out of range; use 0 to %d", replicas, mostPods)
	case placement.Refused:
	case replicas > placement.Room:
		var sums []string
		for _, name := range placement.Pools {
			nodes := NodesOf(target, name)
			sums = append(sums, fmt.Sprintf("%s has %s x %d", name, problem.Count(nodes.MaxNodes, "node"), placement.Size.perNode(nodes)))
		}
		l.Warnf(s.Path+".replicas", "only %d of %d replicas fit (%s), so the rest stay Pending and up does not wait for any; raise maxNodes, or lower replicas",
			placement.Room, replicas, strings.Join(sums, " + "))
	case replicas == 1 && s.StopsFirst():
		l.Notef(s.Path, "an update stops the one pod before it starts the next, so the service is down until that has loaded; two replicas avoid this")
	}
	s.refuseSharedDisks(l, "replicas", replicas)
	if s.Image != nil && vectorAdd.MatchString(*s.Image) && !s.OwnCommand {
		l.Warnf(s.Path+".image", "%s exits after a few seconds, so as a service it would crash-loop; make it a job", *s.Image)
	}
	s.checkPort(l, catalog.PlatformOf(target.Platform))
	return placement
}

// StopsFirst reports whether a new pod may need the very GPU or disk that the old one holds.
func (s Service) StopsFirst() bool { return s.GPUCount() > 0 || len(s.Disks()) > 0 }

// NodesOf finds one of a placement's pools, which may be the system pool.
func NodesOf(target gpu.Target, name string) gpu.Nodes {
	if nodes, ok := target.Pools[name]; ok {
		return nodes
	}
	return target.System
}

func (s Service) checkPort(l *problem.List, platform catalog.Platform) {
	exposure, known := problem.Match(s.Exposure(), Exposures)
	feature := map[string]catalog.Feature{ExposeInternal: catalog.InternalService, ExposePublic: catalog.PublicService}[exposure]
	switch {
	case s.Port < 0 || s.Port > 65535:
		l.Errorf(s.Path+".port", "%d is not a port; use 1 to 65535", s.Port)
	case s.Port == 0 && (s.HealthPath != "" || s.Expose != ""):
		l.Errorf(s.Path+".port", "is missing, and healthPath and expose need it; give the port that the program listens on")
	}
	if s.HealthPath != "" && (!strings.HasPrefix(s.HealthPath, "/") || strings.ContainsAny(s.HealthPath, " \t\r\n")) {
		l.Errorf(s.Path+".healthPath", "%q is not a URL's path; write one such as /health", s.HealthPath)
	}
	switch {
	case !known:
		l.Errorf(s.Path+".expose", "%q is not a way to expose a service; %s", s.Expose, problem.Suggest(s.Expose, Exposures))
	case feature != "" && !platform.Can(feature):
		l.Errorf(s.Path+".expose", "gpukube cannot make %s on %s; use cluster, behind an ingress of your own", feature, platform.Title)
	case exposure == ExposePublic && len(s.AllowedCIDRs) == 0:
		l.Errorf(s.Path+".allowedCidrs", "is missing, and a public service needs it; list who may call, or [0.0.0.0/0] for the whole internet")
	case exposure == ExposeCluster && len(s.AllowedCIDRs) > 0:
		l.Errorf(s.Path+".allowedCidrs", "has no effect on a service that only the cluster can reach; set expose to internal or public, or remove it")
	}
	for i, text := range s.AllowedCIDRs {
		syntax.CIDR(l, fmt.Sprintf("%s.allowedCidrs[%d]", s.Path, i), text)
	}
}
