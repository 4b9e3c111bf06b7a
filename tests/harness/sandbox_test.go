//go:build sandbox

package harness_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/gpukube/gpukube/tests/harness"
)

const (
	gpuNodes = "pool=gpu"
	gpus     = "nvidia.com/gpu"
)

// fixture returns a stack of testdata/program, or nil outside the sandbox.
func fixture(t *testing.T, name string) *harness.Stack {
	t.Parallel()
	if !harness.EnterWith(t, "tests/harness/testdata/program") {
		return nil
	}
	return harness.LoadStack(t, "tests/harness/testdata/"+name+".yaml")
}

func TestEveryCloudComesUpAndGoesAway(t *testing.T) {
	t.Parallel()
	for cloud, want := range map[string]struct {
		nodes int
		gpus  int64
	}{"gke": {1, 1}, "eks": {1, 8}, "ovh": {2, 2}, "rancher": {2, 4}} {
		t.Run(cloud, func(t *testing.T) {
			stack := fixture(t, cloud)
			if stack == nil {
				return
			}
			created := stack.Up().Steps.Op("create")
			assert.Len(t, created.Of("Release", "operator"), 1)
			assert.Len(t, harness.Nodes(t, gpuNodes), want.nodes)
			harness.AwaitAllocatable(t, gpuNodes, gpus, want.gpus)
			stack.ExpectNoChanges("--refresh")
			assert.NotEmpty(t, harness.CloudResources(t))
			assert.Equal(t, created.URNs(), stack.Destroy().Steps.Op("delete").URNs())
			assert.Empty(t, harness.CloudResources(t))
			assert.Empty(t, harness.Nodes(t, ""))
		})
	}
}

func TestBadInputsFailThePreview(t *testing.T) {
	t.Parallel()
	for cloud, bad := range map[string]struct{ path, value, message string }{
		"gke":     {"resources.gpu.inputs.nodeConfig.taints[0].effect", "NoSchedule", "NO_SCHEDULE"},
		"ovh":     {"resources.gpu.inputs.flavourName", "t1-45", "there is no input flavourName"},
		"rancher": {"resources.machine.inputs.amazonec2Config.rootsize", "100", "has no input amazonec2Config.rootsize"},
	} {
		t.Run(cloud, func(t *testing.T) {
			if stack := fixture(t, cloud); stack != nil {
				stack.Set(bad.path, bad.value)
				_, err := stack.TryPreview()
				assert.ErrorContains(t, err, bad.message)
			}
		})
	}
}

func TestEKSResizesToTheDesiredSizeThatItIsSent(t *testing.T) {
	stack := fixture(t, "eks")
	if stack == nil {
		return
	}
	harness.Fault(t, "pool-quota", "gpu")
	_, err := stack.TryUp()
	require.ErrorContains(t, err, "quota exceeded")
	stack.Up()

	harness.Scale(t, "gpu", 3)
	stack.Set("resources.gpu.inputs.scalingConfig.maxSize", "5")
	changes := stack.Up("--refresh").Steps.Of("NodeGroup", "").Changes()
	require.Equal(t, []string{"update NodeGroup gpu"}, changes.Lines())
	assert.Equal(t, []string{"scalingConfig.maxSize"}, changes[0].Changed)
	assert.Len(t, harness.Nodes(t, gpuNodes), 3)

	harness.Scale(t, "gpu", 5)
	stack.Set("resources.gpu.inputs.scalingConfig.maxSize", "6")
	stack.Set("resources.cluster.inputs.version", "1.35")
	stack.Set("resources.template.inputs.keyName", "changed")
	assert.ElementsMatch(t, []string{"update Cluster cluster", "update LaunchTemplate template", "update NodeGroup gpu"}, stack.Up().Steps.Changes().Lines())
	assert.Len(t, harness.Nodes(t, gpuNodes), 3, "without a refresh, the stale size is sent")
	state := stack.State()
	assert.Equal(t, "2", state.One("NodeGroup", "gpu").Inputs.Text("launchTemplate.version"))
	assert.True(t, state.DependsOn(state.One("Release", "operator"), state.One("NodeGroup", "system")))
	assert.False(t, state.DependsOn(state.One("Release", "operator"), state.One("NodeGroup", "gpu")))

	stack.Set("resources.gpu.inputs.scalingConfig.minSize", "4")
	_, err = stack.TryUp()
	assert.ErrorContains(t, err, "the desired size 3 is outside the minimum 4")
}

func TestDevicesAndDisksFollowWhatIsInstalled(t *testing.T) {
	stack := fixture(t, "eks")
	if stack == nil {
		return
	}
	stack.Up()
	harness.AwaitAllocatable(t, gpuNodes, "vpc.amazonaws.com/efa", 2)
	harness.AwaitAllocatable(t, gpuNodes, "hugepages-2Mi", 2<<30)
	harness.Kubectl(t, "label", "nodes", "-l", gpuNodes, "nvidia.com/device-plugin.config=two", "nvidia.com/mig.config=all-1g.10gb")
	harness.AwaitAllocatable(t, gpuNodes, gpus, 8*7*2)
	harness.Kubectl(t, "taint", "nodes", "-l", gpuNodes, "team=a:NoSchedule")
	harness.AwaitAllocatable(t, gpuNodes, gpus, 0)

	harness.Kubectl(t, "apply", "-f", "testdata/storage.yaml")
	pods, _ := harness.AwaitPods(t, "default", "app=reader", 1, 0)
	claim := harness.Get[corev1.PersistentVolumeClaim](t, "pvc", "default", "disk")
	disk := harness.Get[harness.Properties](t, "pv", "", claim.Spec.VolumeName)
	assert.Equal(t, harness.NodeOf(t, pods[0]).Labels[corev1.LabelTopologyZone],
		disk.Text("spec.nodeAffinity.required.nodeSelectorTerms[0].matchExpressions[0].values[0]"))

	harness.Kubectl(t, "expose", "pod", "reader", "--port=80", "--type=LoadBalancer")
	harness.Kubectl(t, "wait", "service/reader", "--for=jsonpath={.status.loadBalancer.ingress[0].ip}")
	_, err := stack.TryDestroy()
	assert.ErrorContains(t, err, "the load balancers of default/reader would outlive the cluster")
}

func TestAReplacedClusterIsANewOne(t *testing.T) {
	stack := fixture(t, "gke")
	if stack == nil {
		return
	}
	stack.Up()
	stack.Set("resources.gpu.inputs.nodeConfig.labels.team", "a")
	stack.Set("resources.cluster.inputs.resourceLabels.team", "a")
	assert.ElementsMatch(t, []string{"update Cluster cluster", "update NodePool gpu"}, stack.Up().Steps.Changes().Lines())
	assert.Len(t, harness.Nodes(t, "team=a"), 1)

	harness.Kubectl(t, "create", "namespace", "old")
	stack.Set("resources.cluster.inputs.description", "forces a replacement")
	steps := stack.Up().Steps
	pool := steps.Of("NodePool", "gpu")
	assert.Less(t, pool.Op("create-replacement")[0].Finished, pool.Op("delete-replaced")[0].Started)
	assert.Len(t, steps.Of("Release", "").Op("replace"), 1)
	_, err := harness.TryKubectl(t, "get", "namespace", "old")
	assert.ErrorContains(t, err, "not found")

	harness.Sandbox(t, "delete-cluster")
	assert.Len(t, harness.CloudResources(t), 1, "only the network is left")
	_, err = stack.TryDestroy()
	assert.ErrorContains(t, err, "connection refused")
}

func TestAKilledUpLeavesItsReleasePending(t *testing.T) {
	stack := fixture(t, "ovh")
	if stack == nil {
		return
	}
	stack.Set("resources.cluster.read", "made-elsewhere")
	harness.SetPods(t, "unready", "gpu-operator/")
	killed := stack.KillUp(func() error {
		if len(harness.Pods(t, "gpu-operator", "app=gpu-operator")) == 0 {
			return errors.New("the operator has no pod")
		}
		return nil
	})
	assert.Zero(t, killed.Steps.Of("Release", "operator")[0].Finished)
	assert.Len(t, harness.List[corev1.Secret](t, "secrets", "gpu-operator", "status=pending-install"), 1)
	assert.Len(t, harness.CloudResources(t), 1, "the pool is ours and the cluster is not")
	stack.Pulumi("cancel", "--yes")
	_, err := stack.TryUp()
	assert.ErrorContains(t, err, "cannot re-use a name")
}

func TestKueueAdmitsWithinQuota(t *testing.T) {
	if os.Getenv("SANDBOX_KUEUE") == "0" {
		t.Skip("SANDBOX_KUEUE=0 leaves Kueue out")
	}
	stack := fixture(t, "kueue")
	if stack == nil {
		return
	}
	harness.AddNode(t, "node", "--gpus=2")
	stack.Up()
	harness.Kubectl(t, "apply", "-f", "testdata/queues.yaml")
	submit := func(name string) {
		harness.Apply(t, fmt.Sprintf(`{apiVersion: batch/v1, kind: Job, metadata: {name: %s, labels: {kueue.x-k8s.io/queue-name: team}},
spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: registry.example/train, resources: {limits: {nvidia.com/gpu: 1}}}]}}}}`, name))
	}
	submit("first")
	harness.AwaitPods(t, "default", "job-name=first", 1, 0)
	submit("second")
	assert.True(t, *harness.Get[batchv1.Job](t, "job", "default", "second").Spec.Suspend)

	// A new configuration restarts Kueue.
	stack.Set("resources.kueue.inputs.values.managerConfig.controllerManagerConfigYaml",
		"{apiVersion: config.kueue.x-k8s.io/v1beta2, kind: Configuration, manageJobsWithoutQueueName: true, integrations: {frameworks: [batch/job]}}")
	stack.Up()
	harness.Kubectl(t, "create", "job", "unlabelled", "--image=train")
	assert.True(t, *harness.Get[batchv1.Job](t, "job", "default", "unlabelled").Spec.Suspend)
	assert.Empty(t, harness.Pods(t, "default", "job-name=second"))
	harness.SetPods(t, "complete", "job-name=first")
	harness.AwaitPods(t, "default", "job-name=second", 1, 0)

	harness.Kubectl(t, "create", "namespace", "brief")
	harness.Kubectl(t, "delete", "namespace", "brief", "--timeout=2m")
	harness.Kubectl(t, "delete", "jobs,workloads", "--all")
	harness.Kubectl(t, "delete", "-f", "testdata/queues.yaml")
	assert.NotContains(t, harness.Kubectl(t, "api-versions"), "visibility.kueue")

	harness.Kubectl(t, "delete", "deployment", "--namespace=kueue-system", "kueue-controller-manager")
	harness.Eventually(t, func() error {
		_, err := harness.TryKubectl(t, "create", "job", "late", "--image=train", "--dry-run=server")
		if answer := fmt.Sprint(err); !strings.Contains(answer, "connection refused") {
			return fmt.Errorf("the webhook has not stopped with Kueue's pod: %s", answer)
		}
		return nil
	})
}
