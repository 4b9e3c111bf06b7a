//go:build sandbox

package tests

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/gpukube/gpukube/tests/harness"
)

// awaitRanks waits until each rank of a job runs in a pod that is none of the earlier ones, and Kueue
// has seen them all ready. It returns them by rank.
func awaitRanks(t *testing.T, job string, count int, earlier ...corev1.Pod) []corev1.Pod {
	t.Helper()
	ranks := make([]corev1.Pod, count)
	harness.Eventually(t, func() error {
		running := slices.DeleteFunc(harness.Pods(t, "default", podsOfWorkload(job)), func(pod corev1.Pod) bool {
			return pod.Status.Phase != corev1.PodRunning || slices.ContainsFunc(earlier, func(e corev1.Pod) bool { return e.UID == pod.UID })
		})
		if len(running) != count {
			return fmt.Errorf("%d new ranks of %s run, not %d", len(running), job, count)
		}
		for _, pod := range running {
			rank, err := strconv.Atoi(pod.Annotations[batchv1.JobCompletionIndexAnnotation])
			require.NoError(t, err)
			ranks[rank] = pod
		}
		return nil
	})
	awaitKueueVerdict(t, "default", job, "all pods ready", kueueWorkload.ready)
	return ranks
}

func failRank(t *testing.T, pod corev1.Pod) {
	t.Helper()
	harness.Kubectl(t, "annotate", "pod", pod.Name, "sandbox.gpukube.dev/pod=fail")
}

// awaitJobEnd waits for a Job to be Complete or Failed, and returns the reason.
func awaitJobEnd(t *testing.T, namespace, name string, end batchv1.JobConditionType) (reason string) {
	t.Helper()
	harness.Eventually(t, func() error {
		status := harness.Get[batchv1.Job](t, "job", namespace, name).Status
		for _, c := range status.Conditions {
			if c.Type == end && c.Status == corev1.ConditionTrue {
				reason = c.Reason
				return nil
			}
		}
		return fmt.Errorf("job %s is not %s: %+v", name, end, status)
	})
	return reason
}

func TestTrainingOnEKS(t *testing.T) {
	t.Parallel()
	if !harness.Enter(t) {
		return
	}
	const member = "arn:aws:iam::123456789012:role/guests"
	stack := exampleExtended(t, "eks-training-h100", map[string]string{"teams": "guests: {borrow: true, members: ['" + member + "']}"})
	assert.Contains(t, stack.Up().Output, "Kueue stops whatever turns unready for 5s")
	state, ranks := stack.State(), awaitRanks(t, "pretrain", 4)

	t.Run("each rank has a whole node with its network", func(t *testing.T) {
		nodes := map[string]bool{}
		for _, pod := range ranks {
			nodes[pod.Spec.NodeName] = true
			limits := map[corev1.ResourceName]string{}
			for name, amount := range pod.Spec.Containers[0].Resources.Limits {
				limits[name] = amount.String()
			}
			assert.Equal(t, map[corev1.ResourceName]string{"nvidia.com/gpu": "8", "vpc.amazonaws.com/efa": "32", "hugepages-2Mi": "5Gi"}, limits)
		}
		assert.Len(t, nodes, 4)
		expectHintsTrue(t, state, "train")
	})

	t.Run("the ranks find each other", func(t *testing.T) {
		const rank = "metadata.annotations['" + batchv1.JobCompletionIndexAnnotation + "']"
		first := ranks[0].Spec.Hostname + "." + ranks[0].Spec.Subdomain
		assert.Equal(t, "pretrain-0.pretrain", first)
		env := map[string]string{}
		for _, variable := range ranks[3].Spec.Containers[0].Env {
			if env[variable.Name] = variable.Value; variable.ValueFrom != nil {
				env[variable.Name] = variable.ValueFrom.FieldRef.FieldPath
			}
		}
		assert.Subset(t, env, map[string]string{
			"PET_NNODES": "4", "PET_NPROC_PER_NODE": "8", "PET_NODE_RANK": rank, "PET_MASTER_ADDR": first, "PET_MASTER_PORT": "29500", "PET_RDZV_CONF": "timeout=3600",
			"MASTER_ADDR": first, "MASTER_PORT": "29500", "WORLD_SIZE": "32", "NNODES": "4", "NODE_RANK": rank, "RANK": rank,
		})
		names := harness.Get[corev1.Service](t, "service", "default", ranks[0].Spec.Subdomain).Spec
		assert.Equal(t, corev1.ClusterIPNone, names.ClusterIP)
		assert.True(t, names.PublishNotReadyAddresses)
		require.NotEmpty(t, names.Selector)
		assert.Subset(t, ranks[0].Labels, names.Selector)
	})

	t.Run("every interface is in the group that lets EFA through", func(t *testing.T) {
		var interfaces []struct{ SecurityGroups []string }
		state.One("LaunchTemplate", "train").Inputs.Decode(t, "networkInterfaces", &interfaces)
		require.Len(t, interfaces, 32)
		group := state.One("SecurityGroup", "train-efa")
		for _, card := range interfaces {
			assert.Contains(t, card.SecurityGroups, group.ID)
		}
		assert.Equal(t, []any{true, true}, []any{group.Inputs.Get("ingress[0].self"), group.Inputs.Get("egress[0].self")})
		assert.Len(t, state.One("NodeGroup", "train").Inputs.Get("subnetIds"), 1)
		assert.Empty(t, state.All("PlacementGroup", ""), "reserved machines lie outside a placement group of ours")
	})

	t.Run("a member's access entry leads to the team's namespace", func(t *testing.T) {
		entries := slices.DeleteFunc(state.All("AccessEntry", ""), func(r harness.Resource) bool { return r.Inputs.Text("principalArn") != member })
		require.Len(t, entries, 1)
		as := []string{"--as=guest", "--as-group=" + entries[0].Inputs.Text("kubernetesGroups[0]")}
		harness.Apply(t, memberDeployment("guests", "board", "", memberPodSpec("system", 0, "Always")), as...)
		harness.AwaitPods(t, "guests", "app=board", 1, 0)
		_, err := harness.TryKubectl(t, append(as, "get", "pods", "--namespace=default")...)
		assert.ErrorContains(t, err, "Forbidden")
	})

	stack.ExpectNoChanges()

	// The team's pod has Kueue's finalizer, and Kueue stays for the job.
	stack.Remove("teams")
	stack.Set("queue.startTimeout", "25s")
	changes := stack.Up().Steps.Changes()
	t.Run("the last team leaves with its pods, and the job runs on", func(t *testing.T) {
		assert.NotContains(t, harness.Kubectl(t, "get", "namespaces", "-o=name"), "guests")
		assert.Empty(t, changes.Of("Job", "").Lines())
		assert.Equal(t, ranks[0].UID, awaitRanks(t, "pretrain", 4)[0].UID)
	})

	t.Run("with a node short the job gives its GPUs back, and starts when it can", func(t *testing.T) {
		harness.Fault(t, "shortage", "train", "3")
		awaitKueueVerdict(t, "default", "pretrain", "stopped for a start that timed out", func(w kueueWorkload) bool { return w.evicted("WaitForStart") > 0 })
		harness.AwaitPods(t, "default", podsOfWorkload("pretrain"), 0, 0)
		harness.ClearFaults(t)
		awaitRanks(t, "pretrain", 4, ranks...)
	})

	stack.Destroy()
	assert.Empty(t, harness.CloudResources(t))
}

// TestTrainingRecovery runs on a cluster whose pools are not described.
func TestTrainingRecovery(t *testing.T) {
	t.Parallel()
	if !harness.Enter(t) {
		return
	}
	harness.AddNode(t, "gpu", "--count=2", "--gpus=4", "--label=role=ranks")
	stack := harness.NewStack(t, `config:
  gpukube:cloud: existing
  gpukube:existing: {context: sandbox}
  gpukube:operator: {enabled: false}
  gpukube:sample: none
  gpukube:jobs:
    turns: {image: registry.example/train:1.0, nodes: 2, retries: 1}
    broken: {image: registry.example/train:1.0, nodes: 2, retries: 1, env: {SANDBOX_POD: fail}}
    evicted: {image: registry.example/train:1.0, nodes: 2, retries: 0}
`)
	stack.Up()
	turns, evicted := awaitRanks(t, "turns", 2), awaitRanks(t, "evicted", 2)

	// Kueue must act within the ten seconds before a lost rank is replaced. A loaded machine can be slower than
	// that, so the nodes take no pod until it has. The jobs wait out their back-offs side by side.
	restart := func(t *testing.T, times int, lose func(), jobs ...string) {
		t.Helper()
		harness.Kubectl(t, "cordon", "--selector=role=ranks")
		lose()
		for _, job := range jobs {
			awaitKueueVerdict(t, "default", job, "stopped for a lost rank", func(w kueueWorkload) bool { return w.evicted("WaitForRecovery") == times })
		}
		harness.Kubectl(t, "uncordon", "--selector=role=ranks")
	}
	assert.Regexp(t, `recoveryTimeout"?: ?"?5s`, harness.Kubectl(t, "get", "configmap", "kueue-manager-config", "--namespace=kueue-system", `-o=jsonpath={.data.controller_manager_config\.yaml}`))
	restart(t, 1, func() {
		failRank(t, turns[0])
		harness.Kubectl(t, "patch", "pod", evicted[1].Name, "--subresource=status", fmt.Sprintf(
			`--patch={"status": {"conditions": [{"type": "DisruptionTarget", "status": "True", "lastTransitionTime": %q}]}}`, time.Now().Format(time.RFC3339)))
		harness.Kubectl(t, "delete", "pod", evicted[1].Name, "--wait=false")
	}, "turns", "evicted")

	// All ranks start again, in new pods.
	turns = awaitRanks(t, "turns", 2, turns...)

	t.Run("a disruption restarts all ranks and costs no retry", func(t *testing.T) {
		awaitRanks(t, "evicted", 2, evicted...)
		assert.Zero(t, harness.Get[batchv1.Job](t, "job", "default", "evicted").Status.Failed)
	})
	restart(t, 2, func() { failRank(t, turns[1]) }, "turns")
	t.Run("ranks that fail together use one retry", func(t *testing.T) {
		awaitJobEnd(t, "default", "broken", batchv1.JobFailed)
		attempts := map[string]bool{}
		for _, pod := range harness.Pods(t, "default", podsOfWorkload("broken")) {
			attempts[pod.Annotations[batchv1.JobIndexFailureCountAnnotation]] = true
		}
		assert.Equal(t, map[string]bool{"0": true, "1": true}, attempts)
	})
	t.Run("ranks that fail one at a time end the job after retries times nodes", func(t *testing.T) {
		failRank(t, awaitRanks(t, "turns", 2, turns...)[0])
		assert.Equal(t, batchv1.JobReasonBackoffLimitExceeded, awaitJobEnd(t, "default", "turns", batchv1.JobFailed))
	})

	t.Run("Kueue goes with the last multi-node job, and comes back with the next", func(t *testing.T) {
		stack.Remove("jobs")
		stack.Up()
		assert.NotContains(t, harness.Kubectl(t, "get", "deployments,mutatingwebhookconfigurations", "--all-namespaces", "-o=name"), "kueue")
		stack.Set("jobs.again.image", "registry.example/train:1.0")
		stack.Set("jobs.again.nodes", "2")
		stack.Up()
		awaitRanks(t, "again", 2)
	})
}

func TestTrainingAllReduceExampleAsksForEFA(t *testing.T) {
	t.Parallel()
	if !harness.Enter(t) {
		return
	}
	steps := harness.LoadStack(t, "examples/stacks/eks-all-reduce.yaml").Preview().Steps
	groups, jobs := steps.Of("PlacementGroup", "train"), steps.Of("kubernetes:batch/v1:Job", "all-reduce")
	require.Len(t, groups, 1)
	assert.Equal(t, "cluster", groups[0].Inputs.Get("strategy"))
	require.Len(t, jobs, 1)
	assert.Equal(t, "4", jobs[0].Inputs.Get(`spec.template.spec.containers[0].resources.limits["vpc.amazonaws.com/efa"]`))
}
