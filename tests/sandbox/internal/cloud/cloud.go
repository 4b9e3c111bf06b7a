// Package cloud is what the providers' APIs would be: it remembers the resources of a run, refuses what a
// cloud would refuse, invents what a cloud would compute, and gives clusters their nodes.
package cloud

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/gpukube/gpukube/tests/sandbox/internal/cluster"
	"github.com/gpukube/gpukube/tests/sandbox/internal/machines"
	"github.com/gpukube/gpukube/tests/sandbox/internal/props"
)

// Account is where a provider was told to work.
type Account struct{ Project, Region, Zone string }

// Resource is something that exists in a cloud.
type Resource struct {
	Type string `json:"type"`
	ID   string `json:"id"`
	Name string `json:"name"`

	account Account
	inputs  props.Map
	outputs props.Map
	// external is true of a cluster that the stack found and did not make.
	external bool
	// parent is the cluster that a pool, an add-on or a grant belongs to.
	parent *Resource
	// plane is set on clusters.
	plane *cluster.Cluster
	pools []*pool
}

func (r *Resource) input(path string) string { return props.Text(r.inputs, path) }

func (r *Resource) output(path string) string { return props.Text(r.outputs, path) }

// Cloud holds the resources of every provider in one run.
type Cloud struct {
	// Pods overrides the fate of pods in every cluster.
	Pods cluster.PodRules

	dir         string
	data        *machines.Data
	credentials *cluster.Credentials

	mu        sync.Mutex
	resources []*Resource
	deleted   map[string]bool // by ID
	// spare is the control plane that is shown while no cluster exists, and that the next cluster takes.
	spare   *cluster.Cluster
	planes  int
	plain   int
	faults  []fault
	quotas  map[string]float64
	subnets map[string]string // zones of subnets that no stack made
}

// New returns an empty cloud whose clusters keep their files under dir.
func New(dir string, data *machines.Data, credentials *cluster.Credentials) *Cloud {
	return &Cloud{
		dir: dir, data: data, credentials: credentials,
		deleted: map[string]bool{}, quotas: map[string]float64{}, subnets: map[string]string{},
	}
}

// Change is a create or an update, as a provider sends it.
type Change struct {
	Type    string
	Account Account
	// ID and OldInputs are empty in a create.
	ID        string
	OldInputs props.Map
	Inputs    props.Map
	// Outputs are the planned ones, blank where the cloud computes them. Apply fills them in.
	Outputs props.Map
}

// Apply makes a change and returns the resource's ID once its cluster and nodes, if it has any, are ready.
func (c *Cloud) Apply(change Change) (string, error) {
	c.mu.Lock()
	id, plane, err := c.apply(change)
	c.mu.Unlock()
	if err == nil && plane != nil {
		err = plane.AwaitNodes()
	}
	return id, err
}

func (c *Cloud) apply(change Change) (string, *cluster.Cluster, error) {
	kind := kinds[change.Type]
	r := &Resource{Type: change.Type, ID: change.ID, account: change.Account, inputs: change.Inputs, outputs: change.Outputs}
	r.Name = cmp.Or(r.input("nodeGroupName"), r.input("addonName"), r.input("accountId"), r.input("name"))
	old := c.find(change.Type, change.ID)
	if change.ID != "" && old == nil {
		return "", nil, fmt.Errorf("%s was not found: it has been deleted outside Pulumi", change.ID)
	}
	if err := c.admit(r, old); err != nil {
		return "", nil, err
	}
	if old != nil {
		r.plane = old.plane
	} else if kind.isCluster {
		var err error
		if r.plane, err = c.sparePlane(); err != nil {
			return "", nil, err
		}
	}
	c.compute(r, old)
	if err := c.planPools(r, old, change.OldInputs); err != nil {
		return "", nil, err
	}
	if old != nil {
		*old = *r // Its children point to it.
	} else {
		c.add(r)
	}
	c.publish(r)
	return r.ID, r.controlPlane(), nil
}

func (c *Cloud) add(r *Resource) {
	c.resources = append(c.resources, r)
	if r.plane == c.spare {
		c.spare = nil
	}
}

func (r *Resource) controlPlane() *cluster.Cluster {
	if r.parent != nil {
		return r.parent.plane
	}
	return r.plane
}

func (c *Cloud) find(token, id string) *Resource {
	for _, r := range c.resources {
		if r.Type == token && r.ID == id {
			return r
		}
	}
	return nil
}

// Read brings a resource's inputs and outputs up to date with what scaling did, and reports whether it exists.
// A resource that this run has never seen is taken to exist as given.
func (c *Cloud) Read(token, id string, inputs, outputs props.Map) (bool, error) {
	c.mu.Lock()
	r, gone := c.find(token, id), c.deleted[id]
	var err error
	if r == nil && !gone && token == ovhCluster {
		r, err = c.adoptOVHCluster(id)
	}
	if r == nil {
		c.mu.Unlock()
		return !gone, err
	}
	plane := r.controlPlane()
	if r.Type == ovhCluster {
		for key, value := range r.outputs {
			outputs[key] = value
		}
	}
	r.reportSize(inputs, outputs)
	c.mu.Unlock()
	if plane != nil {
		err = plane.AwaitNodes()
	}
	return true, err
}

// Delete removes a resource unless something still uses it. Deleting what is gone succeeds.
func (c *Cloud) Delete(token, id string) error {
	c.mu.Lock()
	r := c.find(token, id)
	if r == nil {
		c.mu.Unlock()
		return nil
	}
	err := c.checkUnused(r)
	if err == nil {
		c.remove(r)
	}
	c.mu.Unlock()
	if err == nil && r.parent != nil {
		return r.parent.plane.AwaitNodes()
	}
	return err
}

// remove drops a resource, and with a cluster all that belongs to it.
func (c *Cloud) remove(r *Resource) {
	c.resources = slices.DeleteFunc(c.resources, func(other *Resource) bool {
		gone := other == r || other.parent == r
		c.deleted[other.ID] = c.deleted[other.ID] || gone
		return gone
	})
	if r.plane != nil {
		r.plane.Stop()
	} else if r.parent != nil {
		r.parent.plane.SetGroups(r.ID)
		if r.Name == ebsAddon {
			r.parent.plane.SetDiskDriver(ebsDriver, false)
		}
	}
}

// Resources lists what stacks have made and not deleted, oldest first.
func (c *Cloud) Resources() []Resource {
	c.mu.Lock()
	defer c.mu.Unlock()
	all := []Resource{}
	for _, r := range c.resources {
		if !r.external {
			all = append(all, *r)
		}
	}
	return all
}

func randomID(length int) string {
	bytes := make([]byte, length)
	_, _ = rand.Read(bytes) // It never fails.
	return fmt.Sprintf("%x", bytes)[:length]
}

// shortType is the last part of a token, in lower case.
func shortType(token string) string { return strings.ToLower(token[strings.LastIndex(token, ":")+1:]) }
