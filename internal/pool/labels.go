package pool

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/problem"
	"github.com/gpukube/gpukube/internal/syntax"
)

// Node labels that gpukube sets or reads, beside those of package gpu.
const (
	// SharingLabel marks the nodes of a shared pool, so that a pod which needs a whole card can avoid them.
	SharingLabel = "gpukube/sharing"
	// CountLabel holds the number of cards in a node, so that a small pod can leave large nodes to large pods.
	CountLabel = "gpukube/gpus"
	// GKEOptOutLabel switches off GKE's own driver installer and device plugin.
	GKEOptOutLabel = "gke-no-default-nvidia-gpu-device-plugin"
	// eksAcceleratorLabel makes the autoscaler wait for a new node's GPUs, and not start a second node.
	eksAcceleratorLabel = "k8s.amazonaws.com/accelerator"
	// migLabel and pluginLabel choose a node's partitions and its time slices.
	migLabel    = "nvidia.com/mig.config"
	pluginLabel = "nvidia.com/device-plugin.config"
	// MachineLabel is set by the cloud.
	MachineLabel = "node.kubernetes.io/instance-type"
)

// GPUTaint is on every GPU node.
var GPUTaint = gpu.Taint{Key: gpu.Resource, Value: "present", Effect: gpu.NoSchedule}

// TypeValue is the value of gpu.TypeLabel for a card.
func TypeValue(card gpu.Type) string { return strings.ToLower(string(card)) }

// SetByUs tells the labels that gpukube puts on a pool from the user's own.
func SetByUs(key string) bool {
	return syntax.InDomain(key, "gpukube") || slices.Contains([]string{GKEOptOutLabel, eksAcceleratorLabel, MachineLabel, migLabel, pluginLabel}, key)
}

func (r resolver) labels() {
	platform := r.site.Platform
	own := map[string]string{gpu.PoolLabel: r.Name, gpu.TypeLabel: TypeValue(r.GPUType), CountLabel: strconv.Itoa(r.GPUsPerNode)}
	maps.Copy(own, sharingLabels(r.Sharing))
	if platform.Name == gpu.EKS {
		own[eksAcceleratorLabel] = TypeValue(r.GPUType)
	}
	if platform.Name == gpu.GKE && !r.site.CloudDriver {
		own[GKEOptOutLabel] = "true"
	}
	for key, value := range ordered.All(r.Labels) {
		path := "labels." + key
		reserved := slices.IndexFunc(platform.ReservedLabels, func(domain string) bool { return syntax.InDomain(key, domain) })
		switch set, ours := own[key]; {
		case !syntax.Label(r.problems, r.path+"."+path, key, value):
		case ours && set == value:
		case ours || syntax.InDomain(key, "gpukube") || key == GKEOptOutLabel:
			r.errorf(path, "gpukube sets this label itself, so %q cannot be used; remove it", value)
		case key == migLabel || key == pluginLabel:
			r.errorf(path, "%q would share the cards without the autoscaler or the workloads knowing; set sharing instead", value)
		case reserved >= 0:
			r.errorf(path, "%s refuses node labels in %s; use a key of your own", platform.Title, platform.ReservedLabels[reserved])
		case value == "" && platform.Name == gpu.EKS:
			r.errorf(path, `EKS refuses a label without a value; give it one, such as "true"`)
		default:
			own[key] = value
		}
	}
	r.Labels = own
}

// EffectOf reads an effect in Kubernetes' spelling or in the clouds'.
func EffectOf(effect gpu.Effect) (gpu.Effect, bool) {
	return problem.Match(cmp.Or(effect, gpu.NoSchedule), effects)
}

var effects = []gpu.Effect{gpu.NoSchedule, gpu.PreferNoSchedule, gpu.NoExecute}

// CloudEffect spells an effect as GKE and EKS do.
func CloudEffect(effect gpu.Effect) string {
	return map[gpu.Effect]string{gpu.NoSchedule: "NO_SCHEDULE", gpu.PreferNoSchedule: "PREFER_NO_SCHEDULE", gpu.NoExecute: "NO_EXECUTE"}[effect]
}

func (r resolver) taints() {
	const mostTaints = 50
	platform, kept := r.site.Platform, []gpu.Taint{GPUTaint}
	for i, taint := range r.Taints {
		key := fmt.Sprintf("taints[%d]", i)
		effect, known := EffectOf(taint.Effect)
		taint.Effect = effect
		twin := slices.IndexFunc(kept, func(t gpu.Taint) bool { return t.Key == taint.Key && t.Effect == effect })
		switch {
		case !syntax.Label(r.problems, r.path+"."+key, taint.Key, taint.Value):
		case !known:
			r.errorf(key, "%q is not an effect; %s", effect, problem.Suggest(effect, effects))
		case twin == 0 || twin > 0 && kept[twin] == taint:
			// Guides tell people to list the GPU taint, with any value; GKE refuses it twice.
		case twin > 0:
			r.errorf(key, "%s has both the values %q and %q; keep one", taint.Key, kept[twin].Value, taint.Value)
		case taint.Value == "" && platform.Vendor == gpu.EKS:
			r.errorf(key, "%s has no value, which %s needs in a taint; write %s=true:%s", taint.Key, platform.Title, taint.Key, effect)
		default:
			kept = append(kept, taint)
		}
	}
	if len(kept) > mostTaints {
		r.errorf("taints", "%d taints are more than the %d that a node group takes; remove some", len(kept), mostTaints)
	}
	slices.SortFunc(kept[1:], compareTaints)
	r.Taints = kept
}

// compareTaints orders taints, so that their order in a file changes nothing.
func compareTaints(a, b gpu.Taint) int {
	return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Effect, b.Effect), cmp.Compare(a.Value, b.Value))
}
