package doctor

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	thePod   = "pod ml/train"
	onThePod = "Pod/ml/train"
)

func selecting(s *stage, selector ...string) *corev1.Pod {
	pod := s.pending("train", oneGPU)
	pod.Spec.NodeSelector = pairs(selector...)
	return pod
}

func turnedDown(s *stage, message string) {
	s.node("a", 1)
	s.pending("train", oneGPU).Status.Conditions[0].Message = message
}

func TestPodAgainstExistingNodes(t *testing.T) {
	runCases(t, thePod, []causeCase{
		{"no toleration", func(s *stage) { s.node("a", 1); s.pending("train", oneGPU).Spec.Tolerations = nil },
			Problem, CauseTaint, says("nvidia.com/gpu=present:NoSchedule", "{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}")},
		{"the taint of the selected pool, not another's", func(s *stage) {
			s.node("a", 1).Spec.Taints[0].Key = "unrelated"
			addTaint(s.node("b", 1, "gpukube/pool=llm"))
			selecting(s, "gpukube/pool=llm")
		}, Problem, CauseTaint, says("team=llm:NoSchedule", "1 node of pool llm")},
		{"a pool that does not exist", func(s *stage) { s.node("a", 1); selecting(s, "gpukube/pool=mian") },
			Problem, CauseSelector, says("gpukube/pool=mian", "the label is main")},
		{"a product renamed by sharing", func(s *stage) {
			s.node("a", 4, "nvidia.com/gpu.product=Tesla-T4-SHARED")
			selecting(s, "nvidia.com/gpu.product=Tesla-T4")
		}, Problem, CauseSelector, says("Sharing adds -SHARED")},
		{"the resource used as a label", func(s *stage) { s.node("a", 1); selecting(s, "nvidia.com/gpu=true") },
			Problem, CauseSelector, says("nothing sets it as a label")},
		{"node affinity", func(s *stage) {
			s.node("a", 1)
			selecting(s).Spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
				RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
					MatchExpressions: []corev1.NodeSelectorRequirement{{Key: "gpukube/gpu", Operator: corev1.NodeSelectorOpIn, Values: []string{"h100", "h200"}}}}}}}}
		}, Problem, CauseSelector, says("gpukube/gpu In h100,h200")},
		{"a whole GPU from a partitioned pool", func(s *stage) {
			s.node("a", 0).Status.Allocatable = resources("nvidia.com/mig-1g.10gb=7")
			s.pending("train", oneGPU)
		}, Problem, CauseResourceName, says("Ask for nvidia.com/mig-1g.10gb instead")},
		{"a misspelt resource", func(s *stage) { s.node("a", 1); s.pending("train", "nvidia.com/GPUs=1") },
			Problem, CauseResourceName, says("asks for nvidia.com/GPUs", "Ask for nvidia.com/gpu instead")},
		{"EFA without its plugin", func(s *stage) { s.node("a", 1); s.pending("train", oneGPU, "vpc.amazonaws.com/efa=4") },
			Problem, CauseResourceName, says("vpc.amazonaws.com/efa")},
		{"more GPUs than a node has", func(s *stage) { s.node("a", 4); s.node("b", 4); s.pending("train", "nvidia.com/gpu=8") },
			Problem, CauseTooLarge, says("asks for 8 nvidia.com/gpu", "2 nodes of pool main is 4", "gpusPerNode")},
		{"too large also for the pool's node that is starting", func(s *stage) {
			s.discovered().CreationTimestamp = ago(time.Minute)
			s.node("b", 1)
			s.pending("train", "nvidia.com/gpu=2")
		}, Problem, CauseTooLarge, says("is 1")},
		{"all of a node's memory, of which DaemonSets take some", func(s *stage) {
			s.node("a", 1)
			s.running("logs", "a", "memory=1Gi").OwnerReferences = []metav1.OwnerReference{{Kind: "DaemonSet"}}
			s.pending("train", oneGPU, "memory=32Gi")
		}, Problem, CauseTooLarge, says("asks for 32Gi memory", "is 31Gi")},
		{"all in use", func(s *stage) { s.node("a", 1); s.running("holder", "a", oneGPU); s.pending("train", oneGPU) },
			Problem, CauseInUse, says("held by ml/holder", "scheduler: 0/2 nodes are available: 2 Insufficient nvidia.com/gpu.")},
		{"free GPUs on different nodes", func(s *stage) {
			for _, name := range []string{"a", "b"} {
				s.node(name, 2)
				s.running("holder-"+name, name, oneGPU)
			}
			s.pending("train", "nvidia.com/gpu=2")
		}, Problem, CauseInUse, says("not on one node", "pool main: 2, at most 1 on one node")},
		{"a free GPU without CPU", func(s *stage) {
			s.node("a", 1)
			s.running("hog", "a", "cpu=7500m")
			s.pending("train", oneGPU, "cpu=1")
		},
			Problem, CauseInUse, says("taken the cpu", "pool main: 500m")},
		{"no GPU node and no autoscaler", func(s *stage) { s.pending("train", oneGPU) }, Problem, CauseNoGPUNodes, says("minNodes")},
		{"its node is broken", func(s *stage) {
			s.discovered()
			stuck(s.operand(driverApp, "a"), "nvidia-driver-ctr", "CrashLoopBackOff", 7)
			selecting(s, "nvidia.com/gpu.product=NVIDIA-L4")
		}, Problem, CauseDriver, says("see node a of pool main")},
		{"its node is starting", func(s *stage) {
			n := notReady(s.node("a", 0))
			n.CreationTimestamp = ago(time.Minute)
			n.Spec.Taints = append(n.Spec.Taints, corev1.Taint{Key: corev1.TaintNodeNotReady, Effect: corev1.TaintEffectNoSchedule})
			s.pending("train", oneGPU)
		}, Waiting, CauseNodeStarting, says("see node a")},
		{"its node is cordoned", func(s *stage) { s.node("a", 1).Spec.Unschedulable = true; s.pending("train", oneGPU) },
			Problem, CauseNodeCordoned, says("uncordon")},
		{"a missing claim", func(s *stage) { turnedDown(s, `0/2 nodes are available: persistentvolumeclaim "data" not found.`) },
			Problem, CauseVolume, says(`"data" not found`)},
		{"a disk in another zone", func(s *stage) {
			turnedDown(s, "0/2 nodes are available: 1 node(s) didn't match PersistentVolume's node affinity.")
		}, Problem, CauseVolume, says("disk's zone")},
		{"anti-affinity", func(s *stage) {
			turnedDown(s, "0/2 nodes are available: 1 node(s) didn't match pod anti-affinity rules.")
		},
			Problem, CauseOther, says("node a has room", "anti-affinity rules")},
		{"a scheduler that does not run", func(s *stage) { turnedDown(s, ""); s.Pods[0].Spec.SchedulerName = "volcano" },
			Problem, CauseOther, says("schedulerName is volcano")},
		{"made a second ago", func(s *stage) { turnedDown(s, ""); s.Pods[0].CreationTimestamp = ago(time.Second) },
			Waiting, CausePodStarting, says("not placed the pod yet")},
		{"preempting", func(s *stage) { s.pending("train", oneGPU).Status.NominatedNodeName = "a" }, Waiting, CausePodStarting, says("nominated node a")},
	})
}

func TestPodThatHasItsNode(t *testing.T) {
	bound := func(s *stage, reason string) {
		s.node("a", 1)
		stuck(s.running("train", "a", oneGPU), "main", reason, 0)
	}
	runCases(t, thePod, []causeCase{
		{"pulling", func(s *stage) {
			bound(s, "ContainerCreating")
			s.event(onThePod, 9*time.Minute, "FailedMount", "timed out")
			s.event(onThePod, 8*time.Minute, "Pulling", `Pulling image "vllm"`)
		}, Waiting, CausePodStarting, says(`Pulling image "vllm"`)},
		{"a wrong image", func(s *stage) { bound(s, "ImagePullBackOff") }, Problem, CauseImage, says("ImagePullBackOff", "registries")},
		{"a missing Secret", func(s *stage) { bound(s, "CreateContainerConfigError") }, Problem, CauseOther, says("CreateContainerConfigError")},
		{"a disk in use elsewhere", func(s *stage) {
			bound(s, "ContainerCreating")
			s.event(onThePod, time.Minute, "FailedAttachVolume", "Multi-Attach error")
		}, Problem, CauseVolume, says("Multi-Attach error")},
		{"no nvidia runtime", func(s *stage) {
			bound(s, "ContainerCreating")
			s.event(onThePod, time.Minute, "FailedCreatePodSandBox", noRuntime)
		}, Problem, CauseToolkit, says("containerd has no nvidia runtime")},
		{"the node died", func(s *stage) { bound(s, "ContainerCreating"); notReady(&s.Nodes[0]) }, Problem, CauseNodeNotReady, says("see node a")},
	})
}
