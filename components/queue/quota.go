package queue

import (
	"maps"
	"slices"
	"strconv"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/pool"
	"github.com/gpukube/gpukube/internal/team"
)

// plenty is the quota of what is not rationed. Kueue holds a pod back for any resource that its queue
// does not cover, so all that our pods, or most others, ask for is listed.
var plenty = map[string]string{"cpu": "1M", "memory": "1Pi", "ephemeral-storage": "1Pi", pool.EFAResource: "1M", pool.HugePagesResource: "1Pi"}

// anyPool stands for the GPU nodes of a cluster whose pools are not described.
const anyPool = "any"

// unknownCapacity is the quota of a pool whose size is unknown. Only the start timeout then holds a job back.
const unknownCapacity = 100_000

// flavor is a pool as Kueue knows it.
type flavor struct {
	pool     string
	resource pulumi.Resource
}

func flavorName(pool string) string { return "gpukube-" + pool }

// flavors lists the pools in the order in which Kueue tries them: the system pool, so that a pod without
// GPUs takes no GPU node, then whole cards, and slices last.
func (b *builder) flavors(kueue pulumi.Resource) ([]flavor, error) {
	target := b.args.Target
	specs, names := map[string]flavorSpec{pool.System: {Labels: target.System.Selector}}, ordered.Keys(target.Pools)
	for name, nodes := range target.Pools {
		spec := flavorSpec{Labels: maps.Collect(maps.All(nodes.Selector)), Taints: nodes.Taints, Tolerations: pool.Tolerations(nodes)}
		if card, ok := nodes.Labels[gpu.TypeLabel]; ok {
			spec.Labels[gpu.TypeLabel] = card
		}
		specs[name] = spec
	}
	if len(names) == 0 {
		names, specs[anyPool] = []string{anyPool}, flavorSpec{Tolerations: pool.Tolerations()}
	}
	var all []flavor
	for _, name := range append([]string{pool.System}, wholeCardsFirst(target, names)...) {
		made, err := register(b, name, "ResourceFlavor", metadata{Name: flavorName(name)}, specs[name], kueue)
		if err != nil {
			return nil, err
		}
		all = append(all, flavor{name, made})
	}
	return all, nil
}

func wholeCardsFirst(target gpu.Target, names []string) []string {
	whole := func(name string) bool { return target.Pools[name].Sharing == gpu.Sharing{} }
	return slices.Concat(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !whole(name) }), slices.DeleteFunc(slices.Clone(names), whole))
}

// clusterQueue guarantees so many GPUs in each pool, lends those that are idle, and takes them back.
func (b *builder) clusterQueue(name string, from []string, guaranteed map[string]int, borrow bool, flavors []flavor) (pulumi.Resource, error) {
	group := resourceGroup{Covered: append([]string{gpu.Resource}, ordered.Keys(plenty)...)}
	var after []pulumi.Resource
	for _, f := range flavors {
		quotas := []quota{{Name: gpu.Resource, Nominal: strconv.Itoa(guaranteed[f.pool])}}
		if !borrow {
			quotas[0].BorrowingLimit = "0"
		}
		for resource, amount := range ordered.All(plenty) {
			quotas = append(quotas, quota{Name: resource, Nominal: amount})
		}
		group.Flavors, after = append(group.Flavors, flavorQuota{flavorName(f.pool), quotas}), append(after, f.resource)
	}
	spec := clusterQueueSpec{Cohort: "gpukube", Namespaces: namespaces(from...), ResourceGroups: []resourceGroup{group}}
	// A job that could use several pools takes its team's own GPUs before it borrows.
	spec.Preemption.Reclaim, spec.Fungibility.WhenCanBorrow = "Any", "TryNextFlavor"
	return register(b, name, "ClusterQueue", metadata{Name: name}, spec, after...)
}

// sharedQueue holds the GPUs that no team is guaranteed, for multi-node jobs outside the teams and for borrowers.
func (b *builder) sharedQueue(flavors []flavor) error {
	spare := map[string]int{}
	for _, f := range flavors[1:] {
		has, promised := team.Capacity(b.args.Target.Pools[f.pool]), team.Guaranteed(b.args.Teams, f.pool)
		if spare[f.pool] = max(has-promised, 0); has == 0 && promised == 0 {
			spare[f.pool] = unknownCapacity
		}
	}
	queue, err := b.clusterQueue(team.SharedQueue, b.args.Namespaces, spare, true, flavors)
	if err != nil {
		return err
	}
	for _, namespace := range b.args.Namespaces {
		if _, err := register(b, "shared-"+namespace, "LocalQueue", metadata{team.SharedQueue, namespace}, localQueueSpec{team.SharedQueue}, queue); err != nil {
			return err
		}
	}
	return nil
}
