package doctor

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const oneGPU = "nvidia.com/gpu=1"

// causeCase stages a cluster, and names the finding expected for one object and words that it must contain.
type causeCase struct {
	name     string
	stage    func(*stage)
	severity Severity
	cause    Cause
	says     []string
}

func says(words ...string) []string { return words }

func runCases(t *testing.T, object string, cases []causeCase) {
	t.Helper()
	for _, tc := range cases {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			var s stage
			tc.stage(&s)
			report := s.diagnose()
			for _, f := range report.Findings {
				if f.Object.String() != object {
					continue
				}
				text := strings.Join(append([]string{f.Summary, f.Fix}, f.Evidence...), "\n")
				assert.Equal(t, tc.cause, f.Cause, text)
				assert.Equal(t, tc.severity, f.Severity, text)
				assert.NotEmpty(t, f.Evidence)
				assert.NotEmpty(t, f.Fix)
				for _, words := range tc.says {
					assert.Contains(t, text, words)
				}
				if tc.severity == Problem {
					assert.False(t, report.Healthy)
				}
				return
			}
			t.Fatalf("nothing about %s in %+v", object, report.Findings)
		})
	}
}

func TestHealthyClustersHaveNoFindings(t *testing.T) {
	for name, build := range map[string]func(*stage){
		"every pool at zero": func(s *stage) {
			s.operand("gpu-operator", "system")
			s.status(statusGroup("eks-gpu-main-od-1", 0, 2, "NoActivity", ""))
		},
		"every GPU in use and nobody waiting": func(s *stage) { s.node("a", 1); s.running("train", "a", oneGPU) },
		"a pending pod that wants no GPU":     func(s *stage) { s.pending("web", "cpu=100") },
		"a pending pod that is being deleted": func(s *stage) { s.pending("train", oneGPU).DeletionTimestamp = &metav1.Time{} },
		"a node that the autoscaler is removing": func(s *stage) {
			s.node("a", 0).Spec = corev1.NodeSpec{Unschedulable: true, Taints: []corev1.Taint{{Key: "ToBeDeletedByClusterAutoscaler"}}}
		},
		"a node that passes its GPUs to virtual machines": func(s *stage) { s.node("a", 0, "nvidia.com/gpu.workload.config=vm-passthrough") },
		"an operator that was installed a minute ago": func(s *stage) {
			stuck(s.operand("gpu-operator", "system"), "gpu-operator", "ContainerCreating", 0).CreationTimestamp = ago(time.Minute)
		},
		"an operator that was refused once and runs now": func(s *stage) {
			s.operand("gpu-operator", "system")
			s.event("ReplicaSet/gpu-operator/gpu-operator-5d", time.Minute, "FailedCreate", "insufficient quota to match these scopes")
		},
		"a Job that its owner paused": func(s *stage) { s.queuedJob("").Labels = nil },
	} {
		t.Run(name, func(t *testing.T) {
			var s stage
			build(&s)
			report := s.diagnose()
			assert.Empty(t, report.Findings)
			assert.True(t, report.Healthy)
		})
	}
}

func TestWaitingLeavesTheClusterHealthy(t *testing.T) {
	var s stage
	s.discovered().CreationTimestamp = ago(time.Minute)
	s.pending("train", oneGPU)
	report := s.diagnose()
	require.Len(t, report.Findings, 2)
	assert.True(t, report.Healthy)

	report = Diagnose(&s.Snapshot, Options{Grace: 0})
	assert.False(t, report.Healthy, "no grace excuses nothing")
	assert.Equal(t, "node a", report.Findings[0].Object.String(), "the node comes before the pod that it holds up")
}

func TestPoolsCountEachResourceApart(t *testing.T) {
	var s stage
	s.node("a", 4)
	s.node("b", 4).Spec.Unschedulable = true
	s.running("train", "a", "nvidia.com/gpu=3")
	s.node("c", 0, "gpukube/pool=slices", "gpukube/gpu=a100").Status.Allocatable = resources("nvidia.com/gpu=0", "nvidia.com/mig-1g.5gb=7")
	s.running("notebook", "c", "nvidia.com/mig-1g.5gb=2")
	s.node("d", 0, "gpukube/pool=shared").Status.Allocatable = resources("nvidia.com/gpu.shared=4")

	assert.Equal(t, []Pool{
		{Name: "main", GPUType: "l4", Nodes: 2, UsableNodes: 1, GPUs: []Usage{{"nvidia.com/gpu", 8, 3}}},
		{Name: "shared", GPUType: "l4", Nodes: 1, UsableNodes: 1, GPUs: []Usage{{"nvidia.com/gpu.shared", 4, 0}}},
		{Name: "slices", GPUType: "a100", Nodes: 1, UsableNodes: 1, GPUs: []Usage{{"nvidia.com/mig-1g.5gb", 7, 2}}},
	}, s.diagnose().Pools)
}

func TestGPUNodesOfOtherClustersAreKnownBeforeAnythingRunsOnThem(t *testing.T) {
	for pool, labels := range map[string][]string{
		"gke":           {"cloud.google.com/gke-nodepool=gke", "cloud.google.com/gke-accelerator=nvidia-l4"},
		"eks":           {"eks.amazonaws.com/nodegroup=eks", "node.kubernetes.io/instance-type=g6e.xlarge"},
		"karpenter":     {"karpenter.sh/nodepool=karpenter", "node.kubernetes.io/instance-type=p6-b200.48xlarge"},
		"aks":           {"kubernetes.azure.com/agentpool=aks", "kubernetes.azure.com/accelerator=nvidia"},
		"ovh":           {"nodepool=ovh", "node.k8s.ovh/type=gpu"},
		"(none)":        {pciLabels[2] + "=true"},
		"no GPU: m6i":   {"node.kubernetes.io/instance-type=m6i.large"},
		"no GPU: g4ad":  {"node.kubernetes.io/instance-type=g4ad.xlarge"},
		"no GPU: GCE's": {"node.kubernetes.io/instance-type=g1-small"},
	} {
		t.Run(pool, func(t *testing.T) {
			s := stage{Snapshot{Nodes: []corev1.Node{{ObjectMeta: metav1.ObjectMeta{Name: "a", Labels: pairs(labels...)}}}}}
			pools := s.diagnose().Pools
			if strings.HasPrefix(pool, "no GPU") {
				assert.Empty(t, pools)
				return
			}
			require.Len(t, pools, 1)
			assert.Equal(t, pool, pools[0].Name)
		})
	}
}

func TestNamespaceNarrowsPodsAndNotCounts(t *testing.T) {
	s := stage{Snapshot{Time: now}}
	s.node("a", 1)
	s.running("holder", "a", oneGPU).Namespace = "other"
	s.pending("theirs", oneGPU).Namespace = "other"
	s.pending("mine", oneGPU)
	report := Diagnose(&s.Snapshot, Options{Namespace: "ml"})
	require.Len(t, report.Findings, 1)
	assert.Equal(t, "pod ml/mine", report.Findings[0].Object.String())
	assert.Equal(t, CauseInUse, report.Findings[0].Cause)
}

func TestWhatCannotBeJudgedIsSaid(t *testing.T) {
	var s stage
	s.Denied = []string{"not allowed to read Jobs"}
	s.AutoscalerStatus = "Cluster-autoscaler status at 2023-01-01 10:00:00 +0000 UTC:\nCluster-wide:\n  Health:      Healthy (ready=1)\n     LastProbeTime: x"
	s.node("a", 0)
	s.operand("nvidia-dra-driver-gpu-kubelet-plugin", "a")
	report := s.diagnose()
	assert.Empty(t, report.Findings)
	require.Len(t, report.NotChecked, 3)
	assert.Equal(t, "not allowed to read Jobs", report.NotChecked[0])
	assert.Contains(t, report.NotChecked[1], "Cluster Autoscaler's status")
	assert.Contains(t, report.NotChecked[2], "1 node whose GPUs are handed out by the DRA driver")
}

func TestClusterTextIsQuotedOnOneLineWithoutEscapes(t *testing.T) {
	assert.Equal(t, "event: a [2Jb c", quote("event", "a\x1b[2Jb\n\tc"))
	assert.Len(t, quote("event", strings.Repeat("x", 9000)), len("event: ")+maxQuote+len("..."))
}

func TestJSONKeepsItsShape(t *testing.T) {
	var s stage
	empty, err := json.Marshal(s.diagnose())
	require.NoError(t, err)
	assert.JSONEq(t, `{"version": 1, "healthy": true, "pools": [], "findings": [], "notChecked": []}`, string(empty))

	s.node("a", 1).Spec.Unschedulable = true
	full, err := json.Marshal(s.diagnose())
	require.NoError(t, err)
	assert.JSONEq(t, `{"version": 1, "healthy": false, "notChecked": [],
		"pools": [{"name": "main", "gpuType": "l4", "nodes": 1, "usableNodes": 0,
			"gpus": [{"resource": "nvidia.com/gpu", "total": 1, "inUse": 0}]}],
		"findings": [{"severity": "problem", "cause": "node-cordoned", "object": {"kind": "Node", "name": "a"},
			"summary": "The node is cordoned, so its GPUs take no pods.", "evidence": ["spec.unschedulable is true"],
			"fix": "Run kubectl uncordon on it, or remove it so that it stops costing money."}]}`, string(full))
}
