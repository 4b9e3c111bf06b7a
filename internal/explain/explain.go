// Package explain says in plain words what a Pulumi preview does to a GPU cluster.
//
// It repeats names, versions, sizes and machine types from the preview, and no other value: a preview holds
// environment variables, Helm values and error texts that nobody marked as secret.
package explain

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Report is what a preview does. Its JSON form only ever gains fields.
type Report struct {
	Version int `json:"version"`
	// Impact is the worst of all changes.
	Impact Impact `json:"impact"`
	Counts Counts `json:"counts"`
	// Changes has the worst first.
	Changes []Change `json:"changes"`
}

// Counts counts resources by action. Components, which are only groupings, are left out.
type Counts struct {
	Create  int `json:"create"`
	Update  int `json:"update"`
	Replace int `json:"replace"`
	Delete  int `json:"delete"`
}

// Change is one effect of the preview. A resource may have several.
type Change struct {
	Impact Impact `json:"impact"`
	// Kind and Name are the subject in the user's terms, such as "pool" and "main".
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Action Action `json:"action"`
	// Effect completes a sentence that starts with the subject.
	Effect string `json:"effect"`
	URN    string `json:"urn"`
}

// Action is what Pulumi does to a resource.
type Action string

// The actions.
const (
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Delete  Action = "delete"
)

// Impact is how much harm a change can do.
type Impact string

// The impacts, from the least to the worst.
const (
	// None leaves running pods and data alone.
	None Impact = "none"
	// Caution stops no pod by itself, and has a consequence to know of.
	Caution Impact = "caution"
	// Disruption stops or restarts running pods, or may.
	Disruption Impact = "disruption"
	// Data loses data, or parts it from the workloads that use it.
	Data Impact = "data"
)

func (i Impact) rank() int { return slices.Index([]Impact{None, Caution, Disruption, Data}, i) }

// AtLeast reports whether i is as bad as other, or worse.
func (i Impact) AtLeast(other Impact) bool { return i.rank() >= other.rank() }

// Explain reads the output of `pulumi preview --json`. A preview that failed or was cut short is an error,
// because the steps that it lacks may be the harmful ones.
func Explain(r io.Reader) (*Report, error) {
	p, err := readPreview(r)
	if err != nil {
		return nil, err
	}
	report := &Report{Version: 1, Impact: None, Changes: []Change{}}
	for _, res := range p.resources {
		report.Counts.add(res.action)
		report.add(res, p.explain(res))
	}
	for _, res := range p.unprotected {
		report.add(res, unprotected(res))
	}
	// Calling part of an update harmless would mislead where another part of it is not.
	harmful := map[[2]string]bool{}
	for _, c := range report.Changes {
		if c.Impact != None {
			harmful[[2]string{c.URN, c.Name}] = true
		}
	}
	report.Changes = slices.DeleteFunc(report.Changes, func(c Change) bool {
		return c.Impact == None && c.Action == Update && harmful[[2]string{c.URN, c.Name}]
	})
	// The engine's order varies from run to run.
	slices.SortStableFunc(report.Changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(b.Impact.rank(), a.Impact.rank()), cmp.Compare(a.kindRank(), b.kindRank()),
			cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.URN, b.URN))
	})
	if len(report.Changes) > 0 {
		report.Impact = report.Changes[0].Impact
	}
	return report, nil
}

func (r *Report) add(res *resource, changes []Change) {
	for _, change := range changes {
		change.Action, change.URN = res.action, res.urn
		change.Name, change.Effect = printable(change.Name), printable(change.Effect)
		r.Changes = append(r.Changes, change)
	}
}

func (c *Counts) add(action Action) {
	switch action {
	case Create:
		c.Create++
	case Update:
		c.Update++
	case Replace:
		c.Replace++
	case Delete:
		c.Delete++
	}
}

// The kinds that the user wrote in the stack file, and one for all that supports them.
const (
	kindCluster  = "cluster"
	kindPool     = "pool"
	kindService  = "service"
	kindJob      = "job"
	kindVolume   = "volume"
	kindAddOn    = "add-on"
	kindResource = "resource"
)

func (c Change) kindRank() int {
	return slices.Index([]string{kindCluster, kindPool, kindService, kindJob, kindVolume, kindAddOn, kindResource}, c.Kind)
}

// rules holds the resource types that have effects of their own. Others are judged by supporting.
var rules = map[string]func(*preview, *resource) []Change{
	"gcp:container/cluster:Cluster":              gkeCluster,
	"gcp:container/nodePool:NodePool":            gkePool,
	"aws:eks/cluster:Cluster":                    eksCluster,
	"aws:eks/nodeGroup:NodeGroup":                eksPool,
	"ovh:CloudProject/kube:Kube":                 ovhCluster,
	"ovh:CloudProject/kubeNodePool:KubeNodePool": ovhPool,

	"rancher2:index/clusterV2:ClusterV2":             rancherCluster,
	"rancher2:index/machineConfigV2:MachineConfigV2": rancherMachines,

	"kubernetes:helm.sh/v3:Release":            release,
	"kubernetes:apps/v1:Deployment":            deployment,
	"kubernetes:batch/v1:Job":                  job,
	"kubernetes:core/v1:Service":               service,
	"kubernetes:core/v1:Namespace":             namespace,
	"kubernetes:core/v1:PersistentVolumeClaim": claim,
	"kubernetes:core/v1:Secret":                secret,
}

func (p *preview) explain(r *resource) []Change {
	if r.action == Delete && r.old.RetainOnDelete {
		return r.subject().says(Caution, "leaves the stack but is not deleted; whatever it costs, it goes on costing.")
	}
	if rule := rules[r.token]; rule != nil {
		return rule(p, r)
	}
	return supporting(r)
}

// subject is what a sentence is about.
type subject struct{ kind, name string }

func (s subject) says(impact Impact, format string, args ...any) []Change {
	return []Change{{Impact: impact, Kind: s.kind, Name: s.name, Effect: fmt.Sprintf(format, args...)}}
}

// plainly states the action and nothing more, for a change that harms nothing.
func (s subject) plainly(r *resource) []Change {
	return s.says(None, "%s.", r.happens())
}

// or falls back to a plain statement where no rule had anything to say.
func (s subject) or(r *resource, changes []Change) []Change {
	if len(changes) == 0 {
		return s.plainly(r)
	}
	return changes
}

// longestList is how many things are named before the rest are counted.
const longestList = 6

func list(items []string) string {
	if len(items) > longestList {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:longestList], ", "), len(items)-longestList)
	}
	return strings.Join(items, ", ")
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
