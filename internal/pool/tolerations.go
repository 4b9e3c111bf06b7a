package pool

import (
	"slices"

	"github.com/gpukube/gpukube/components/gpu"
)

// Toleration is a pod's toleration, as Kubernetes writes it.
type Toleration struct {
	Key      string     `json:"key,omitzero"`
	Operator string     `json:"operator"`
	Value    string     `json:"value,omitzero"`
	Effect   gpu.Effect `json:"effect,omitzero"`
}

// Tolerations lists what a pod must tolerate to run on all of these pools. The GPU taint comes first,
// and with any value, since clusters differ in it.
func Tolerations(pools ...gpu.Nodes) []Toleration {
	var taints []gpu.Taint
	for _, nodes := range pools {
		taints = append(taints, nodes.Taints...)
	}
	slices.SortFunc(taints, compareTaints)
	all := []Toleration{{Key: GPUTaint.Key, Operator: "Exists", Effect: GPUTaint.Effect}}
	for _, t := range slices.Compact(taints) {
		switch {
		case t.Key == GPUTaint.Key && t.Effect == GPUTaint.Effect:
		case t.Value == "":
			all = append(all, Toleration{Key: t.Key, Operator: "Exists", Effect: t.Effect})
		default:
			all = append(all, Toleration{t.Key, "Equal", t.Value, t.Effect})
		}
	}
	return all
}
