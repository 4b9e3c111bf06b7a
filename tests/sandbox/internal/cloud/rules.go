package cloud

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/gpukube/gpukube/tests/sandbox/internal/props"
)

// The refusals in this file come from a cloud's API, and so only during an update, never a preview.

// admit checks a resource against the others and finds its cluster. old is nil in a create.
func (c *Cloud) admit(r, old *Resource) error {
	kind := kinds[r.Type]
	if kind.maxName > 0 && len(r.Name) > kind.maxName {
		return fmt.Errorf("the name %s is longer than %d characters", r.Name, kind.maxName)
	}
	for _, other := range c.resources {
		differs := func(key string) bool { return other.input(key) != r.input(key) }
		if other != old && other.Type == r.Type && kind.unique != nil && r.input(kind.unique[0]) != "" && !slices.ContainsFunc(kind.unique, differs) {
			return fmt.Errorf("%s %s already exists", shortType(r.Type), r.input(kind.unique[0]))
		}
	}
	if kind.clusterKey != "" {
		var err error
		if r.parent, err = c.clusterNamed(kind.clusterType, r.input(kind.clusterKey)); err != nil {
			return err
		}
	}
	if r.Type == ovhPool && strings.Contains(r.Name, "_") {
		return fmt.Errorf("the pool name %s contains an underscore", r.Name)
	}
	return checkVersion(r, old)
}

func (c *Cloud) clusterNamed(token, name string) (*Resource, error) {
	for _, r := range c.resources {
		if r.Type == token && (r.ID == name || r.Name == name) {
			return r, nil
		}
	}
	if token == ovhCluster && !c.deleted[name] {
		return c.adoptOVHCluster(name)
	}
	return nil, fmt.Errorf("the cluster %s was not found", name)
}

// checkVersion keeps an EKS control plane to one minor at a time, and its nodes from overtaking it.
func checkVersion(r, old *Resource) error {
	minor := func(text string) int {
		v, err := version.ParseGeneric(text)
		if err != nil {
			return 0
		}
		return int(v.Minor())
	}
	wanted := r.input("version")
	switch {
	case wanted == "":
	case r.Type == eksCluster && old != nil:
		if step := minor(wanted) - minor(old.output("version")); step < 0 || step > 1 {
			return fmt.Errorf("unsupported Kubernetes minor version update from %s to %s", old.output("version"), wanted)
		}
	case r.Type == eksGroup && minor(wanted) > minor(r.parent.output("version")):
		return fmt.Errorf("node group version %s is newer than the cluster's, %s", wanted, r.parent.output("version"))
	}
	return nil
}

func (c *Cloud) checkUnused(r *Resource) error {
	if props.Get[bool](r.outputs, "deletionProtection") {
		return errors.New("cannot destroy the cluster while deletionProtection is true")
	}
	for _, user := range c.resources {
		if slices.Contains(kinds[r.Type].usedBy, user.Type) && c.refers(user, r) {
			return fmt.Errorf("%s %s is in use by %s %s", shortType(r.Type), r.ID, shortType(user.Type), user.ID)
		}
	}
	// EKS would let the cluster go and leave the balancer to block the VPC; refusing here names the cause.
	if r.Type == eksCluster {
		if names := r.plane.LoadBalancers(); len(names) > 0 {
			return fmt.Errorf("the load balancers of %s would outlive the cluster and block its VPC", strings.Join(names, ", "))
		}
	}
	return nil
}

// refers reports whether user's inputs, or those of its launch template, point to r.
func (c *Cloud) refers(user, r *Resource) bool {
	if template := c.launchTemplate(user); template != nil && c.refers(template, r) {
		return true
	}
	for key, value := range user.inputs {
		// These hold free text, which may equal a name by chance.
		if key == "name" || key == "tags" || key == "labels" {
			continue
		}
		for _, text := range props.Strings(value) {
			if text != "" && (text == r.ID || text == r.Name || text == r.output("selfLink")) {
				return true
			}
		}
	}
	return false
}
