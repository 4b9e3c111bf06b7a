//go:build sandbox

package tests

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/gpukube/gpukube/internal/doctor"
	"github.com/gpukube/gpukube/internal/team"
	"github.com/gpukube/gpukube/tests/harness"
)

// kueueWorkload is Kueue's record of something in a queue.
type kueueWorkload struct {
	Metadata metav1.ObjectMeta
	Status   struct {
		Conditions      []metav1.Condition
		SchedulingStats struct {
			Evictions []struct {
				Reason, UnderlyingCause string
				Count                   int
			}
		}
	}
}

// evicted counts the evictions with that reason or cause.
func (w kueueWorkload) evicted(why string) int {
	total := 0
	for _, e := range w.Status.SchedulingStats.Evictions {
		if e.Reason == why || e.UnderlyingCause == why {
			total += e.Count
		}
	}
	return total
}

func (w kueueWorkload) ready() bool {
	return meta.IsStatusConditionTrue(w.Status.Conditions, "PodsReady")
}

func (w kueueWorkload) lacksQuota() bool {
	reserved := meta.FindStatusCondition(w.Status.Conditions, "QuotaReserved")
	return reserved != nil && reserved.Status == metav1.ConditionFalse && strings.Contains(reserved.Message, "insufficient unused quota for nvidia.com/gpu")
}

// awaitKueueVerdict waits for a state of the Workload whose owner's name starts with owner.
func awaitKueueVerdict(t *testing.T, namespace, owner, state string, reached func(kueueWorkload) bool) {
	t.Helper()
	harness.Eventually(t, func() error {
		owned := slices.DeleteFunc(harness.List[kueueWorkload](t, "workloads.kueue.x-k8s.io", namespace, ""), func(w kueueWorkload) bool {
			return !slices.ContainsFunc(w.Metadata.OwnerReferences, func(o metav1.OwnerReference) bool { return strings.HasPrefix(o.Name, owner) })
		})
		if !slices.ContainsFunc(owned, reached) {
			return fmt.Errorf("Kueue does not show %s as %s: %+v", owner, state, owned)
		}
		return nil
	})
}

// memberPodSpec has no toleration, which the queue must add.
func memberPodSpec(pool string, gpus int, restart string) string {
	return fmt.Sprintf(`{restartPolicy: %s, nodeSelector: {gpukube/pool: %s},
		containers: [{name: main, image: registry.example/own:1.0, resources: {limits: {nvidia.com/gpu: %d}}}]}`, restart, pool, gpus)
}

func memberObject(version, kind, namespace, name, labels, spec string) string {
	text := fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {name: %s, namespace: %s, labels: {%s}}, spec: %s}\n", version, kind, name, namespace, labels, spec)
	return strings.ReplaceAll(text, "\t", " ")
}

func memberJob(namespace, name, labels string, gpus int) string {
	return memberObject("batch/v1", "Job", namespace, name, labels, "{template: {spec: "+memberPodSpec("whole", gpus, "Never")+"}}")
}

func memberTemplate(name, pod string) string {
	return fmt.Sprintf("{selector: {matchLabels: {app: %s}}, template: {metadata: {labels: {app: %[1]s}}, spec: %s}}", name, pod)
}

func memberDeployment(namespace, name, labels, pod string) string {
	return memberObject("apps/v1", "Deployment", namespace, name, labels, memberTemplate(name, pod))
}

func diagnoseTeams(t *testing.T) doctor.Report {
	t.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	require.NoError(t, err)
	snapshot, err := doctor.Read(t.Context(), config)
	require.NoError(t, err)
	return doctor.Diagnose(snapshot, doctor.Options{Grace: doctor.DefaultGrace})
}

func TestTeamsOnGKE(t *testing.T) {
	t.Parallel()
	if !harness.Enter(t) {
		return
	}
	const vision, speech = "--as=vision@example.com", "--as=speech@example.com"
	// The team owns slices of an L4, and must borrow a whole one.
	stack := exampleExtended(t, "gke-research-teams", map[string]string{
		"gpuPools": "cards: {gpuType: L4, maxNodes: 1}",
		"jobs":     "by-card: {image: registry.example/label:1.0, team: vision, gpuType: L4}",
		"services": "demo: {image: registry.example/demo:1.0, team: speech, pool: notebooks}",
	})
	stack.Up()
	harness.Scale(t, "whole", 2)
	running := func(t *testing.T, namespace, job string, pods int) {
		t.Helper()
		harness.AwaitPods(t, namespace, batchv1.JobNameLabel+"="+job, pods, 0)
	}

	t.Run("a job within its quota runs", func(t *testing.T) { running(t, "vision", "finetune", 1) })

	t.Run("a job is admitted only to a pool that it can run in", func(t *testing.T) { running(t, "vision", "by-card", 1) })

	harness.Apply(t, memberObject("v1", "Pod", "speech", "restarting", "", memberPodSpec("notebooks", 1, "Always")), speech)
	awaitKueueVerdict(t, "speech", "restarting", "ready", kueueWorkload.ready)
	harness.Kubectl(t, "annotate", "pod", "restarting", "--namespace=speech", "sandbox.gpukube.dev/pod=unready")
	awaitKueueVerdict(t, "speech", "restarting", "unready", func(w kueueWorkload) bool { return !w.ready() })
	longUnready := time.After(2 * team.RecoveryTimeout)

	t.Run("the team's manifest runs as it is", func(t *testing.T) {
		harness.Apply(t, stack.Outputs().Text("teams.speech.job"), speech)
		awaitJobEnd(t, "speech", "example", batchv1.JobComplete)
	})

	t.Run("a job beyond the quota borrows", func(t *testing.T) {
		harness.Apply(t, memberJob("vision", "borrower", "", 4), vision)
		running(t, "vision", "borrower", 1)
		assert.Empty(t, diagnoseTeams(t).Findings)
	})

	t.Run("a job with nothing to borrow waits, and doctor says so", func(t *testing.T) {
		harness.Apply(t, memberJob("vision", "waiter", "", 4), vision)
		awaitKueueVerdict(t, "vision", "waiter", "short of quota", kueueWorkload.lacksQuota)
		assert.Empty(t, harness.Pods(t, "vision", batchv1.JobNameLabel+"=waiter"))
		report := diagnoseTeams(t)
		assert.True(t, report.Healthy)
		require.Len(t, report.Findings, 1)
		assert.Equal(t, doctor.Object{Kind: "Job", Namespace: "vision", Name: "waiter"}, report.Findings[0].Object)
		assert.Equal(t, "It waits in the queue default.", report.Findings[0].Summary)
	})

	t.Run("the owner takes its GPUs back", func(t *testing.T) {
		harness.Apply(t, memberJob("speech", "owner", "", 4), speech)
		running(t, "speech", "owner", 1)
		awaitKueueVerdict(t, "vision", "borrower", "preempted", func(w kueueWorkload) bool { return w.evicted("Preempted") == 1 })
		running(t, "vision", "borrower", 0)
		running(t, "vision", "finetune", 1)
		assert.Zero(t, harness.Get[batchv1.Job](t, "job", "vision", "borrower").Status.Failed, "a preemption is no failure")
	})

	t.Run("nothing slips past the quota for want of a label", func(t *testing.T) {
		pod, manifests, names := memberPodSpec("whole", 1, "Always"), "", []string{}
		for prefix, labels := range map[string]string{"none": "", "empty": "kueue.x-k8s.io/queue-name: ''"} {
			manifests += memberJob("vision", prefix+"-job", labels, 1) + memberObject("v1", "Pod", "vision", prefix+"-pod", labels, pod) +
				memberDeployment("vision", prefix+"-deployment", labels, pod) +
				memberObject("apps/v1", "StatefulSet", "vision", prefix+"-stateful", labels, memberTemplate(prefix+"-stateful", pod)) +
				memberObject("apps/v1", "ReplicaSet", "vision", prefix+"-replicas", labels, memberTemplate(prefix+"-replicas", pod))
			names = append(names, prefix+"-job", prefix+"-pod", prefix+"-deployment", prefix+"-stateful", prefix+"-replicas")
		}
		harness.Apply(t, manifests, vision)
		for _, name := range names {
			// Kueue gives no reason to one that is just like another that it has turned down.
			awaitKueueVerdict(t, "vision", name, "held back", func(w kueueWorkload) bool { return !meta.IsStatusConditionTrue(w.Status.Conditions, "QuotaReserved") })
		}
		pods := harness.Pods(t, "vision", "!app.kubernetes.io/name")
		assert.Len(t, pods, 8, "all but the Jobs have a pod")
		for _, pod := range pods {
			assert.NotEmpty(t, pod.Spec.SchedulingGates, pod.Name)
		}
	})

	t.Run("a member works in the team's namespace and no other", func(t *testing.T) {
		assert.Contains(t, harness.Kubectl(t, vision, "get", "pods,workloads,localqueues", "--namespace=vision"), "finetune")
		for _, denied := range []string{
			"get pods --namespace=speech", "get secrets --namespace=speech", "get pods --all-namespaces", "create job mine --image=x --namespace=default",
			"delete localqueue default --namespace=vision", "delete clusterqueue speech", "label namespace vision mine=yes",
		} {
			_, err := harness.TryKubectl(t, append(strings.Fields(denied), vision)...)
			assert.ErrorContains(t, err, "forbidden", denied)
		}
	})

	stack.ExpectNoChanges()

	t.Run("without multi-node jobs a pod may be unready for a while", func(t *testing.T) {
		<-longUnready
		assert.Nil(t, harness.Get[corev1.Pod](t, "pod", "speech", "restarting").DeletionTimestamp)
	})

	t.Run("a new team touches no node and can submit at once", func(t *testing.T) {
		stack.Set("teams.robots.gpus.cards", "1")
		stack.Set("teams.robots.members[0]", "robots@example.com")
		for _, step := range stack.Up().Steps.Changes() {
			if step.Op == "create" {
				assert.NotContains(t, step.Type, "gcp:container", step.URN)
			} else {
				assert.Regexp(t, ":(ClusterQueue|Release|DeploymentPatch)$", step.Type, step.URN)
			}
		}
		harness.Apply(t, stack.Outputs().Text("teams.robots.job"), "--as=robots@example.com")
		awaitJobEnd(t, "robots", "example", batchv1.JobComplete)
	})

	t.Run("a team leaves while its work runs, and the other borrows what it had", func(t *testing.T) {
		stack.Remove("teams.speech")
		stack.Remove("services")
		harness.Apply(t, memberDeployment("speech", "notebook", "", memberPodSpec("notebooks", 1, "Always")), speech)
		harness.AwaitPods(t, "speech", "app=notebook", 1, 0)
		stack.Up()
		assert.NotContains(t, harness.Kubectl(t, "get", "namespaces,clusterqueues", "-o=name"), "speech")
		running(t, "vision", "borrower", 1)
	})

	stack.Destroy()
	assert.Empty(t, harness.CloudResources(t))
}
