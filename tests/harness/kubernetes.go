package harness

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
)

// TryKubectl runs kubectl on the stack's cluster and returns its standard output.
func TryKubectl(t testing.TB, args ...string) (string, error) {
	t.Helper()
	return run(tool(t, "kubectl", args...))
}

// Kubectl is TryKubectl for a command that must succeed.
func Kubectl(t testing.TB, args ...string) string {
	t.Helper()
	output, err := TryKubectl(t, args...)
	require.NoError(t, err)
	return output
}

// TryApply applies a manifest; flags such as --as go to kubectl.
func TryApply(t testing.TB, manifest string, flags ...string) error {
	t.Helper()
	cmd := tool(t, "kubectl", append([]string{"apply", "-f", "-"}, flags...)...)
	cmd.Stdin = strings.NewReader(manifest)
	_, err := run(cmd)
	return err
}

// Apply is TryApply that must succeed.
func Apply(t testing.TB, manifest string, flags ...string) {
	t.Helper()
	require.NoError(t, TryApply(t, manifest, flags...))
}

// Get returns one object, as a type of k8s.io/api, a struct of the test's own, or Properties.
// The namespace is "" for a kind that has none.
func Get[T any](t testing.TB, kind, namespace, name string) T {
	t.Helper()
	var object T
	require.NoError(t, json.Unmarshal([]byte(Kubectl(t, "get", kind, name, "--namespace="+namespace, "-o=json")), &object))
	return object
}

// List returns the objects of a kind. An empty namespace means all, as does an empty label selector.
func List[T any](t testing.TB, kind, namespace, selector string) []T {
	t.Helper()
	where := "--all-namespaces"
	if namespace != "" {
		where = "--namespace=" + namespace
	}
	var list struct{ Items []T }
	require.NoError(t, json.Unmarshal([]byte(Kubectl(t, "get", kind, where, "--selector="+selector, "-o=json")), &list))
	return list.Items
}

// Nodes returns the nodes that a label selector picks.
func Nodes(t testing.TB, selector string) []corev1.Node {
	t.Helper()
	return List[corev1.Node](t, "nodes", "", selector)
}

// Pods returns the pods that a label selector picks.
func Pods(t testing.TB, namespace, selector string) []corev1.Pod {
	t.Helper()
	return List[corev1.Pod](t, "pods", namespace, selector)
}

// NodeOf returns the node that a pod is bound to.
func NodeOf(t testing.TB, pod corev1.Pod) corev1.Node {
	t.Helper()
	require.NotEmpty(t, pod.Spec.NodeName, "pod %s is not bound", pod.Name)
	return Get[corev1.Node](t, "node", "", pod.Spec.NodeName)
}

// Unschedulable returns the scheduler's reason for finding a pod no node, or "".
func Unschedulable(pod corev1.Pod) string {
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodScheduled && c.Reason == corev1.PodReasonUnschedulable {
			return c.Message
		}
	}
	return ""
}

// AwaitPods waits until, of the pods picked, exactly so many are bound to a node and so many have been
// turned down by the scheduler, and returns both kinds. Pods that are being deleted do not count.
func AwaitPods(t testing.TB, namespace, selector string, bound, unschedulable int) (placed, refused []corev1.Pod) {
	t.Helper()
	Eventually(t, func() error {
		placed, refused = nil, nil
		var reasons []string
		for _, pod := range Pods(t, namespace, selector) {
			switch {
			case pod.DeletionTimestamp != nil:
			case pod.Spec.NodeName != "":
				placed = append(placed, pod)
			case Unschedulable(pod) != "":
				refused, reasons = append(refused, pod), append(reasons, Unschedulable(pod))
			}
		}
		if len(placed) != bound || len(refused) != unschedulable {
			return fmt.Errorf("pods %q: %d bound and %d unschedulable, not %d and %d %q", selector, len(placed), len(refused), bound, unschedulable, reasons)
		}
		return nil
	})
	return placed, refused
}

// AwaitAllocatable waits until a selector picks some nodes, and each offers that amount of a resource.
func AwaitAllocatable(t testing.TB, selector string, name corev1.ResourceName, amount int64) {
	t.Helper()
	Eventually(t, func() error {
		nodes := Nodes(t, selector)
		if len(nodes) == 0 {
			return fmt.Errorf("no node matches %q", selector)
		}
		for _, node := range nodes {
			if offered := node.Status.Allocatable[name]; offered.Value() != amount {
				return fmt.Errorf("%s offers %d of %s, not %d", node.Name, offered.Value(), name, amount)
			}
		}
		return nil
	})
}
