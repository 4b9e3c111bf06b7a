package doctor

import (
	"strings"
	"testing"
	"time"
)

const (
	asg        = "eks-gpu-main-od-1a2b3c4-0cc9"
	mig        = "https://www.googleapis.com/compute/v1/projects/p/zones/us-central1-a/instanceGroups/gke-dev-gpu-main-od-5e6f-grp"
	statusMap  = "ConfigMap/kube-system/cluster-autoscaler-status"
	noScaleUp  = "pod didn't trigger scale-up: "
	inBackoff  = noScaleUp + "1 in backoff after failed scale-up, 1 Insufficient nvidia.com/gpu"
	gkeFailure = "Node scale up in zones us-central1-a associated with this pod failed: "
)

func triggered(s *stage, group string, age time.Duration) {
	s.event(onThePod, age, "TriggeredScaleUp", "pod triggered scale-up: [{"+group+" 0->1 (max: 4)}]")
}

func fullPool(s *stage) {
	s.node("gke-dev-gpu-main-od-5e6f-x1", 1)
	s.running("holder", "gke-dev-gpu-main-od-5e6f-x1", oneGPU)
	s.pending("train", oneGPU)
}

func TestClusterAutoscaler(t *testing.T) {
	runCases(t, thePod, []causeCase{
		{"growing an empty pool beside another", func(s *stage) {
			s.node("a", 1)
			selecting(s, "gpukube/pool=big")
			s.event(statusMap, 20*time.Minute, "ScaleUpFailed", "Failed adding 1 nodes to group "+asg+" due to an earlier fault")
			triggered(s, asg, 2*time.Minute)
		}, Waiting, CauseScalingUp, says("asked for 2m ago", "0->1")},
		{"growing for a pod that came later and has no event", func(s *stage) {
			selecting(s, "gpukube/pool=main").CreationTimestamp = ago(4 * time.Minute)
			s.status(statusGroup(asg, 1, 4, "InProgress", ""))
		}, Waiting, CauseScalingUp, says("growing to 1 node")},
		{"not yet asked", func(s *stage) { selecting(s).CreationTimestamp = ago(5 * time.Second); s.status() },
			Waiting, CauseScalingUp, says("not answered yet")},
		{"the node never came", func(s *stage) { selecting(s); triggered(s, asg, 40*time.Minute) },
			Problem, CauseScaleUpFailed, says("no node has joined")},
		{"the node came and is broken", func(s *stage) {
			s.discovered().CreationTimestamp = ago(5 * time.Minute)
			stuck(s.operand(driverApp, "a"), "nvidia-driver-ctr", "ImagePullBackOff", 0)
			selecting(s)
			triggered(s, asg, 7*time.Minute)
		}, Problem, CauseDriver, says("see node a")},
		{"an event of an earlier pod of that name", func(s *stage) {
			selecting(s).UID = "new"
			triggered(s, asg, time.Minute)
			s.Events[0].InvolvedObject.UID = "old"
		}, Problem, CauseNoGPUNodes, says("nothing is adding one")},
		{"an autoscaler that stopped", func(s *stage) {
			fullPool(s)
			s.status(statusGroup(mig, 1, 4, "InProgress", ""))
			s.AutoscalerStatus = strings.ReplaceAll(s.AutoscalerStatus, "T11:59", "T09:59")
		}, Problem, CauseInUse, says("last wrote its status 120m ago")},

		{"at maximum", func(s *stage) {
			fullPool(s)
			s.event(onThePod, time.Minute, "NotTriggerScaleUp", noScaleUp+"1 max node group size reached")
		}, Problem, CausePoolAtMaximum, says("maxNodes", "held by ml/holder", "max node group size reached")},
		{"at maximum by its status alone", func(s *stage) {
			fullPool(s)
			s.status(statusGroup("gke-dev-system-77-grp", 1, 5, "NoActivity", ""), statusGroup(mig, 1, 1, "NoActivity", ""))
		}, Problem, CausePoolAtMaximum, says("gke-dev-gpu-main-od-5e6f-grp: 1 of at most 1 node")},
		{"another pool's maximum does not hide a taint", func(s *stage) {
			s.node("a", 1)
			selecting(s).Spec.Tolerations = nil
			s.event(onThePod, time.Minute, "NotTriggerScaleUp", noScaleUp+"1 max node group size reached, 1 node(s) had untolerated taint(s)")
		}, Problem, CauseTaint, says("nvidia.com/gpu=present:NoSchedule")},
		{"another pool's backoff does not hide the maximum", func(s *stage) {
			fullPool(s)
			s.event(onThePod, time.Minute, "NotTriggerScaleUp", inBackoff+", 1 max node group size reached")
			s.status(statusGroup("gke-dev-other-77-grp", 0, 5, "Backoff", "QUOTA_EXCEEDED"), statusGroup(mig, 1, 1, "NoActivity", ""))
		}, Problem, CausePoolAtMaximum, says("1 of at most 1 node")},
		{"the autoscaler's own quota is not the cloud's", func(s *stage) {
			selecting(s)
			s.event(onThePod, time.Minute, "NotTriggerScaleUp", noScaleUp+`1 exceeded quota: "cluster-wide", resources: cpu`)
		}, Problem, CausePoolAtMaximum, says("autoscaler's own limit")},

		{"GKE quota", func(s *stage) {
			selecting(s)
			triggered(s, mig, 3*time.Minute)
			s.event(onThePod, 2*time.Minute, "FailedScaleUp", gkeFailure+"GCE quota exceeded. Pod is at risk of not being scheduled.")
			s.event(onThePod, time.Minute, "NotTriggerScaleUp", inBackoff)
		}, Problem, CauseCloudQuota, says("GCE quota exceeded", "more GPU quota")},
		{"GKE stock-out", func(s *stage) {
			selecting(s)
			s.event(onThePod, time.Minute, "FailedScaleUp", gkeFailure+"GCE out of resources. Pod is at risk of not being scheduled.")
		}, Problem, CauseStockOut, says("add zones")},
		{"on-demand takes over from spot", func(s *stage) {
			selecting(s)
			s.event(onThePod, 2*time.Minute, "FailedScaleUp", gkeFailure+"GCE out of resources.")
			triggered(s, mig, time.Minute)
		}, Waiting, CauseScalingUp, says("adding a node")},
		{"quota, whose error class is OutOfResource", func(s *stage) {
			selecting(s)
			triggered(s, mig, 2*time.Minute)
			s.event(statusMap, time.Minute, "ScaleUpFailed", "Failed adding 1 nodes to group "+mig+" due to OutOfResource.QUOTA_EXCEEDED; source errors: Quota 'NVIDIA_L4_GPUS' exceeded")
		}, Problem, CauseCloudQuota, says("NVIDIA_L4_GPUS")},
		{"a stock-out known from the status", func(s *stage) {
			selecting(s, "gpukube/pool=main")
			s.event(onThePod, time.Minute, "NotTriggerScaleUp", inBackoff)
			s.status(statusGroup("gke-dev-other-77-grp", 0, 5, "Backoff", "QUOTA_EXCEEDED"), statusGroup(mig, 0, 4, "Backoff", "RESOURCE_POOL_EXHAUSTED"))
		}, Problem, CauseStockOut, says("RESOURCE_POOL_EXHAUSTED")},
		{"AWS does not say whether stock or quota", func(s *stage) {
			selecting(s)
			triggered(s, asg, 2*time.Minute)
			s.status(statusGroup(asg, 0, 4, "Backoff", "placeholder-cannot-be-fulfilled"))
		}, Problem, CauseStockOut, says("or the account's vCPU quota", "describe-scaling-activities")},
		{"a full reservation", func(s *stage) {
			selecting(s)
			s.event(onThePod, time.Minute, "NotTriggerScaleUp", inBackoff)
			s.status(statusGroup(mig, 0, 4, "Backoff", "RESERVATION_CAPACITY_EXCEEDED"))
		}, Problem, CauseStockOut, says("reservation has no machine")},
		{"nodes that never register", func(s *stage) {
			selecting(s)
			triggered(s, asg, 17*time.Minute)
			s.event(statusMap, 2*time.Minute, "ScaleUpTimedOut", "Nodes added to group "+asg+" failed to register within 15m5s")
			s.event(onThePod, time.Minute, "NotTriggerScaleUp", inBackoff)
		}, Problem, CauseScaleUpFailed, says("failed to register within")},

		{"an empty pool's taint", func(s *stage) {
			selecting(s).Spec.Tolerations = nil
			s.event(onThePod, time.Minute, "NotTriggerScaleUp", noScaleUp+"1 Insufficient nvidia.com/gpu, 1 node(s) had untolerated taint(s)")
		}, Problem, CauseTaint, says("empty GPU pools")},
		{"an empty pool lacks labels set after boot", func(s *stage) {
			selecting(s, "nvidia.com/gpu.product=NVIDIA-L4")
			s.event(onThePod, time.Minute, "NotTriggerScaleUp", noScaleUp+"2 node(s) didn't match Pod's node affinity/selector")
		}, Problem, CauseSelector, says("nvidia.com/gpu.product, which a pool at zero does not have")},
		{"an empty pool's machine is too small", func(s *stage) {
			selecting(s, "gpukube/pool=main")
			s.event(onThePod, time.Minute, "NotTriggerScaleUp", noScaleUp+"1 node(s) didn't match Pod's node affinity/selector, 1 Insufficient memory")
		}, Problem, CauseTooLarge, says("would not fit on a new node", "Insufficient memory")},
	})
}

func TestKarpenter(t *testing.T) {
	nominated := func(s *stage) {
		selecting(s)
		s.event(onThePod, 2*time.Minute, "Nominated", "Pod should schedule on: nodeclaim/gpu-x7")
	}
	refused := func(s *stage, why string) {
		s.event(onThePod, time.Second, "FailedScheduling", "Failed to schedule pod, "+why)
	}
	launchFailed := func(s *stage, why string) {
		s.event("NodeClaim//gpu-x7", time.Minute, "InsufficientCapacityError", "NodeClaim gpu-x7 event: creating instance, insufficient capacity, "+why)
	}
	runCases(t, thePod, []causeCase{
		{"launching", nominated, Waiting, CauseScalingUp, says("nodeclaim/gpu-x7")},
		{"quota", func(s *stage) { nominated(s); launchFailed(s, "VcpuLimitExceeded") }, Problem, CauseCloudQuota, says("VcpuLimitExceeded")},
		{"stock-out, after which no offering is left", func(s *stage) {
			nominated(s)
			launchFailed(s, "all requested instance types were unavailable during launch")
			refused(s, "no instance type met the scheduling requirements or had a required offering")
		}, Problem, CauseStockOut, says("unavailable during launch")},
		{"limits", func(s *stage) { fullPool(s); refused(s, "all available instance types exceed limits for nodepool") },
			Problem, CausePoolAtMaximum, says("NodePool's limits")},
		{"too large", func(s *stage) {
			selecting(s)
			refused(s, `incompatible with nodepool "gpu" (no instance type has enough resources)`)
		},
			Problem, CauseTooLarge, says("enough resources")},
	})
}
