//go:build sandbox

package tests

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/gpukube/gpukube/tests/harness"
)

func TestTheSampleRunsOnTheNamedContextAndOnNoOther(t *testing.T) {
	t.Parallel()
	if !harness.Enter(t) {
		return
	}
	harness.AddNode(t, "cpu", "--gpus=0")
	harness.AddNode(t, "gpu", "--label=kind=gpu", "--taint=nvidia.com/gpu=true:NoSchedule")
	stack := harness.LoadStack(t, "examples/stacks/existing-tensorflow.yaml")
	s := bringUp(stack)
	assert.Equal(t, "gpu", harness.NodeOf(t, workloadPod(t, "default", "gpukube-sample")).Labels["kind"])
	assert.Empty(t, s.state.All("Release", ""))
	assert.Empty(t, s.outputs.Text("kubeconfig"), "kubectl's own files hold other clusters' credentials")
	sampleIsTensorFlow(t, s)
	stack.ExpectNoChanges()

	stack.Set("existing.context", "sandbx")
	_, err := stack.TryPreview()
	require.ErrorContains(t, err, `existing.context: the kubeconfig has no context "sandbx"; did you mean sandbox`)

	// A kubeconfig that was pasted in base64 is too long for a file's name.
	stack.Set("existing.kubeconfig", strings.Repeat("YXBpVmVyc2lvbjog", 40))
	_, err = stack.TryPreview()
	require.ErrorContains(t, err, "give a path from the project's folder, or the kubeconfig's text")
	assert.NotContains(t, err.Error(), "YXBpVmVyc2lvbjog")
}

func TestDestroyOnAnExistingClusterRemovesOnlyWhatTheStackMade(t *testing.T) {
	t.Parallel()
	if !harness.Enter(t) {
		return
	}
	harness.AddNode(t, "small", "--label=size=small")
	harness.AddNode(t, "large", "--label=size=large", "--taint=team=a:NoSchedule", "--gpus=4", "--driver=operator")
	harness.Apply(t, `
---
{apiVersion: v1, kind: Namespace, metadata: {name: ml, labels: {owner: them}}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: gpu-operator, labels: {owner: them}}}
---
{apiVersion: v1, kind: Service, metadata: {name: theirs, namespace: ml}, spec: {ports: [{port: 80}]}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: their-node-feature-discovery-worker, namespace: gpu-operator}
spec:
  selector: {matchLabels: {role: worker}}
  template:
    metadata: {labels: {role: worker, app.kubernetes.io/name: node-feature-discovery}}
    spec: {tolerations: [{operator: Exists}], containers: [{name: worker, image: registry.example/discovery}]}
`)
	objects := func() []string {
		return strings.Fields(harness.Kubectl(t, "get", "deployments,daemonsets,jobs,services,secrets,clusterroles", "--all-namespaces", "-o=name"))
	}
	before := objects()
	stack := harness.NewStack(t, `
config:
  gpukube:cloud: existing
  gpukube:existing: {context: sandbox, nodeFeatureDiscovery: true}
  gpukube:gpuPools:
    small: {gpuType: T4, labels: {size: small}}
    large: {gpuType: L4, labels: {size: large}, taints: ["team=a:NoSchedule"]}
  gpukube:services:
    chat: {image: "registry.example/chat:1", namespace: ml, pool: large, gpus: 2, port: 8000}
  gpukube:jobs:
    tune: {image: "busybox:1", namespace: fresh, gpuType: L4}
`)
	preview := stack.Preview()
	assert.Equal(t, preview.Steps.URNs(), stack.Up().Steps.URNs())
	for _, want := range []struct{ namespace, name, size string }{{"default", "gpukube-sample", "small"}, {"ml", "chat", "large"}, {"fresh", "tune", "large"}} {
		assert.Equal(t, want.size, harness.NodeOf(t, workloadPod(t, want.namespace, want.name)).Labels["size"], want.name)
	}
	assert.Equal(t, "daemonset.apps/their-node-feature-discovery-worker\n", harness.Kubectl(t, "get", "daemonsets", "--all-namespaces", "-o=name"))
	stack.Refresh()
	stack.ExpectNoChanges()

	// The sandbox's build of the provider is too old to refuse an object that exists, so only the setting is seen.
	assert.Contains(t, []any{false, "false"}, stack.State().One("pulumi:providers:kubernetes", "").Inputs.Get("upsertExistingObjects"))

	stack.Destroy()
	assert.ElementsMatch(t, before, objects())
	for _, name := range []string{"ml", "gpu-operator"} {
		namespace := harness.Get[corev1.Namespace](t, "namespace", "", name)
		assert.Nil(t, namespace.DeletionTimestamp)
		assert.Equal(t, map[string]string{"owner": "them", corev1.LabelMetadataName: name}, namespace.Labels)
	}
}
