package cluster

import (
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
)

func (c *Cluster) syncBalancers() error {
	var errs []error
	for _, service := range c.seen.services.list() {
		if service.Spec.Type == corev1.ServiceTypeLoadBalancer && len(service.Status.LoadBalancer.Ingress) == 0 {
			// The range is reserved for documentation.
			ingress := []corev1.LoadBalancerIngress{{IP: fmt.Sprintf("203.0.113.%d", service.UID[0])}}
			errs = append(errs, unlessStale(c.patch(services, service, fields{"status": fields{"loadBalancer": fields{"ingress": ingress}}}, "status")))
		}
	}
	return errors.Join(errs...)
}

// LoadBalancers names the Services for which a cloud would be running a load balancer.
func (c *Cluster) LoadBalancers() []string {
	var names []string
	for _, service := range c.seen.services.list() {
		if service.Spec.Type == corev1.ServiceTypeLoadBalancer {
			names = append(names, service.Namespace+"/"+service.Name)
		}
	}
	return names
}
