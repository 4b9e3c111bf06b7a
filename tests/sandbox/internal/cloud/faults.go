package cloud

import "slices"

// FaultKind is a way in which a cloud can let a stack down.
type FaultKind string

const (
	// PoolQuota refuses the next create of a matching pool.
	PoolQuota FaultKind = "pool-quota"
	// PoolError lets the next create of a matching OVHcloud pool succeed with the status ERROR and no nodes.
	PoolError FaultKind = "pool-error"
	// Shortage keeps matching pools to a number of nodes, whatever their size.
	Shortage FaultKind = "shortage"
	// Deny refuses the look-ups whose token contains the match, in any letter case.
	Deny FaultKind = "deny"
)

type fault struct {
	kind  FaultKind
	match string
	nodes int
}

// Inject adds a fault; only Shortage reads nodes.
func (c *Cloud) Inject(kind FaultKind, match string, nodes int) error {
	return c.changeFaults(func() { c.faults = append(c.faults, fault{kind, match, nodes}) })
}

// ClearFaults removes every fault and every rule for pods.
func (c *Cloud) ClearFaults() error {
	c.Pods.Clear()
	return c.changeFaults(func() { c.faults = nil })
}

func (c *Cloud) changeFaults(change func()) error {
	c.mu.Lock()
	change()
	for _, r := range c.resources {
		c.publish(r)
	}
	newest := c.newestCluster()
	c.mu.Unlock()
	if newest == nil {
		return nil
	}
	return newest.plane.AwaitNodes()
}

// spendFault reports whether a one-time fault applies to a pool, and removes it if so.
func (c *Cloud) spendFault(kind FaultKind, p *pool) bool {
	i := slices.IndexFunc(c.faults, func(f fault) bool { return f.kind == kind && p.matches(f.match) })
	if i >= 0 {
		c.faults = slices.Delete(c.faults, i, i+1)
	}
	return i >= 0
}
