//go:build sandbox

package tests

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/tests/harness"
)

// liveStack is a stack that has just come up.
type liveStack struct {
	*harness.Stack
	up      harness.Result
	state   harness.State
	outputs harness.Properties
}

func bringUp(stack *harness.Stack) liveStack {
	return liveStack{stack, stack.Up(), stack.State(), stack.Outputs()}
}

// finishedBefore asserts that one step of a result had ended when another began.
func finishedBefore(t *testing.T, first, second harness.Steps) {
	t.Helper()
	require.NotEmpty(t, first)
	require.NotEmpty(t, second)
	for _, a := range first {
		for _, b := range second {
			assert.True(t, 0 < a.Finished && a.Finished < b.Started, "%s must end before %s starts", a.URN, b.URN)
		}
	}
}

func TestAStackComesUpAsPreviewedStaysStillAndLeavesNothing(t *testing.T) {
	t.Parallel()
	type checks = []func(*testing.T, liveStack)
	for _, tc := range []struct {
		name, file, project, pool, machine, card string
		protected                                bool
		checks                                   checks
	}{
		{name: "gke-l4", file: "examples/stacks/gke-l4.yaml", pool: "main", machine: "g2-standard-4", card: "L4",
			checks: checks{gkeIsPrivateAndScalesFromZero, operatorOnGKE, sampleIsAwaitedAndKept}},
		{name: "gke-v100-tainted", file: "examples/stacks/gke-v100-tainted.yaml", pool: "llm", machine: "n1-standard-4", card: "V100",
			checks: checks{operatorOnGKE, sampleIsTensorFlow}},
		{name: "dev", file: "Pulumi.dev.yaml", project: "demo-project", pool: "main", machine: "g2-standard-4", card: "L4"},
		{name: "eks-l4", file: "examples/stacks/eks-l4.yaml", pool: "main", machine: "g6.xlarge", card: "L4",
			checks: checks{eksIsPrivateAndScalesFromZero, autoscalerCanWakeAnEmptyPool, operatorOnEKS}},
		{name: "prod", file: "Pulumi.prod.yaml", pool: "main", machine: "g6.xlarge", card: "L4", protected: true},
		{name: "ovh-t1", file: "examples/stacks/ovh-t1.yaml", pool: "main", machine: "t1-45", card: "V100",
			checks: checks{ovhPoolsAreHourlyAndPatient, operatorOwnsTheDriver}},
		{name: "rancher-three-pools", file: "examples/stacks/rancher-three-pools.yaml", pool: "main", machine: "g4dn.xlarge", card: "T4",
			checks: checks{rancherHasThreeKindsOfPool, operatorOwnsTheDriver, operatorOnRKE2}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			if !harness.Enter(t) {
				return
			}
			stack := harness.LoadStack(t, tc.file)
			if tc.project != "" {
				stack.Set("gcp:project", tc.project)
			}
			preview := stack.Preview()
			s := bringUp(stack)
			assert.Equal(t, preview.Steps.URNs(), s.up.Steps.URNs())

			samples, _ := harness.AwaitPods(t, "default", "app.kubernetes.io/name=gpukube-sample", 1, 0)
			assert.Equal(t, tc.pool, harness.NodeOf(t, samples[0]).Labels[gpu.PoolLabel])
			assert.Equal(t, corev1.PodSucceeded, samples[0].Status.Phase)
			assert.Equal(t, []any{tc.pool}, s.outputs.Get("sample.pools"))
			assert.Equal(t, tc.machine, s.outputs.Text("gpuPools."+tc.pool+".machineType"))
			assert.Equal(t, tc.card, s.outputs.Text("gpuPools."+tc.pool+".gpuType"))
			outputsDescribeTheCluster(t, s)
			onlyTolerantPodsReachThePool(t, s, tc.pool)
			everyOperatorValueTakesEffect(t, s)
			for _, check := range tc.checks {
				check(t, s)
			}

			stack.ExpectNoChanges()
			stack.Refresh()
			stack.ExpectNoChanges()

			if tc.protected {
				before := harness.CloudResources(t)
				// It is the preview that refuses. Without one, the engine deletes all that the control plane does not need.
				_, err := stack.TryPulumi("destroy", "--yes")
				require.ErrorContains(t, err, "protect")
				assert.ElementsMatch(t, before, harness.CloudResources(t), "a refused destroy takes nothing")
				stack.Set("deletionProtection", "false")
				assert.Empty(t, stack.Up().Steps.Changes().Lines())
			}
			stack.Destroy()
			assert.Empty(t, harness.CloudResources(t))
			assert.Empty(t, stack.State().Resources)
		})
	}
}

func outputsDescribeTheCluster(t *testing.T, s liveStack) {
	for _, key := range []string{"services", "jobs", "teams", "monthlyUsd"} {
		assert.Contains(t, s.outputs, key)
	}
	assert.True(t, slices.ContainsFunc(harness.CloudResources(t), func(r harness.CloudResource) bool { return r.Name == s.outputs.Text("clusterName") }))
	assert.Contains(t, s.outputs.Text("kubeconfig"), s.outputs.Text("endpoint"))
	assert.Regexp(t, "^https://.", s.outputs.Text("endpoint"))
	exported := s.state.One("pulumi:pulumi:Stack", "").Outputs
	for key := range s.outputs {
		assert.Equal(t, key == "kubeconfig", exported.IsSecret(key), "whether the output %s is secret", key)
	}
	assert.NotContains(t, s.state.Raw, "current-context")
}

// onlyTolerantPodsReachThePool pastes the pool's outputs into pods, as a user would.
func onlyTolerantPodsReachThePool(t *testing.T, s liveStack, pool string) {
	var pasted corev1.PodSpec
	s.outputs.Decode(t, "gpuPools."+pool, &pasted)
	require.NotEmpty(t, pasted.Tolerations)
	var manifests []string
	for kept := range len(pasted.Tolerations) + 1 {
		spec := pasted
		spec.Tolerations, spec.Containers = pasted.Tolerations[:kept], []corev1.Container{{Name: "main", Image: "registry.example/probe"}}
		text, err := json.Marshal(spec)
		require.NoError(t, err)
		manifests = append(manifests, fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {name: probe-%d, labels: {probe: taints}}, spec: %s}", kept, text))
	}
	harness.Apply(t, "---\n"+strings.Join(manifests, "\n---\n"))
	placed, refused := harness.AwaitPods(t, "default", "probe=taints", 1, len(pasted.Tolerations))
	assert.Equal(t, fmt.Sprint("probe-", len(pasted.Tolerations)), placed[0].Name)
	assert.Equal(t, pool, harness.NodeOf(t, placed[0]).Labels[gpu.PoolLabel])
	for _, pod := range refused {
		assert.Contains(t, harness.Unschedulable(pod), "untolerated taint")
	}
}

func sampleIsAwaitedAndKept(t *testing.T, s liveStack) {
	job := harness.Get[batchv1.Job](t, "job", "default", s.outputs.Text("sample.name"))
	assert.Nil(t, job.Spec.TTLSecondsAfterFinished)
	assert.NotContains(t, job.Annotations, "pulumi.com/skipAwait")
	assert.GreaterOrEqual(t, s.state.One("batch/v1:Job", "sample").CustomTimeouts.Create, 30*60.0)
	container := job.Spec.Template.Spec.Containers[0]
	assert.Contains(t, container.Image, "cuda-sample:vectoradd")
	assert.Equal(t, "1", container.Resources.Limits.Name(gpu.Resource, "").String())
	finishedBefore(t, slices.Concat(s.up.Steps.Of("Release", "operator"), s.up.Steps.Of("NodePool", "main")), s.up.Steps.Of("batch/v1:Job", "sample"))
}

func sampleIsTensorFlow(t *testing.T, s liveStack) {
	container := harness.Get[batchv1.Job](t, "job", "default", s.outputs.Text("sample.name")).Spec.Template.Spec.Containers[0]
	assert.Equal(t, "tensorflow/tensorflow:2.17.0-gpu", container.Image)
	assert.Contains(t, strings.Join(container.Command, " "), "set_soft_device_placement(False)")
}
