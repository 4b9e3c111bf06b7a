package doctor

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
)

const (
	driverUpgradeLabel = "nvidia.com/gpu-driver-upgrade-state"
	migConfigLabel     = "nvidia.com/mig.config"
	migStateLabel      = "nvidia.com/mig.config.state"

	// joinTime is how long a new node may be NotReady while its network starts.
	joinTime = 10 * time.Minute
)

// diagnoseNode returns why pods cannot have all of the node's GPUs, or nil where they can.
func (c *cluster) diagnoseNode(n *node) *Finding {
	if n.leaving {
		return nil
	}
	if f := c.planned(n); f != nil {
		return f
	}
	if condition := n.unreadiness(); condition != nil {
		return c.notReady(n, condition)
	}
	if n.Labels[driverUpgradeLabel] == "upgrade-failed" {
		return problem(CauseDriver, "The operator failed to upgrade the driver.",
			"Read the log of the node's driver pod. When the cause is mended, set the label to upgrade-required to try again.",
			label(n, driverUpgradeLabel))
	}
	if n.Spec.Unschedulable {
		return problem(CauseNodeCordoned, "The node is cordoned, so its GPUs take no pods.",
			"Run kubectl uncordon on it, or remove it so that it stops costing money.", "spec.unschedulable is true")
	}
	if n.gpus > 0 {
		return degraded(n)
	}

	s := c.firstStall(n)
	if c.excuses(n.CreationTimestamp.Time, s) {
		return waiting(CauseNodeStarting, "The node is still setting up its GPUs.",
			"Wait: a driver install can take 20 minutes.", c.joined(n), s.Summary).with(s.Evidence...)
	}
	return s.with("the node offers no GPUs; " + c.joined(n))
}

// planned covers the operator's own maintenance, during which a node is cordoned, restarts or has no GPUs.
func (c *cluster) planned(n *node) *Finding {
	if condition := n.unreadiness(); condition != nil && !c.within(condition.LastTransitionTime.Time, c.Grace) {
		return nil // longer than any reboot
	}
	switch n.Labels[driverUpgradeLabel] {
	case "", "upgrade-done", "upgrade-required", "upgrade-failed":
	default:
		if s := c.operandStall(n, driver); s != nil && s.object.Kind == "Pod" && !c.excuses(s.since, s) {
			return s.with(label(n, driverUpgradeLabel))
		}
		return waiting(CauseDriver, "The operator is upgrading the driver.",
			"Wait: it returns the node to service when the new driver is validated.", label(n, driverUpgradeLabel))
	}
	if state := n.Labels[migStateLabel]; state == "pending" || state == "rebooting" {
		if s := c.operandStall(n, migManager); s != nil && s.final {
			return s.with(label(n, migStateLabel))
		}
		return waiting(CauseMIG, "The MIG manager is partitioning the GPUs.",
			"Wait: on some clouds that takes a reboot.", label(n, migConfigLabel), label(n, migStateLabel))
	}
	return nil
}

func (c *cluster) notReady(n *node, condition *corev1.NodeCondition) *Finding {
	evidence := quote(fmt.Sprintf("condition %s is %s", condition.Type, condition.Status), condition.Message)
	switch {
	case condition.Type == corev1.NodeDiskPressure:
		return problem(CauseNodeNotReady, "The node's disk is nearly full, so it takes no pods.",
			"GPU images are large: give the pool a larger disk (diskSizeGb).", evidence)
	case c.within(n.CreationTimestamp.Time, joinTime):
		return waiting(CauseNodeStarting, "The node is still joining the cluster.", "Wait a few minutes.", c.joined(n), evidence)
	default:
		return problem(CauseNodeNotReady, "The node is not ready.",
			"Check the machine in the cloud's console: it may have been preempted or lost its network. Delete it to get another.", evidence)
	}
}

// degraded finds what is wrong with a node that does offer GPUs.
func degraded(n *node) *Finding {
	if f := migFailure(n); f != nil {
		return f
	}
	if capacity := gpuCount(n.Status.Capacity); capacity > n.gpus {
		return unhealthyGPUs(n, capacity)
	}
	return nil
}

func unhealthyGPUs(n *node, capacity int64) *Finding {
	return problem(CauseDevicePlugin, "The device plugin has marked GPUs as unhealthy.",
		"Look for an XID in the plugin's log. Reboot the node, and replace it if the error returns.",
		fmt.Sprintf("%d of the node's %d GPUs are allocatable", n.gpus, capacity))
}

func migFailure(n *node) *Finding {
	const fix = "Choose a MIG profile that this GPU has (sharing.mig). With mig.strategy single, every slice on a node must be the same."
	switch {
	case n.Labels[migStateLabel] == "failed":
		return problem(CauseMIG, "The MIG manager could not partition the GPUs.", fix, label(n, migConfigLabel), label(n, migStateLabel))
	case containsAny(n.Labels["nvidia.com/gpu.product"], "MIG-INVALID"):
		return problem(CauseMIG, "The device plugin refuses the node's MIG layout.", fix, label(n, migConfigLabel), label(n, "nvidia.com/gpu.product"))
	}
	return nil
}

func (c *cluster) joined(n *node) string {
	return "it joined " + c.ago(n.CreationTimestamp.Time)
}

func label(n *node, key string) string {
	if value, ok := n.Labels[key]; ok {
		return fmt.Sprintf("label %s=%s", key, value)
	}
	return "no label " + key
}
