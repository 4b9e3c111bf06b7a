package workload

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/core/v1"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/cluster"
	"github.com/gpukube/gpukube/internal/component"
	"github.com/gpukube/gpukube/internal/kube"
	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/place"
	"github.com/gpukube/gpukube/internal/problem"
)

const awsBalancer = "service.beta.kubernetes.io/aws-load-balancer-"

// expose makes the Kubernetes Service, and returns its address.
func (d deployment) expose(cloudLabels map[string]string) (pulumi.StringOutput, error) {
	port, exposure, meta := d.asked.Port, d.asked.Exposure(), d.awaitedMeta()
	spec := &corev1.ServiceSpecArgs{
		Type:     pulumi.String("LoadBalancer"),
		Selector: pulumi.ToStringMap(d.pod.labels()),
		Ports:    corev1.ServicePortArray{corev1.ServicePortArgs{Port: pulumi.Int(port), TargetPort: pulumi.Int(port)}},

		LoadBalancerSourceRanges: kube.StringArray(d.asked.AllowedCIDRs),
	}
	switch platform := d.pod.target.Platform; {
	case exposure == place.ExposeCluster:
		// The Deployment is awaited, and there is nothing more to wait for.
		spec.Type, meta.Annotations[kube.SkipAwait] = pulumi.String("ClusterIP"), "true"
	case platform == gpu.GKE && exposure == place.ExposeInternal:
		meta.Annotations["networking.gke.io/load-balancer-type"] = "Internal"
	case platform == gpu.EKS:
		meta.Annotations[awsBalancer+"type"], meta.Annotations[awsBalancer+"cross-zone-load-balancing-enabled"] = "nlb", "true"
		if exposure == place.ExposeInternal {
			meta.Annotations[awsBalancer+"internal"] = "true"
		}
		if len(cloudLabels) > 0 {
			meta.Annotations[awsBalancer+"additional-resource-tags"] = strings.Join(pairs(cloudLabels), ",")
		}
	}
	// The clouds do not turn a public load balancer into an internal one, or back, in place.
	meta.Annotations["gpukube/expose"] = exposure
	service, err := corev1.NewService(d.ctx, d.pod.Name, &corev1.ServiceArgs{Metadata: meta.Args(), Spec: spec},
		d.parent, component.Timeout(d.startTime()), pulumi.ReplaceOnChanges([]string{`metadata.annotations["gpukube/expose"]`}), pulumi.DeleteBeforeReplace(true))
	if err != nil {
		return pulumi.StringOutput{}, err
	}
	inside := fmt.Sprintf("%s.%s.svc:%d", d.pod.Name, d.pod.NamespaceName(), port)
	if exposure == place.ExposeCluster {
		return pulumi.String(inside).ToStringOutput(), nil
	}
	return service.Status.LoadBalancer().Ingress().ApplyT(func(ingress []corev1.LoadBalancerIngress) string {
		for _, each := range ingress {
			if host := cmp.Or(each.Hostname, each.Ip); host != nil {
				return fmt.Sprintf("%s:%d", *host, port)
			}
		}
		return inside
	}).(pulumi.StringOutput), nil
}

func pairs(labels map[string]string) []string {
	var all []string
	for key, value := range ordered.All(labels) {
		all = append(all, key+"="+value)
	}
	return all
}

func checkCloudLabels(l *problem.List, target gpu.Target, labels map[string]string) {
	if platform := catalog.PlatformOf(target.Platform); platform.Can(catalog.CloudLabels) {
		cluster.CheckLabels(l, labels, platform)
	}
}
