package place

import (
	"maps"
	"slices"
	"strings"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/pool"
	"github.com/gpukube/gpukube/internal/problem"
	"github.com/gpukube/gpukube/internal/syntax"
)

const (
	productLabel = "nvidia.com/gpu.product"
	zoneLabel    = "topology.kubernetes.io/zone"
	zoneIDLabel  = "topology.k8s.aws/zone-id"
)

// wish is one thing that a workload asks of its nodes.
type wish struct {
	// key and text are the wish as the user wrote it.
	key, text string
	matches   func(candidate) bool
	// atBoot says the same in labels that a node of ours has from boot, so that the pod can wake an
	// empty pool. Where it is nil, the pod names the matching pools.
	atBoot []Requirement
	// asTyped says it on nodes that no pool describes.
	asTyped []Requirement
}

func in(key string, values ...string) []Requirement { return []Requirement{{key, "In", values}} }

func (p Pod) wishes(l *problem.List, target gpu.Target) []wish {
	var all []wish
	if p.Pool != "" {
		all = append(all, poolWish("pool", p.Pool))
	}
	if p.GPUType != "" {
		all = append(all, cardWish("gpuType", string(p.GPUType)))
	}
	for key, value := range ordered.All(p.NodeSelector) {
		if syntax.Label(l, p.Path+".nodeSelector", key, value) {
			w := labelWish(target, key, value)
			w.key, w.text = "nodeSelector", key+"="+value
			all = append(all, w)
		}
	}
	return all
}

func poolWish(key, name string) wish {
	return wish{key: key, text: name, matches: func(c candidate) bool { return c.name == name }}
}

func cardWish(key, name string) wish {
	// The driver's name for a card ends in how it is shared.
	model, profile, partitioned := strings.Cut(name, "-MIG-")
	model, sliced := strings.CutSuffix(model, "-SHARED")
	types, products := []string{strings.ToLower(model)}, []string{name}
	if found := catalog.GPUsNamed(model); len(found) > 0 {
		types, products = nil, nil
		for _, card := range found {
			types = append(types, pool.TypeValue(card.Type))
			for _, product := range card.Products {
				products = append(products, product+name[len(model):])
			}
		}
	}
	w := wish{key: key, text: name, asTyped: in(productLabel, products...), matches: func(c candidate) bool {
		return slices.Contains(types, pool.TypeValue(c.GPUType)) && (!sliced || c.Sharing.TimeSlices > 0) && (!partitioned || c.Sharing.MIG == profile)
	}}
	if !sliced && !partitioned {
		w.atBoot = in(gpu.TypeLabel, types...)
	}
	return w
}

// labelWish reads one entry of a nodeSelector, which guides often fill with labels that no empty pool has.
func labelWish(target gpu.Target, key, value string) wish {
	label := in(key, value)
	switch key {
	case gpu.Resource, "nvidia.com/gpu.present", "feature.node.kubernetes.io/pci-10de.present":
		// The pod's request for a GPU says as much.
		return wish{matches: func(candidate) bool { return strings.EqualFold(value, "true") || value == "present" }, atBoot: []Requirement{}, asTyped: []Requirement{}}
	case productLabel, gpu.TypeLabel, "cloud.google.com/gke-accelerator", "k8s.amazonaws.com/accelerator":
		w := cardWish("", value)
		if key != productLabel {
			w.asTyped = label
		}
		return w
	case pool.MachineLabel, "beta.kubernetes.io/instance-type":
		label = in(pool.MachineLabel, value)
		return wish{matches: func(c candidate) bool { return c.MachineType == value }, atBoot: label, asTyped: label}
	case "kubernetes.io/os", "kubernetes.io/arch":
		return wish{matches: func(candidate) bool { return value == "linux" || value == "amd64" || !target.Owned }, atBoot: label, asTyped: label}
	}
	if target.Owned {
		if w, ok := cloudWish(catalog.PlatformOf(target.Platform), key, value); ok {
			return w
		}
	}
	described := slices.ContainsFunc(slices.Collect(maps.Values(target.Pools)), func(n gpu.Nodes) bool { return n.Labels[key] != "" || n.Selector[key] != "" })
	return wish{atBoot: label, asTyped: label, matches: func(c candidate) bool {
		have, ok := c.Labels[key]
		if !ok {
			have, ok = c.Selector[key]
		}
		// Nodes that we did not make may have labels that we were not told of.
		return ok && have == value || !target.Owned && !described
	}}
}

// cloudWish reads the labels that a cloud puts on our nodes.
func cloudWish(platform catalog.Platform, key, value string) (wish, bool) {
	bought := func(on gpu.Platform, capacities ...gpu.Capacity) wish {
		return wish{atBoot: in(key, value), matches: func(c candidate) bool { return platform.Name == on && slices.Contains(capacities, c.Capacity) }}
	}
	switch {
	case key == gpu.PoolLabel || key == "cloud.google.com/gke-nodepool" || key == "eks.amazonaws.com/nodegroup":
		return poolWish("", value), true
	case key == zoneLabel || key == zoneIDLabel:
		w := wish{matches: func(c candidate) bool { return c.wakesIn(platform, value) }}
		if platform.AutoscalerSeesZones {
			w.atBoot = in(zoneLabel, value)
		}
		return w, true
	case key == "cloud.google.com/gke-spot" && value == "true":
		return bought(gpu.GKE, gpu.Spot, gpu.SpotFirst), true
	case key == "eks.amazonaws.com/capacityType" && value == "SPOT":
		return bought(gpu.EKS, gpu.Spot, gpu.SpotFirst), true
	case key == "eks.amazonaws.com/capacityType" && value == "ON_DEMAND":
		return bought(gpu.EKS, gpu.OnDemand, gpu.SpotFirst, gpu.Reserved), true
	}
	return wish{}, false
}
