//go:build sandbox

package tests

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gpukube/gpukube/internal/doctor"
	"github.com/gpukube/gpukube/tests/harness"
)

// TestDoctor stages clusters on a real API server, where the real scheduler turns pods down and the real
// controllers place or fail to place the operator's pods. It writes what a kubelet or an autoscaler would.
func TestDoctor(t *testing.T) {
	t.Parallel()
	if !harness.EnterWith(t, "cmd/gpukube") {
		return
	}
	harness.Apply(t, doctorBase)

	const (
		discovered = "feature.node.kubernetes.io/pci-10de.present: 'true', nvidia.com/gpu.present: 'true'"
		teamTaint  = "{key: team, value: llm, effect: NoSchedule}"
		asg        = "eks-gpu-main-od-1a2b"
		triggered  = "pod triggered scale-up: [{" + asg + " 0->1 (max: 4)}]"
	)
	for _, tc := range []struct {
		name  string
		stage func(doctorStage)
		// want has "SEVERITY CAUSE OBJECT" for every finding, in order.
		want []string
		says string
	}{
		{"healthy", func(s doctorStage) {
			s.operator()
			s.node(4, discovered, "")
			s.operand("nvidia-device-plugin-daemonset")
			s.running("train", 3)
		}, nil, "main  l4   1 of 1        nvidia.com/gpu  4      3"},
		{"healthy at zero", func(s doctorStage) { s.operator() }, nil, "No GPU node is running"},

		{"taint", func(s doctorStage) { s.node(1, "", teamTaint); s.pending("nvidia.com/gpu: 1", "") },
			[]string{"problem taint train"}, "untolerated taint"},
		{"selector", func(s doctorStage) {
			s.node(4, "nvidia.com/gpu.product: NVIDIA-L4-SHARED", "")
			s.pending("nvidia.com/gpu: 1", "nodeSelector: {nvidia.com/gpu.product: NVIDIA-L4}")
		}, []string{"problem selector train"}, "Sharing adds -SHARED"},
		{"resource name", func(s doctorStage) { s.node(1, "", ""); s.pending("nvidia.com/mig-1g.10gb: 1", "") },
			[]string{"problem resource-name train"}, "Insufficient nvidia.com/mig-1g.10gb"},
		{"too large", func(s doctorStage) { s.node(4, "", ""); s.pending("nvidia.com/gpu: 8", "") },
			[]string{"problem too-large train"}, "pool main is 4"},
		{"all in use", func(s doctorStage) { s.full() }, []string{"problem in-use train"}, "held by ml/holder"},
		{"missing claim", func(s doctorStage) {
			s.node(1, "", "")
			s.pending("nvidia.com/gpu: 1", "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]")
		}, []string{"problem volume train"}, `persistentvolumeclaim "data" not found`},

		{"pool at its maximum", func(s doctorStage) {
			s.full()
			s.event("NotTriggerScaleUp", "pod didn't trigger scale-up: 1 max node group size reached")
		}, []string{"problem pool-at-maximum train"}, "maxNodes"},
		{"cloud quota", func(s doctorStage) {
			s.pending("nvidia.com/gpu: 1", "")
			s.event("FailedScaleUp", "Node scale up in zones us-central1-a associated with this pod failed: GCE quota exceeded.")
		}, []string{"problem cloud-quota train"}, "GCE quota exceeded"},
		{"stock-out", func(s doctorStage) {
			s.pending("nvidia.com/gpu: 1", "")
			s.event("TriggeredScaleUp", triggered)
			s.apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: cluster-autoscaler-status, namespace: kube-system, labels: {staged: x}},
				data: {status: "nodeGroups: [{name: %s, scaleUp: {status: Backoff, backoffInfo: {errorCode: placeholder-cannot-be-fulfilled}}}]"}}`, asg)
		}, []string{"problem stock-out train"}, "AWS launched no instance"},
		{"no GPU nodes", func(s doctorStage) { s.pending("nvidia.com/gpu: 1", "") }, []string{"problem no-gpu-nodes train"}, "minNodes"},
		{"in a queue", func(s doctorStage) {
			s.apply(`{apiVersion: batch/v1, kind: Job, metadata: {name: train, namespace: ml, labels: {staged: x, kueue.x-k8s.io/queue-name: vision}},
				spec: {suspend: true, template: {spec: {restartPolicy: Never, containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}}}}`)
			s.pod("gated", "nvidia.com/gpu: 1", "schedulingGates: [{name: kueue.x-k8s.io/admission}]")
		}, []string{"waiting queued train", "waiting queued gated"}, "queue vision"},

		{"cordoned", func(s doctorStage) {
			s.node(1, "", "")
			harness.Kubectl(s.T, "cordon", "gpu")
			s.pending("nvidia.com/gpu: 1", "")
		}, []string{"problem node-cordoned gpu", "problem node-cordoned train"}, "were unschedulable"},
		{"no operator", func(s doctorStage) { s.node(0, "", ""); s.pending("nvidia.com/gpu: 1", "") },
			[]string{"problem operator gpu", "problem operator train"}, "Neither the GPU Operator"},
		{"pod security refuses the operands", func(s doctorStage) {
			s.operator()
			s.node(0, discovered, "")
			s.daemonSet("baseline", "nvidia-driver-daemonset")
		}, []string{"problem operator gpu"}, `violates PodSecurity "baseline`},
		{"no feature discovery", func(s doctorStage) {
			s.operator()
			s.node(0, "", teamTaint)
			s.daemonSet("gpu-operator", "gpu-operator-node-feature-discovery-worker")
		}, []string{"problem feature-discovery gpu"}, "team=llm:NoSchedule"},
		{"operands lack a toleration", func(s doctorStage) {
			s.operator()
			s.node(0, discovered, teamTaint)
			s.daemonSet("gpu-operator", "nvidia-driver-daemonset")
		}, []string{"problem operand-taint gpu"}, "daemonsets.tolerations"},
		{"driver", func(s doctorStage) {
			s.operator()
			s.node(0, discovered, "")
			s.crashing("nvidia-driver-daemonset", "nvidia-driver-ctr")
			s.crashing("nvidia-container-toolkit-daemonset", "driver-validation")
			s.pending("nvidia.com/gpu: 1", "")
		}, []string{"problem driver gpu", "problem driver train"}, "-c nvidia-driver-ctr"},
		{"toolkit", func(s doctorStage) {
			s.operator()
			s.node(0, discovered, "")
			s.operand("nvidia-driver-daemonset")
			s.crashing("nvidia-container-toolkit-daemonset", "nvidia-container-toolkit-ctr")
		}, []string{"problem toolkit gpu"}, "containerd socket"},
		{"validator", func(s doctorStage) {
			s.operator()
			s.node(0, discovered, "")
			s.crashing("nvidia-operator-validator", "cuda-validation")
		}, []string{"problem validator gpu"}, "WITH_WORKLOAD"},
		{"device plugin", func(s doctorStage) {
			s.operator()
			s.node(0, discovered, "")
			s.operand("nvidia-operator-validator")
			s.crashing("nvidia-device-plugin-daemonset", "config-manager-init")
		}, []string{"problem device-plugin gpu"}, "device-plugin.config"},
		{"MIG", func(s doctorStage) {
			s.operator()
			s.node(0, discovered+", nvidia.com/mig.config: all-9g.1gb, nvidia.com/mig.config.state: failed", "")
		}, []string{"problem mig gpu"}, "all-9g.1gb"},

		{"a node on its way", func(s doctorStage) { s.pending("nvidia.com/gpu: 1", ""); s.event("TriggeredScaleUp", triggered) },
			[]string{"waiting scaling-up train"}, "adding a node"},
		{"a node that just booted", func(s doctorStage) { s.operator(); s.node(0, "", ""); s.pending("nvidia.com/gpu: 1", "") },
			[]string{"waiting node-starting gpu", "waiting node-starting train"}, "still setting up"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			s := doctorStage{t}
			t.Cleanup(s.clear)
			tc.stage(s)
			// The default grace holds throughout: each problem must be told from a start although the node is new.
			harness.Eventually(t, func() error {
				if got := s.findings(); !slices.Equal(got, tc.want) {
					text, _ := s.doctor()
					return fmt.Errorf("found %q, not %q:\n%s", got, tc.want, text)
				}
				return nil
			})
			text, status := s.doctor()
			t.Log("\n" + text)
			assert.Contains(t, text, tc.says)
			if len(tc.want) > 0 && strings.HasPrefix(tc.want[0], "problem") {
				assert.Equal(t, 1, status)
			} else {
				assert.Zero(t, status)
			}
		})
	}

	t.Run("the documented role is enough, and less is said in one line", func(t *testing.T) {
		s := doctorStage{t}
		harness.Kubectl(t, "create", "serviceaccount", "reader")
		kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
		require.NoError(t, os.WriteFile(kubeconfig, []byte(harness.Kubectl(t, "config", "view", "--raw")), 0o600))
		token := strings.TrimSpace(harness.Kubectl(t, "create", "token", "reader"))
		harness.Kubectl(t, "--kubeconfig", kubeconfig, "config", "set-credentials", "reader", "--token", token)
		harness.Kubectl(t, "--kubeconfig", kubeconfig, "config", "set-context", "--current", "--user", "reader")

		text, status := s.doctor("--kubeconfig", kubeconfig)
		assert.Equal(t, 1, status)
		assert.Regexp(t, `^gpukube: not allowed to list .*\n$`, text)

		page, err := os.ReadFile(filepath.Join(harness.Root(t), "docs", "troubleshooting.md"))
		require.NoError(t, err)
		role := regexp.MustCompile("(?s)```yaml\n(apiVersion: rbac.*?)```").FindSubmatch(page)
		require.NotNil(t, role)
		harness.Apply(t, string(role[1]))
		harness.Kubectl(t, "create", "clusterrolebinding", "reader", "--clusterrole=gpukube-doctor", "--serviceaccount=default:reader")
		harness.Eventually(t, func() error {
			if text, status := s.doctor("--kubeconfig", kubeconfig); status != 0 || strings.Contains(text, "Not checked") {
				return fmt.Errorf("status %d: %s", status, text)
			}
			return nil
		})
	})
}

const doctorBase = `---
{apiVersion: v1, kind: List, items: [
  {apiVersion: v1, kind: Node, metadata: {name: system}, status: {allocatable: {cpu: 4, memory: 16Gi, pods: 110}}},
  {apiVersion: v1, kind: Namespace, metadata: {name: ml}},
  {apiVersion: v1, kind: Namespace, metadata: {name: gpu-operator}},
  {apiVersion: v1, kind: Namespace, metadata: {name: baseline, labels: {pod-security.kubernetes.io/enforce: baseline}}},
  {apiVersion: v1, kind: ServiceAccount, metadata: {name: staged, namespace: ml}},
  {apiVersion: v1, kind: ServiceAccount, metadata: {name: staged, namespace: gpu-operator}},
  {apiVersion: v1, kind: ServiceAccount, metadata: {name: staged, namespace: baseline}}]}`

// doctorStage builds one case. All that it makes has the label "staged".
type doctorStage struct{ *testing.T }

const doctorPodSpec = "serviceAccountName: staged, tolerations: [{key: nvidia.com/gpu, operator: Exists}]"

func (s doctorStage) apply(format string, args ...any) {
	s.Helper()
	// The marker keeps kubectl from taking flow-style YAML for JSON.
	harness.Apply(s.T, "---\n"+strings.ReplaceAll(fmt.Sprintf(format, args...), "\t", " "))
}

func (s doctorStage) clear() {
	harness.Kubectl(s.T, "delete", "daemonsets,jobs,nodes,configmaps", "-A", "-l", "staged")
	harness.Eventually(s.T, func() error {
		// A controller may make one more pod before it sees that its DaemonSet is gone.
		if gone := harness.Kubectl(s.T, "delete", "pods,events", "-A", "--all", "--force", "--wait=false", "-o=name"); strings.Contains(gone, "pod/") {
			return fmt.Errorf("still deleting %s", gone)
		}
		return nil
	})
}

// node adds the node "gpu", with more labels and a second taint if given.
func (s doctorStage) node(gpus int, labels, taint string) {
	offer := fmt.Sprintf("{cpu: 8, memory: 32Gi, pods: 110, nvidia.com/gpu: %d}", gpus)
	s.apply(`{apiVersion: v1, kind: Node, metadata: {name: gpu, labels: {staged: x, gpukube/pool: main, gpukube/gpu: l4, %s}},
		spec: {taints: [{key: nvidia.com/gpu, value: present, effect: NoSchedule}, %s]}, status: {capacity: %s, allocatable: %[3]s}}`, labels, taint, offer)
	harness.Kubectl(s.T, "wait", "--for=condition=Ready", "node/gpu")
}

func (s doctorStage) pod(name, limits, spec string) {
	s.apply(`{apiVersion: v1, kind: Pod, metadata: {name: %s, namespace: ml, labels: {staged: %[1]s}},
		spec: {%s, containers: [{name: c, image: i, resources: {limits: {%s}}}], %s}}`, name, doctorPodSpec, limits, spec)
}

func (s doctorStage) running(name string, gpus int) {
	s.pod(name, fmt.Sprint("nvidia.com/gpu: ", gpus), "")
	harness.Kubectl(s.T, "wait", "--for=condition=Ready", "-n=ml", "pod/"+name)
}

// pending adds the pod "train" and waits for the scheduler to turn it down.
func (s doctorStage) pending(limits, spec string) {
	s.pod("train", limits, spec)
	harness.AwaitPods(s.T, "ml", "staged=train", 0, 1)
}

func (s doctorStage) full() {
	s.node(1, "", "")
	s.running("holder", 1)
	s.pending("nvidia.com/gpu: 1", "")
}

// event is an autoscaler's event on the pod "train".
func (s doctorStage) event(reason, message string) {
	s.apply(`{apiVersion: v1, kind: Event, metadata: {name: train.autoscaler, namespace: ml}, source: {component: cluster-autoscaler},
		involvedObject: {kind: Pod, namespace: ml, name: train}, reason: %s, message: %q, lastTimestamp: %q}`,
		reason, message, time.Now().UTC().Format(time.RFC3339))
}

func (s doctorStage) operator() {
	s.apply(`{apiVersion: v1, kind: Pod, metadata: {name: gpu-operator, namespace: gpu-operator, labels: {staged: x, app: gpu-operator}},
		spec: {serviceAccountName: staged, nodeName: system, containers: [{name: c, image: i}]}}`)
	harness.Kubectl(s.T, "wait", "--for=condition=Ready", "-n=gpu-operator", "pod/gpu-operator")
}

func (s doctorStage) daemonSet(namespace, name string) { s.daemonSetWith(namespace, name, "c", "run") }

func (s doctorStage) daemonSetWith(namespace, name, container, fate string) {
	s.apply(`{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: %s, namespace: %s, labels: {staged: x}},
		spec: {selector: {matchLabels: {app: %[1]s}}, template: {metadata: {labels: {app: %[1]s}, annotations: {sandbox.gpukube.dev/pod: %[3]s}},
			spec: {%s, nodeSelector: {gpukube/pool: main}, containers: [{name: %s, image: i, securityContext: {privileged: true}}]}}}}`,
		name, namespace, fate, doctorPodSpec, container)
}

// operand runs one of the operator's DaemonSets on the node.
func (s doctorStage) operand(name string) {
	s.daemonSet("gpu-operator", name)
	pods, _ := harness.AwaitPods(s.T, "gpu-operator", "app="+name, 1, 0)
	harness.Kubectl(s.T, "wait", "--for=condition=Ready", "-n=gpu-operator", "pod/"+pods[0].Name)
}

// crashing is an operand whose container keeps failing.
func (s doctorStage) crashing(name, container string) {
	s.daemonSetWith("gpu-operator", name, container, "manual")
	pods, _ := harness.AwaitPods(s.T, "gpu-operator", "app="+name, 1, 0)
	harness.Kubectl(s.T, "patch", "pod", pods[0].Name, "-n=gpu-operator", "--subresource=status", "--type=merge", "-p", fmt.Sprintf(
		`{"status": {"containerStatuses": [{"name": %q, "image": "i", "imageID": "", "ready": false, "restartCount": 5,
			"state": {"waiting": {"reason": "CrashLoopBackOff"}}, "lastState": {"terminated": {"exitCode": 1, "reason": "Error"}}}]}}`, container))
}

// doctor runs the built command, and returns all that it printed and its exit status.
func (s doctorStage) doctor(flags ...string) (string, int) {
	var output bytes.Buffer
	cmd := exec.Command(os.Getenv("SANDBOX_BINARY"), append([]string{"doctor"}, flags...)...)
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := cmd.Run(); err != nil {
		require.ErrorAs(s.T, err, new(*exec.ExitError))
	}
	return output.String(), cmd.ProcessState.ExitCode()
}

func (s doctorStage) findings() []string {
	text, _ := s.doctor("--json")
	var report doctor.Report
	require.NoError(s.T, json.Unmarshal([]byte(text), &report), text)
	var lines []string
	for _, f := range report.Findings {
		lines = append(lines, fmt.Sprint(f.Severity, " ", f.Cause, " ", f.Object.Name))
	}
	return lines
}
