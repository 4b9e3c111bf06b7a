//go:build sandbox

package tests

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/tests/harness"
)

// renderedPolicy is the spec of the ClusterPolicy that the operator's chart made.
func renderedPolicy(t *testing.T) harness.Properties {
	var spec harness.Properties
	harness.Get[harness.Properties](t, "clusterpolicy", "", "cluster-policy").Decode(t, "spec", &spec)
	return spec
}

// valueLeaves flattens a tree of Helm values by path. A list is a leaf, as it is to Helm.
func valueLeaves(prefix string, tree map[string]any, into map[string]any) map[string]any {
	for key, value := range tree {
		if inner, ok := value.(map[string]any); ok {
			valueLeaves(prefix+key+".", inner, into)
		} else {
			into[prefix+key] = value
		}
	}
	return into
}

// everyOperatorValueTakesEffect finds each value of the release in what the chart rendered, since a chart
// ignores a misspelt one in silence.
func everyOperatorValueTakesEffect(t *testing.T, s liveStack) {
	release, policy := s.state.One("Release", "operator").Inputs, renderedPolicy(t)
	assert.Regexp(t, `^v\d+\.\d+\.\d+$`, release.Text("version"))
	var values map[string]any
	release.Decode(t, "values", &values)
	worker := harness.Get[harness.Properties](t, "daemonset", "gpu-operator", "gpu-operator-node-feature-discovery-worker")
	hooks, err := exec.Command("helm", "get", "hooks", "gpu-operator", "--namespace=gpu-operator").Output()
	require.NoError(t, err)
	for path, value := range valueLeaves("", values, map[string]any{}) {
		switch path {
		case "nfd.enabled":
			assert.Equal(t, true, value, "its worker is there")
		case "node-feature-discovery.worker.tolerations":
			assert.Equal(t, value, worker.Get("spec.template.spec.tolerations"))
		case "operator.upgradeCRD":
			if harness.RealChart("gpu-operator") {
				assert.Contains(t, string(hooks), "name: gpu-operator-upgrade-crd")
			}
		case "node-feature-discovery.postDeleteCleanup":
			if harness.RealChart("gpu-operator") {
				assert.NotContains(t, string(hooks), "node-feature-discovery-prune")
			}
		default:
			assert.Equal(t, value, policy.Get(path), "%s in the ClusterPolicy", path)
		}
	}

	var operands, discovery []corev1.Toleration
	policy.Decode(t, "daemonsets.tolerations", &operands)
	worker.Decode(t, "spec.template.spec.tolerations", &discovery)
	nodes := harness.Nodes(t, gpu.TypeLabel)
	require.NotEmpty(t, nodes)
	for _, node := range nodes {
		assert.NotEmpty(t, node.Spec.Taints)
		for _, taint := range node.Spec.Taints {
			tolerates := func(each corev1.Toleration) bool {
				return each.Key == "" || each.Key == taint.Key && each.Effect == taint.Effect && (each.Operator == corev1.TolerationOpExists || each.Value == taint.Value)
			}
			assert.True(t, slices.ContainsFunc(operands, tolerates), "the operands tolerate %s", taint.Key)
			assert.True(t, slices.ContainsFunc(discovery, tolerates), "feature discovery tolerates %s", taint.Key)
		}
	}
}

// operatorOwns lists which of the driver, the toolkit and the device plugin the operator installs.
func operatorOwns(policy harness.Properties) []string {
	return slices.DeleteFunc([]string{"driver", "toolkit", "devicePlugin"}, func(part string) bool { return policy.Get(part+".enabled") == false })
}

func operatorOnGKE(t *testing.T, s liveStack) {
	quota := harness.Get[corev1.ResourceQuota](t, "resourcequota", "gpu-operator", "gpukube-critical-pods")
	assert.ElementsMatch(t, []string{"system-node-critical", "system-cluster-critical"}, quota.Spec.ScopeSelector.MatchExpressions[0].Values)
	assert.True(t, s.state.DependsOn(s.state.One("Release", "operator"), s.state.One("ResourceQuota", "")))

	policy := renderedPolicy(t)
	assert.Equal(t, []string{"toolkit", "devicePlugin"}, operatorOwns(policy))
	assert.Equal(t, "/home/kubernetes/bin/nvidia", policy.Text("hostPaths.driverInstallDir"))
	assert.Equal(t, "/home/kubernetes/bin/nvidia", policy.Text("toolkit.installDir"))
	assert.Contains(t, policy.Get("toolkit.env"), map[string]any{"name": "RUNTIME_CONFIG_SOURCE", "value": "file"})

	installers := slices.DeleteFunc(harness.List[appsv1.DaemonSet](t, "daemonsets", "", ""), func(d appsv1.DaemonSet) bool { return !strings.Contains(d.Name, "driver") })
	require.Len(t, installers, 1)
	nodes := harness.Nodes(t, gpu.TypeLabel)
	pods, _ := harness.AwaitPods(t, "kube-system", "app.kubernetes.io/name="+installers[0].Name, len(nodes), 0)
	assert.Equal(t, "true", harness.NodeOf(t, pods[0]).Labels["gke-no-default-nvidia-gpu-device-plugin"])
	pool := s.state.One("NodePool", nodes[0].Labels[gpu.PoolLabel]).Inputs
	assert.Equal(t, "INSTALLATION_DISABLED", pool.Text("nodeConfig.guestAccelerators[0].gpuDriverInstallationConfig.gpuDriverVersion"))
}

func operatorOnEKS(t *testing.T, s liveStack) {
	assert.Equal(t, []string{"devicePlugin"}, operatorOwns(renderedPolicy(t)))
	assert.Equal(t, "AL2023_x86_64_NVIDIA", s.state.One("NodeGroup", "main").Inputs.Text("amiType"))
}

func operatorOwnsTheDriver(t *testing.T, _ liveStack) {
	assert.Equal(t, []string{"driver", "toolkit", "devicePlugin"}, operatorOwns(renderedPolicy(t)))
}

func operatorOnRKE2(t *testing.T, _ liveStack) {
	assert.Equal(t, []any{map[string]any{"name": "CONTAINERD_SOCKET", "value": "/run/k3s/containerd/containerd.sock"}}, renderedPolicy(t).Get("toolkit.env"))
}

// operatorKeepsVoltaWorking is for a version whose own driver and validator fail on a V100.
func operatorKeepsVoltaWorking(t *testing.T, s liveStack) {
	assert.Equal(t, "v26.7.0", s.state.One("Release", "operator").Inputs.Text("version"))
	policy := renderedPolicy(t)
	assert.Regexp(t, `^580\.`, policy.Text("driver.version"))
	assert.Equal(t, []any{map[string]any{"name": "WITH_WORKLOAD", "value": "false"}}, policy.Get("validator.cuda.env"))
}
