package doctor

import (
	"path"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

// The Cluster Autoscaler rewrites its status every ten seconds; one this old is from an autoscaler that stopped.
const statusLife = 10 * time.Minute

// autoscaler is what the Cluster Autoscaler says of itself.
type autoscaler struct {
	running bool
	groups  []nodeGroup
	// trouble says why it adds no nodes at all, where it does not.
	trouble string
	// failures are its events about failed scale-ups, oldest first. They name a group and no pod.
	failures []*corev1.Event
}

// autoscalerStatus is the part that we read of ClusterAutoscalerStatus in the autoscaler's clusterstate/api.
type autoscalerStatus struct {
	ClusterWide struct {
		Health struct {
			Status        string    `json:"status"`
			LastProbeTime time.Time `json:"lastProbeTime"`
		} `json:"health"`
	} `json:"clusterWide"`
	NodeGroups []nodeGroup `json:"nodeGroups"`
}

type nodeGroup struct {
	// Name is an Auto Scaling group's name on AWS and an instance group's URL on GKE.
	Name   string `json:"name"`
	Health struct {
		Target  int `json:"cloudProviderTarget"`
		MaxSize int `json:"maxSize"`
	} `json:"health"`
	ScaleUp struct {
		Status      string `json:"status"`
		BackoffInfo struct {
			ErrorCode    string `json:"errorCode"`
			ErrorMessage string `json:"errorMessage"`
		} `json:"backoffInfo"`
	} `json:"scaleUp"`
}

func (c *cluster) readAutoscalerStatus(text string) {
	if text == "" {
		return
	}
	var status autoscalerStatus
	if err := yaml.Unmarshal([]byte(text), &status); err != nil {
		c.autoscaler.running = true
		c.notChecked = append(c.notChecked, "the Cluster Autoscaler's status, which is not in the YAML form of current releases")
		return
	}
	health := status.ClusterWide.Health
	switch {
	case !health.LastProbeTime.IsZero() && c.now.Sub(health.LastProbeTime) > statusLife:
		c.autoscaler.trouble = "the Cluster Autoscaler last wrote its status " + c.ago(health.LastProbeTime) + "; check that it runs"
	case health.Status == "Unhealthy":
		c.autoscaler.trouble = "the Cluster Autoscaler has halted because too many nodes are unready"
	default:
		c.autoscaler.running, c.autoscaler.groups = true, status.NodeGroups
	}
}

func (g nodeGroup) shortName() string { return path.Base(g.Name) }

// has goes by the clouds' naming: eks-<node group>-<id> on EKS; on GKE a node's name starts with its group's.
func (g nodeGroup) has(n *node) bool {
	if name := n.Labels["eks.amazonaws.com/nodegroup"]; name != "" {
		return strings.HasPrefix(g.Name, "eks-"+name+"-")
	}
	return strings.HasPrefix(n.Name, strings.TrimSuffix(g.shortName(), "grp"))
}

// groupsFor picks the groups that may serve a pod: those it has asked to grow, else those named like the pool
// it selects or holding nodes that would do for it, else all.
func (a autoscaler) groupsFor(pod *corev1.Pod, trigger *corev1.Event, full []*node) []nodeGroup {
	pool := firstLabel(pod.Spec.NodeSelector, poolLabels)
	for _, serves := range []func(nodeGroup) bool{
		func(g nodeGroup) bool { return trigger != nil && strings.Contains(trigger.Message, g.Name+" ") },
		func(g nodeGroup) bool {
			return pool != "" && strings.Contains(g.shortName(), "-"+pool+"-") || slices.ContainsFunc(full, g.has)
		},
	} {
		if groups := slices.DeleteFunc(slices.Clone(a.groups), func(g nodeGroup) bool { return !serves(g) }); len(groups) > 0 {
			return groups
		}
	}
	return a.groups
}
