// Package place turns a workload into its pools, selector and tolerations, or into its faults.
package place

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/problem"
	"github.com/gpukube/gpukube/internal/syntax"
)

// LongestName leaves room in Kubernetes' 63 characters for a rank's number and a random suffix.
const LongestName = 50

// DefaultNamespace takes the workloads and volumes that name none.
const DefaultNamespace = "default"

// SharedMemory is where every pod gets a memory-backed volume.
const SharedMemory = "/dev/shm"

// Pod is what services and jobs have in common.
type Pod struct {
	// Path is the workload's key, such as services.chat.
	Path, Name string
	// Image is nil where another resource will produce it.
	Image *string
	// Env lists the names of the variables. Their values are not checked, and may be secret.
	Env, EnvFrom   []string
	ServiceAccount string
	Namespace      string
	Team           string
	GPUs           *int
	CPU, Memory    string
	Mounts         map[string]Volume

	Pool         string
	GPUType      gpu.Type
	NodeSelector map[string]string
}

// NamespaceName is the namespace that the pod runs in.
func (p Pod) NamespaceName() string { return cmp.Or(p.Team, p.Namespace, DefaultNamespace) }

// GPUCount is the number of GPUs that each pod asks for.
func (p Pod) GPUCount() int {
	if p.GPUs == nil {
		return 1
	}
	return *p.GPUs
}

// UsesBucket reports whether the pod needs a cloud identity.
func (p Pod) UsesBucket() bool {
	for _, volume := range p.Mounts {
		if volume.IsBucket {
			return true
		}
	}
	return false
}

// Account is the pod's service account, and whether it is ours to make. A pod that mounts a bucket gets
// one of its own, so that no other pod in the namespace can reach the bucket.
func (p Pod) Account() (name string, ours bool) {
	if p.ServiceAccount == "" && p.UsesBucket() {
		return p.Name, true
	}
	return p.ServiceAccount, false
}

var envName = regexp.MustCompile(`^[-._a-zA-Z][-._a-zA-Z0-9]*$`)

// takenNames lists the objects that a workload of the same name would take over, and on destroy delete.
var takenNames = map[string]string{
	"default": "every namespace's own service account", "kubernetes": "the API server's Service", "gpukube-sample": "the job that proves the GPU",
}

func (p Pod) check(l *problem.List) {
	syntax.Name(l, p.Path, p.Name, LongestName)
	if owner, taken := takenNames[p.Name]; taken {
		l.Errorf(p.Path, "the name %s is taken by %s; choose another", p.Name, owner)
	}
	checkImage(l, p.Path+".image", p.Image)
	syntax.Namespace(l, p.Path+".namespace", p.Namespace)
	if p.Team != "" && p.Namespace != "" && p.Team != p.Namespace {
		l.Errorf(p.Path+".namespace", "%s is given beside team %s, which has a namespace of its own; keep one", p.Namespace, p.Team)
	}
	if p.ServiceAccount != "" {
		syntax.Object(l, p.Path+".serviceAccount", p.ServiceAccount)
	}
	for i, secret := range p.EnvFrom {
		syntax.Object(l, fmt.Sprintf("%s.envFrom[%d]", p.Path, i), secret)
	}
	seen := map[string]bool{}
	for _, name := range p.Env {
		if !envName.MatchString(name) {
			l.Errorf(p.Path+".env", "%q is not a variable's name; use letters, digits, _ - and ., and start with no digit", name)
		} else if seen[name] {
			l.Errorf(p.Path+".env", "%s is given both plain and secret; keep one", name)
		}
		seen[name] = true
	}
	for at, volume := range ordered.All(p.Mounts) {
		key := p.Path + ".mounts." + at
		switch {
		case !path.IsAbs(at) || strings.Contains(at, ":") || path.Clean(at) == "/":
			l.Errorf(key, "%q is not a place to mount; write an absolute path such as /data, and then the volume's name", at)
		case path.Clean(at) == SharedMemory:
			l.Errorf(key, "%s is mounted from memory already; choose another path", SharedMemory)
		case volume.NamespaceName() != p.NamespaceName():
			l.Errorf(key, "volume %s is in namespace %s, and the pod in %s; set the volume's namespace to %s",
				volume.Name, volume.NamespaceName(), p.NamespaceName(), p.NamespaceName())
		}
	}
}
