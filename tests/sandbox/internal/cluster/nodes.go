package cluster

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

// bootAnnotation marks a node as the model's, and holds the labels and taints that it last gave the node.
// Those are written again only when the group changes, so that a user's own edits last.
const bootAnnotation = "sandbox.gpukube.dev/boot"

// Group is a set of like nodes, as a cloud would boot them.
type Group struct {
	Name  string
	Nodes int
	// Labels and Taints are all that a node has. Nothing is added after boot, so a pod that could not wake
	// an empty pool stays pending here too.
	Labels map[string]string
	Taints []corev1.Taint
	// Zones holds the labels of each zone; nodes are dealt to zones in turn.
	Zones []map[string]string

	CPUs      int
	MemoryGiB float64
	GPU       string
	GPUs      int
	Driver    Driver
	EFAs      int
	// HugePages counts pages of 2 MiB.
	HugePages int
}

// Validate reports labels and taints that a kubelet could not register with.
func (g Group) Validate() error {
	var errs []error
	check := func(key, value string) {
		if faults := append(validation.IsQualifiedName(key), validation.IsValidLabelValue(value)...); len(faults) > 0 {
			errs = append(errs, fmt.Errorf("%s=%s: %s", key, value, faults[0]))
		}
	}
	for key, value := range g.Labels {
		check(key, value)
	}
	for i, taint := range g.Taints {
		check(taint.Key, taint.Value)
		if !slices.Contains([]corev1.TaintEffect{corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute}, taint.Effect) {
			errs = append(errs, fmt.Errorf("taint %s has the unknown effect %q", taint.Key, taint.Effect))
		}
		if slices.ContainsFunc(g.Taints[:i], func(other corev1.Taint) bool { return other.MatchTaint(&taint) }) {
			errs = append(errs, fmt.Errorf("taint %s is given twice", taint.Key))
		}
	}
	return errors.Join(errs...)
}

// SetGroups replaces the groups of one owner; giving none removes its nodes.
func (c *Cluster) SetGroups(owner string, groups ...Group) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.groups[owner] = groups
	c.Wake()
}

// member is one node of a group.
type member struct {
	Group
	boot bootState
}

type bootState struct {
	Labels map[string]string `json:"labels"`
	Taints []corev1.Taint    `json:"taints"`
}

func (b bootState) String() string {
	text, _ := json.Marshal(b) // Strings always encode.
	return string(text)
}

var notInNodeName = regexp.MustCompile(`[^a-z0-9]+`)

// members returns the nodes that should exist, by name.
func (c *Cluster) members() map[string]member {
	all := map[string]member{}
	for owner, groups := range c.groups {
		for _, g := range groups {
			stem := strings.Trim(notInNodeName.ReplaceAllString(strings.ToLower(g.Name), "-"), "-")
			unique := sha256.Sum256([]byte(owner + g.Name))
			for i := range g.Nodes {
				name := fmt.Sprintf("%.50s-%x-%d", stem, unique[:2], i)
				labels := map[string]string{corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64", corev1.LabelHostname: name}
				if len(g.Zones) > 0 {
					maps.Copy(labels, g.Zones[i%len(g.Zones)])
				}
				maps.Copy(labels, g.Labels)
				all[name] = member{g, bootState{labels, g.Taints}}
			}
		}
	}
	return all
}

func (c *Cluster) syncNodes() error {
	var errs []error
	missing := c.members()
	for _, node := range c.seen.nodes.list() {
		booted, ours := node.Annotations[bootAnnotation]
		m, wanted := missing[node.Name]
		delete(missing, node.Name)
		switch {
		case ours && !wanted:
			c.drained[node.Name] = true
			errs = append(errs, unlessStale(c.remove(nodes, "", node.Name)))
		case ours && booted != m.boot.String():
			errs = append(errs, unlessStale(c.relabel(node, m.boot)))
		}
	}
	for name, m := range missing {
		delete(c.drained, name)
		errs = append(errs, unlessStale(c.create(nodes, &corev1.Node{
			TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Node"},
			ObjectMeta: metav1.ObjectMeta{Name: name, Labels: m.boot.Labels, Annotations: map[string]string{bootAnnotation: m.boot.String()}},
			Spec:       corev1.NodeSpec{Taints: m.Taints},
			Status:     corev1.NodeStatus{Capacity: m.machine(), Allocatable: m.machine()},
		})))
	}
	return errors.Join(errs...)
}

func (c *Cluster) relabel(node *corev1.Node, boot bootState) error {
	var before bootState
	if err := json.Unmarshal([]byte(node.Annotations[bootAnnotation]), &before); err != nil {
		return err
	}
	labels := fields{}
	for key := range before.Labels {
		labels[key] = nil
	}
	for key, value := range boot.Labels {
		labels[key] = value
	}
	return c.patch(nodes, node, fields{
		"metadata": fields{"labels": labels, "annotations": fields{bootAnnotation: boot.String()}},
		"spec":     fields{"taints": boot.Taints},
	})
}

// machine is what a node offers before any device plugin runs.
func (g Group) machine() corev1.ResourceList {
	offer := corev1.ResourceList{
		corev1.ResourceCPU:              count(g.CPUs),
		corev1.ResourceMemory:           mebibytes(int(g.MemoryGiB * 1024)),
		corev1.ResourcePods:             count(110),
		corev1.ResourceEphemeralStorage: mebibytes(100 * 1024),
	}
	if g.HugePages > 0 {
		offer[corev1.ResourceHugePagesPrefix+"2Mi"] = mebibytes(2 * g.HugePages)
	}
	return offer
}

func count(n int) resource.Quantity { return *resource.NewQuantity(int64(n), resource.DecimalSI) }

func mebibytes(n int) resource.Quantity {
	return *resource.NewQuantity(int64(n)<<20, resource.BinarySI)
}

func (c *Cluster) nodesSettled() bool {
	members, found := c.members(), 0
	for _, node := range c.seen.nodes.list() {
		booted, ours := node.Annotations[bootAnnotation]
		if !ours {
			continue
		}
		ready := slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool { return c.Type == corev1.NodeReady })
		if m, wanted := members[node.Name]; !wanted || !ready || booted != m.boot.String() {
			return false
		}
		found++
	}
	return found == len(members)
}
