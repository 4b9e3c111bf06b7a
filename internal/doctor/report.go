// Package doctor says why a GPU pod is pending and why a GPU node offers no GPUs.
//
// Read takes a Snapshot of a live cluster and changes nothing. Diagnose is a pure function of that snapshot.
package doctor

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Report is the result of Diagnose. Its JSON form only ever gains fields and causes.
type Report struct {
	Version int `json:"version"`
	// Healthy is true when no finding is a Problem.
	Healthy  bool      `json:"healthy"`
	Pools    []Pool    `json:"pools"`
	Findings []Finding `json:"findings"`
	// NotChecked has a line for each part of the cluster that could not be judged.
	NotChecked []string `json:"notChecked"`
}

// Pool sums up the GPU nodes that share a pool label. A pool with no nodes does not appear.
type Pool struct {
	Name    string `json:"name"`
	GPUType string `json:"gpuType"`
	Nodes   int    `json:"nodes"`
	// UsableNodes are ready, uncordoned and offer GPUs.
	UsableNodes int `json:"usableNodes"`
	// GPUs has an entry for each resource name: whole GPUs, shares and MIG slices count apart.
	GPUs []Usage `json:"gpus"`
}

// Usage counts one GPU resource in a pool.
type Usage struct {
	Resource string `json:"resource"`
	Total    int64  `json:"total"`
	InUse    int64  `json:"inUse"`
}

// Finding is the first cause that holds up one object.
type Finding struct {
	Severity Severity `json:"severity"`
	Cause    Cause    `json:"cause"`
	Object   Object   `json:"object"`
	// Summary and Fix do not name the object, so that findings with one cause can be shown together.
	Summary  string   `json:"summary"`
	Evidence []string `json:"evidence"`
	Fix      string   `json:"fix"`
}

// Object names a Kubernetes object.
type Object struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

func (o Object) String() string {
	name := o.Name
	if o.Namespace != "" {
		name = o.Namespace + "/" + name
	}
	return strings.ToLower(o.Kind) + " " + name
}

// Severity says whether somebody has to act.
type Severity string

// The severities.
const (
	// Problem stays until somebody acts.
	Problem Severity = "problem"
	// Waiting is expected to end by itself.
	Waiting Severity = "waiting"
)

// Cause is a stable name for what is wrong. docs/troubleshooting.md describes each.
type Cause string

// Causes in a pod's own request.
const (
	CauseTaint        Cause = "taint"
	CauseSelector     Cause = "selector"
	CauseResourceName Cause = "resource-name"
	CauseTooLarge     Cause = "too-large"
	CauseVolume       Cause = "volume"
	CauseImage        Cause = "image"
	CauseOther        Cause = "other"
)

// Causes in the supply of nodes.
const (
	CauseInUse         Cause = "in-use"
	CauseNoGPUNodes    Cause = "no-gpu-nodes"
	CausePoolAtMaximum Cause = "pool-at-maximum"
	CauseCloudQuota    Cause = "cloud-quota"
	CauseStockOut      Cause = "stock-out"
	CauseScaleUpFailed Cause = "scale-up-failed"
	CauseScalingUp     Cause = "scaling-up"
	CauseQueued        Cause = "queued"
	CausePodStarting   Cause = "pod-starting"
)

// Causes on a node, in the order in which a node comes to offer its GPUs.
const (
	CauseNodeStarting     Cause = "node-starting"
	CauseNodeNotReady     Cause = "node-not-ready"
	CauseNodeCordoned     Cause = "node-cordoned"
	CauseOperator         Cause = "operator"
	CauseFeatureDiscovery Cause = "feature-discovery"
	CauseOperandsDisabled Cause = "operands-disabled"
	CauseOperandTaint     Cause = "operand-taint"
	CauseDriver           Cause = "driver"
	CauseToolkit          Cause = "toolkit"
	CauseValidator        Cause = "validator"
	CauseMIG              Cause = "mig"
	CauseDevicePlugin     Cause = "device-plugin"
)

func problem(cause Cause, summary, fix string, evidence ...string) *Finding {
	return &Finding{Severity: Problem, Cause: cause, Summary: summary, Fix: fix, Evidence: evidence}
}

func waiting(cause Cause, summary, fix string, evidence ...string) *Finding {
	return &Finding{Severity: Waiting, Cause: cause, Summary: summary, Fix: fix, Evidence: evidence}
}

// with returns a copy that has more evidence; findings are shared between pods that ask for the same.
func (f *Finding) with(evidence ...string) *Finding {
	out := *f
	out.Evidence = slices.Concat(f.Evidence, evidence)
	return &out
}

const maxQuote = 500

// quote attributes free text from the cluster to its source. Anyone who can write an event chooses that text,
// so it is cut to one short line that cannot carry terminal escapes.
func quote(source, text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) })
	line := []rune(strings.Join(words, " "))
	if len(line) > maxQuote {
		line = append(line[:maxQuote], []rune("...")...)
	}
	return fmt.Sprintf("%s: %s", source, string(line))
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}
