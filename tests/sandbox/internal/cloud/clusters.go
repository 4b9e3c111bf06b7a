package cloud

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gpukube/gpukube/tests/sandbox/internal/cluster"
	"github.com/gpukube/gpukube/tests/sandbox/internal/props"
)

// Current returns the newest cluster, or one without nodes while the cloud has none. It may not have started.
func (c *Cloud) Current() (*cluster.Cluster, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if r := c.newestCluster(); r != nil {
		return r.plane, nil
	}
	return c.sparePlane()
}

func (c *Cloud) newestCluster() *Resource {
	for _, r := range slices.Backward(c.resources) {
		if r.plane != nil {
			return r
		}
	}
	return nil
}

func (c *Cloud) sparePlane() (*cluster.Cluster, error) {
	if c.spare == nil {
		plane, err := cluster.New(c.dir, c.planes+1, c.credentials, &c.Pods)
		if err != nil {
			return nil, err
		}
		c.spare, c.planes = plane, c.planes+1
	}
	return c.spare, nil
}

// DeleteCluster deletes the newest cluster and its pools behind Pulumi's back.
func (c *Cloud) DeleteCluster() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	r := c.newestCluster()
	if r == nil {
		return errors.New("no stack has made a cluster")
	}
	c.remove(r)
	return nil
}

// AddNodes adds nodes that belong to no pool to the current cluster.
func (c *Cloud) AddNodes(group cluster.Group) error {
	if err := group.Validate(); err != nil {
		return err
	}
	plane, err := c.Current()
	if err != nil {
		return err
	}
	c.mu.Lock()
	c.plain++
	plane.SetGroups(fmt.Sprint("plain-", c.plain), group)
	c.mu.Unlock()
	return plane.AwaitNodes()
}

// adoptOVHCluster stands for a cluster that someone else made, with one node for system pods.
func (c *Cloud) adoptOVHCluster(id string) (*Resource, error) {
	plane, err := c.sparePlane()
	if err != nil {
		return nil, err
	}
	r := &Resource{Type: ovhCluster, ID: id, Name: "existing", external: true, plane: plane, outputs: props.Map{"name": "existing"}}
	c.compute(r, nil)
	c.add(r)
	plane.SetGroups(id, cluster.Group{Name: "existing", Nodes: 1, CPUs: 4, MemoryGiB: 15})
	return r, nil
}
