package explain

import "path"

type releaseInputs struct {
	Chart   string `json:"chart"`
	Version string `json:"version"`
	Values  struct {
		Driver struct {
			Enabled *bool `json:"enabled"`
		} `json:"driver"`
	} `json:"values"`
}

// installsDriver follows the chart, which installs the driver unless told not to.
func (in releaseInputs) installsDriver(r *resource) bool {
	hidden := decode[struct{ Values string }](r.new.Inputs).Values != ""
	return hidden || in.Values.Driver.Enabled == nil || *in.Values.Driver.Enabled
}

// outages says what the cluster is without while a chart is away.
var outages = map[string]struct {
	impact Impact
	effect string
}{
	"gpu-operator":              {Disruption, "nodes stop offering GPUs, and pods lose theirs where the operator installed the driver"},
	"cluster-autoscaler":        {Caution, "pools neither grow nor shrink without it"},
	"kueue":                     {Disruption, "its queues go with it, and queued jobs do not start"},
	"aws-efa-k8s-device-plugin": {Caution, "pods that ask for EFA cannot start without it"},
}

func release(_ *preview, r *resource) []Change {
	before, after := inputs[releaseInputs](r)
	chart := path.Base(named(after.Chart, before.Chart, r.name)) // an OCI chart is named by its URL
	s := subject{kindAddOn, chart}
	outage, known := outages[chart]
	what := r.happens()
	if r.action == Update && r.changes("version") {
		what = "is upgraded" + fromTo(before.Version, after.Version)
	}
	switch {
	case r.action == Create:
		return s.says(None, "is installed.")
	case r.goes() && known:
		return s.says(outage.impact, "%s: %s.", what, outage.effect)
	case r.goes():
		return s.says(Disruption, "%s, and the pods of its chart stop.", what)
	case !r.changes("version", "values", "chart"):
		return s.plainly(r)
	case !known:
		return s.says(Disruption, "%s, and the pods of its chart may restart.", what)
	case chart != "gpu-operator":
		return s.says(None, "%s; only its own pods restart.", what)
	// Every DaemonSet of the operator carries the shared settings, the driver's too.
	case (before.installsDriver(r) || after.installsDriver(r)) && r.changes("version", "values.driver", "values.daemonsets", "values.hostPaths"):
		return s.says(Disruption, "%s. It installs the driver, and reloads it node by node, which evicts GPU pods.", what)
	case r.changes("values.mig.strategy"):
		return s.says(Disruption, "%s. MIG slices get other resource names, and pods that ask for the old ones no longer start.", what)
	default:
		return s.says(Caution, "%s. Running GPU pods are not evicted; new ones wait while its pods restart.", what)
	}
}
