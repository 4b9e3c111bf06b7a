package cluster

import (
	"errors"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const efaResource = "vpc.amazonaws.com/efa"

// syncDevices does the work of device plugins: it keeps each node's resources at what they would advertise.
func (c *Cluster) syncDevices() error {
	running, namespace := c.agents()
	op, err := c.operator(namespace)
	if err != nil {
		return err
	}
	var errs []error
	members := c.members()
	for _, node := range c.seen.nodes.list() {
		m, ours := members[node.Name]
		if !ours {
			continue
		}
		offer := m.machine()
		if name, n := gpusOffered(m.Group, node, running[node.Name], op); n > 0 {
			offer[corev1.ResourceName(name)] = count(n)
		}
		if m.EFAs > 0 && running[node.Name].efa {
			offer[efaResource] = count(m.EFAs)
		}
		change := fields{}
		for name := range node.Status.Allocatable {
			if _, kept := offer[name]; !kept {
				change[string(name)] = nil
			}
		}
		for name, amount := range offer {
			if !amount.Equal(node.Status.Allocatable[name]) {
				change[string(name)] = amount
			}
		}
		if len(change) > 0 {
			errs = append(errs, unlessStale(c.patch(nodes, node, fields{"status": fields{"capacity": change, "allocatable": change}}, "status")))
		}
	}
	return errors.Join(errs...)
}

// agents returns what runs on each node, and the namespace of the operator's pod, if it has one.
func (c *Cluster) agents() (byNode map[string]agents, operatorNamespace string) {
	byNode = map[string]agents{}
	for _, pod := range c.seen.pods.list() {
		owner := metav1.GetControllerOf(pod)
		if owner == nil || pod.Status.Phase != corev1.PodRunning {
			continue
		}
		if pod.Labels["app"] == "gpu-operator" && owner.Kind == "ReplicaSet" {
			operatorNamespace = pod.Namespace
		}
		if owner.Kind == "DaemonSet" {
			a := byNode[pod.Spec.NodeName]
			a.discovery = a.discovery || strings.Contains(owner.Name, "node-feature-discovery") || strings.Contains(owner.Name, "nfd-worker")
			a.installer = a.installer || strings.Contains(owner.Name, "driver-installer")
			a.efa = a.efa || strings.Contains(owner.Name, "efa-k8s-device-plugin")
			byNode[pod.Spec.NodeName] = a
		}
	}
	return byNode, operatorNamespace
}

// operator reads the settings of the operator that runs in a namespace. It returns nil where there is none.
func (c *Cluster) operator(namespace string) (*operator, error) {
	if namespace == "" {
		return nil, nil
	}
	object, err := get[struct {
		Spec policy `json:"spec"`
	}](c, clusterPolicies, "", "cluster-policy")
	if err != nil {
		return nil, unlessStale(err)
	}
	op := &operator{policy: object.Spec}
	if name := op.DevicePlugin.Config.Name; name != "" {
		configs, err := get[corev1.ConfigMap](c, configMaps, namespace, name)
		if apierrors.IsNotFound(err) {
			return nil, nil // The plugin's pods cannot mount it, on any node.
		} else if err != nil {
			return nil, err
		}
		op.pluginConfigs = configs.Data
	}
	return op, nil
}
