package doctor

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// DefaultGrace covers the startup probe of the operator's driver container, which allows about 21 minutes.
const DefaultGrace = 25 * time.Minute

// Options narrow a diagnosis.
type Options struct {
	// Namespace limits the pods and jobs that are diagnosed. Nodes and GPU counts always cover the cluster.
	Namespace string
	// Grace is how long a node may take to arrive, and then to offer its GPUs, before that is a problem.
	Grace time.Duration
}

// Diagnose names the first cause for each GPU node that is out of use and each GPU workload that waits.
func Diagnose(s *Snapshot, opts Options) Report {
	c := newCluster(s, opts)
	report := Report{Version: 1, Findings: []Finding{}}
	add := func(object Object, f *Finding) {
		if f != nil {
			f = f.with()
			f.Object = object
			report.Findings = append(report.Findings, *f)
		}
	}

	for _, n := range c.nodes {
		n.finding = c.diagnoseNode(n)
		add(Object{Kind: "Node", Name: n.Name}, n.finding)
	}
	// With every pool at zero no node shows a broken operator, yet the next node will get no GPUs.
	if !slices.ContainsFunc(report.Findings, func(f Finding) bool { return f.Cause == CauseOperator }) {
		if s := c.operatorStall(); s != nil && !c.excuses(s.since, s) {
			add(s.object, s.Finding)
		}
	}
	for i := range s.Pods {
		pod := &s.Pods[i]
		if pod.Status.Phase == corev1.PodPending && pod.DeletionTimestamp == nil && c.inScope(pod.Namespace) &&
			wantsGPU(&pod.Spec) && !isValidationPod(pod) {
			add(podObject(pod), c.diagnosePod(pod))
		}
	}
	for object, f := range c.queuedJobs(s) {
		add(object, f)
	}

	slices.SortFunc(report.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Object.Kind, b.Object.Kind),
			cmp.Compare(a.Object.Namespace, b.Object.Namespace), cmp.Compare(a.Object.Name, b.Object.Name))
	})
	report.Healthy = !slices.ContainsFunc(report.Findings, func(f Finding) bool { return f.Severity == Problem })
	report.Pools = pools(c.nodes)
	report.NotChecked = c.notChecked
	return report
}

// rank puts problems first, and a broken node before the pods that it holds up.
func rank(f Finding) int {
	r := 0
	if f.Severity == Waiting {
		r += 2
	}
	if f.Object.Kind != "Node" {
		r++
	}
	return r
}
