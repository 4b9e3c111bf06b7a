//go:build sandbox

package tests

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/tests/harness"
)

// workloadPod waits until a workload has one pod, and that is bound.
func workloadPod(t *testing.T, namespace, name string) corev1.Pod {
	t.Helper()
	pods, _ := harness.AwaitPods(t, namespace, "app.kubernetes.io/name="+name, 1, 0)
	return pods[0]
}

func workloadPool(t *testing.T, namespace, name string) string {
	t.Helper()
	return harness.NodeOf(t, workloadPod(t, namespace, name)).Labels[gpu.PoolLabel]
}

func workloadPodIDs(t *testing.T) map[string]types.UID {
	ids := map[string]types.UID{}
	for _, pod := range harness.Pods(t, "", "app.kubernetes.io/part-of=gpukube") {
		ids[pod.Name] = pod.UID
	}
	return ids
}

func TestTheSelectorsOfGuidesReachTheRightPools(t *testing.T) {
	t.Parallel()
	if !harness.Enter(t) {
		return
	}
	stack := harness.LoadStack(t, "examples/stacks/eks-services-by-selector.yaml")
	s := bringUp(stack)
	assert.ElementsMatch(t, []any{"small", "large"}, s.outputs.Get("services.embedder.pools"))
	assert.Equal(t, []any{"large"}, s.outputs.Get("services.ranker.pools"))
	assert.Contains(t, []string{"small", "large"}, workloadPool(t, "default", "embedder"))
	rankers, _ := harness.AwaitPods(t, "default", "app.kubernetes.io/name=ranker", 2, 0)
	for _, pod := range rankers {
		assert.Equal(t, "large", harness.NodeOf(t, pod).Labels[gpu.PoolLabel])
		assert.Equal(t, map[string]string{gpu.TypeLabel: "a10g", corev1.LabelInstanceTypeStable: "g5.12xlarge"}, pod.Spec.NodeSelector)
		assert.Equal(t, "2", pod.Spec.Containers[0].Resources.Limits.Name(gpu.Resource, "").String())
	}
	budgets := harness.List[policyv1.PodDisruptionBudget](t, "poddisruptionbudgets", "default", "")
	require.Len(t, budgets, 1)
	assert.Equal(t, "ranker", budgets[0].Name)
	finishedBefore(t, s.up.Steps.Of("batch/v1:Job", "sample"), s.up.Steps.Of("Deployment", ""))
}

func TestAServiceRollsOverOnAFullPoolAndANewPoolDisturbsNothing(t *testing.T) {
	t.Parallel()
	if !harness.Enter(t) {
		return
	}
	s := bringUp(harness.NewStack(t, `
config:
  gcp:project: demo-project
  gcp:zone: us-central1-a
  gpukube:cloud: gke
  gpukube:gpuPools:
    serve: {gpuType: L4, maxNodes: 1}
    train: {gpuType: A100-40GB, maxNodes: 1}
  gpukube:volumes:
    scratch: {sizeGb: 10}
  gpukube:services:
    chat:
      image: registry.example/chat:1
      pool: serve
      port: 8000
      healthPath: /health
      args: [--port, 8000, "$(HOME)", "$HOME", ""]
      env: {RATE: "0.10", MODE: "$(MODE)"}
      cpu: 1.5
      memory: 2048Mi
    proxy: {image: "registry.example/proxy:1", gpus: 0, port: 80}
  gpukube:jobs:
    by-card: {image: "busybox:1", gpuType: A100-40GB, wait: true}
    anywhere: {image: "busybox:1", nodeSelector: {nvidia.com/gpu: "true"}, memory: 40Gi, mounts: {/scratch: scratch}, wait: true}
`))
	assert.Equal(t, "serve", workloadPool(t, "default", "chat"))
	assert.Equal(t, "system", workloadPool(t, "default", "proxy"))
	assert.Equal(t, "train", workloadPool(t, "default", "by-card"))
	assert.Equal(t, "train", workloadPool(t, "default", "anywhere"))
	assert.Equal(t, "chat.default.svc:8000", s.outputs.Text("services.chat.address"))
	assert.Equal(t, corev1.ServiceTypeClusterIP, harness.Get[corev1.Service](t, "service", "default", "chat").Spec.Type)

	pod := workloadPod(t, "default", "chat").Spec
	container := pod.Containers[0]
	// The kubelet reads $$ as $.
	assert.Equal(t, []string{"--port", "8000", "$$(HOME)", "$HOME", ""}, container.Args)
	assert.Equal(t, []corev1.EnvVar{{Name: "MODE", Value: "$$(MODE)"}, {Name: "RATE", Value: "0.10"}}, container.Env)
	assert.False(t, *pod.EnableServiceLinks)
	assert.Equal(t, "/dev/shm", container.VolumeMounts[0].MountPath)
	assert.Equal(t, corev1.StorageMediumMemory, pod.Volumes[0].EmptyDir.Medium)
	assert.Equal(t, "/health", container.StartupProbe.HTTPGet.Path)
	assert.GreaterOrEqual(t, container.StartupProbe.PeriodSeconds*container.StartupProbe.FailureThreshold, int32(30*60))
	assert.Nil(t, container.LivenessProbe)

	// The new pool has the smallest GPU, which a first sample would choose, and room for the job that runs anywhere.
	before := workloadPodIDs(t)
	s.Refresh()
	for key, value := range map[string]string{"gpuType": "T4", "machineType": "n1-standard-16", "maxNodes": "1", "taints[0]": "team=b:NoSchedule"} {
		s.Set("gpuPools.small."+key, value)
	}
	added := s.Up().Steps
	assert.Len(t, added.Of("NodePool", "small").Op("create"), 1)
	assert.Empty(t, slices.Concat(added.Of("batch/v1:Job", ""), added.Of("Deployment", "")).Changes().Lines())
	assert.Equal(t, before, workloadPodIDs(t))

	s.Set("services.chat.image", "registry.example/chat:2")
	saidOnce(t, s.Up(), "info", "the service is down until")
	assert.Equal(t, "registry.example/chat:2", workloadPod(t, "default", "chat").Spec.Containers[0].Image)
	assert.EqualValues(t, 1, harness.Get[appsv1.Deployment](t, "deployment", "default", "chat").Status.AvailableReplicas)
}

func TestJobsRunAgainOnlyAfterAFailureOrWhenAskedAndArePlacedAnew(t *testing.T) {
	t.Parallel()
	if !harness.Enter(t) {
		return
	}
	stack := harness.NewStack(t, `
config:
  gcp:project: demo-project
  gcp:zone: us-central1-a
  gpukube:cloud: gke
  gpukube:operator: {enabled: false}
  gpukube:gpuPools:
    main: {gpuType: L4, gpusPerNode: 2, maxNodes: 1}
  gpukube:jobs:
    train: {image: "registry.example/train:1", retries: 5, timeout: 12h}
    check: {image: "busybox:1", wait: true, retries: 0}
`)
	harness.SetPods(t, "fail", "app.kubernetes.io/name=check")
	_, err := stack.TryUp()
	require.ErrorContains(t, err, "BackoffLimitExceeded")
	before := workloadPodIDs(t)
	harness.ClearFaults(t)

	// The job that failed is mended by a change of its pool, which the others need not follow.
	stack.Set("gpuPools.main.taints[0]", "team=a:NoSchedule")
	mended := stack.Up().Steps
	assert.Equal(t, []string{"replace Job check"}, mended.Of("batch/v1:Job", "").Op("replace").Lines())
	assert.Equal(t, corev1.PodSucceeded, workloadPod(t, "default", "check").Status.Phase)
	sample := workloadPod(t, "default", "gpukube-sample")
	assert.Equal(t, before[sample.Name], sample.UID)

	train := harness.Get[batchv1.Job](t, "job", "default", "train")
	assert.Nil(t, train.Status.CompletionTime, "up did not wait for it")
	assert.Nil(t, train.Spec.TTLSecondsAfterFinished)
	assert.EqualValues(t, 5, *train.Spec.BackoffLimit)
	assert.EqualValues(t, 12*3600, *train.Spec.ActiveDeadlineSeconds)
	assert.Equal(t, "false", train.Spec.Template.Annotations["cluster-autoscaler.kubernetes.io/safe-to-evict"])

	before = workloadPodIDs(t)
	for _, key := range []string{"sample", "jobs.train", "jobs.check"} {
		stack.Set(key+".rerun", "2")
	}
	stack.Up()
	for _, name := range []string{"gpukube-sample", "train", "check"} {
		pod := workloadPod(t, "default", name)
		assert.NotEqual(t, before[pod.Name], pod.UID, name)
		assert.Contains(t, pod.Spec.Tolerations, corev1.Toleration{Key: "team", Operator: corev1.TolerationOpEqual, Value: "a", Effect: corev1.TaintEffectNoSchedule}, name)
	}
	stack.ExpectNoChanges()
}
