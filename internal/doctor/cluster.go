package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/duration"
)

// cluster is a snapshot, indexed.
type cluster struct {
	Options
	now        time.Time
	nodes      []*node // GPU nodes only, by name
	nodeByName map[string]*node
	// events holds each object's events, oldest first.
	events map[Object][]*corev1.Event
	// refusals holds, by component, the newest event in which the API server refused one of its pods.
	refusals   map[component]*corev1.Event
	components map[component][]*corev1.Pod
	daemonSets map[component][]*appsv1.DaemonSet
	workloads  map[types.UID]*Workload // by owner
	autoscaler autoscaler
	placements map[string]placement
	notChecked []string
}

func newCluster(s *Snapshot, opts Options) *cluster {
	c := &cluster{
		Options:    opts,
		now:        s.Time,
		nodeByName: map[string]*node{},
		events:     map[Object][]*corev1.Event{},
		refusals:   map[component]*corev1.Event{},
		components: map[component][]*corev1.Pod{},
		daemonSets: map[component][]*appsv1.DaemonSet{},
		workloads:  map[types.UID]*Workload{},
		placements: map[string]placement{},
		notChecked: append([]string{}, s.Denied...),
	}
	for i := range s.Nodes {
		if isGPUNode(&s.Nodes[i]) {
			n := newNode(&s.Nodes[i])
			c.nodes = append(c.nodes, n)
			c.nodeByName[n.Name] = n
		}
	}
	slices.SortFunc(c.nodes, func(a, b *node) int { return cmp.Compare(a.Name, b.Name) })
	for i := range s.Pods {
		pod := &s.Pods[i]
		part := componentOf(pod.Name, pod.Labels)
		if part != "" {
			c.components[part] = append(c.components[part], pod)
		}
		if n := c.nodeByName[pod.Spec.NodeName]; n != nil {
			n.host(pod, part)
		}
	}
	for i := range s.DaemonSets {
		set := &s.DaemonSets[i]
		if part := componentOf(set.Name, set.Spec.Template.Labels); part != "" {
			c.daemonSets[part] = append(c.daemonSets[part], set)
		}
	}
	for i := range s.Workloads {
		for _, owner := range s.Workloads[i].OwnerReferences {
			c.workloads[owner.UID] = &s.Workloads[i]
		}
	}
	c.indexEvents(s.Events)
	c.readAutoscalerStatus(s.AutoscalerStatus)
	c.setAsideDRANodes()
	return c
}

func (c *cluster) indexEvents(all []corev1.Event) {
	events := make([]*corev1.Event, len(all))
	for i := range all {
		events[i] = &all[i]
	}
	slices.SortStableFunc(events, func(a, b *corev1.Event) int { return lastSeen(a).Compare(lastSeen(b)) })
	for _, e := range events {
		object := involved(e)
		c.events[object] = append(c.events[object], e)
		switch e.Reason {
		case "FailedCreate":
			if part := componentNamed(object.Name); part != "" {
				c.refusals[part] = e
			}
		case "ScaleUpFailed", "FailedToScaleUpGroup", "ScaleUpTimedOut":
			c.autoscaler.failures = append(c.autoscaler.failures, e)
		}
	}
}

// setAsideDRANodes drops nodes that hand out GPUs through resource claims: they rightly offer no nvidia.com/gpu.
func (c *cluster) setAsideDRANodes() {
	before := len(c.nodes)
	c.nodes = slices.DeleteFunc(c.nodes, func(n *node) bool { return n.gpus == 0 && n.components[draDriver] != nil })
	if dropped := before - len(c.nodes); dropped > 0 {
		c.notChecked = append(c.notChecked, count(dropped, "node")+" whose GPUs are handed out by the DRA driver")
	}
}

// podEvents leaves out the events of an earlier pod of the same name, as a StatefulSet makes.
func (c *cluster) podEvents(pod *corev1.Pod) []*corev1.Event {
	return slices.DeleteFunc(slices.Clone(c.events[podObject(pod)]), func(e *corev1.Event) bool {
		return e.InvolvedObject.UID != "" && e.InvolvedObject.UID != pod.UID
	})
}

// newest returns the last of events that has one of the reasons, or nil.
func newest(events []*corev1.Event, reasons ...string) *corev1.Event {
	for _, e := range slices.Backward(events) {
		if slices.Contains(reasons, e.Reason) {
			return e
		}
	}
	return nil
}

// lastSeen covers both event APIs: the scheduler fills in a series, the autoscalers a last timestamp.
func lastSeen(e *corev1.Event) time.Time {
	switch {
	case e.Series != nil:
		return e.Series.LastObservedTime.Time
	case !e.LastTimestamp.IsZero():
		return e.LastTimestamp.Time
	case !e.EventTime.IsZero():
		return e.EventTime.Time
	default:
		return e.CreationTimestamp.Time
	}
}

func quoteEvent(e *corev1.Event) string {
	return quote("event "+e.Reason, e.Message)
}

func involved(e *corev1.Event) Object {
	return Object{Kind: e.InvolvedObject.Kind, Namespace: e.InvolvedObject.Namespace, Name: e.InvolvedObject.Name}
}

func podObject(pod *corev1.Pod) Object {
	return Object{Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name}
}

func (c *cluster) inScope(namespace string) bool {
	return c.Namespace == "" || c.Namespace == namespace
}

// within reports whether t lies less than limit back. Grace caps every limit, so a grace of zero excuses nothing.
func (c *cluster) within(t time.Time, limit time.Duration) bool {
	return max(c.now.Sub(t), 0) < min(limit, c.Grace)
}

func (c *cluster) ago(t time.Time) string {
	return duration.HumanDuration(max(c.now.Sub(t), 0)) + " ago"
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// distinct lists the different values in order, the first few only.
func distinct(values []string) string {
	const limit = 5
	values = slices.Compact(slices.Sorted(slices.Values(values)))
	if len(values) > limit {
		return fmt.Sprintf("%s and %d more", strings.Join(values[:limit], ", "), len(values)-limit)
	}
	return strings.Join(values, ", ")
}
