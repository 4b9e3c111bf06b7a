// Package workload runs containers on a cluster's GPUs: a [Sample] that proves one, a [Service] that keeps
// running and a [Job] that ends, with the [Volume] and [Namespace] that they may need.
//
// You say what a pod needs. The package writes its selector, tolerations and limits, and refuses a pod
// that could never be scheduled. Each component's name is also that of its objects in Kubernetes, with
// gpukube- before a sample's. All need a Kubernetes provider, and a workload should depend on the operator
// and on its pools.
package workload

import (
	"maps"

	corev1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/core/v1"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/component"
	"github.com/gpukube/gpukube/internal/kube"
	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/place"
	"github.com/gpukube/gpukube/internal/problem"
)

// pod builds the pod of any kind of workload.
type pod struct {
	place.Pod
	// object starts the names of the workload's objects. Name is the label of its pods.
	object    string
	target    gpu.Target
	placement place.Placement

	image          pulumi.StringInput
	registry       *Registry
	command, args  []string
	env, secretEnv pulumi.StringMap
	volumes        map[string]*Volume

	// What the kind of workload adds. The user's variables outrank its defaults.
	defaults    map[string]corev1.EnvVarArgs
	annotations map[string]string
	// restarts says that the pod is to be made anew when a secret changes.
	restarts bool
}

// describe fills in the part of the request that is checked.
func (p *pod) describe(l *problem.List, key, name string) place.Pod {
	p.Path, p.Name, p.object, p.Image = key+"."+name, name, name, component.Literal(p.image)
	p.Env, p.Mounts = append(ordered.Keys(p.env), ordered.Keys(p.secretEnv)...), map[string]place.Volume{}
	for at, volume := range ordered.All(p.volumes) {
		if volume == nil || volume.described.Name == "" {
			l.Errorf(p.Path+".mounts."+at, "has no volume; pass one that NewVolume made")
			continue
		}
		p.Mounts[at] = volume.described
	}
	p.registry.check(l, p.Path+".registry")
	return p.Pod
}

func (p *pod) labels() map[string]string {
	return map[string]string{"app.kubernetes.io/name": p.Name, "app.kubernetes.io/part-of": "gpukube"}
}

// meta is the metadata of an object that belongs to the workload.
func (p *pod) meta(name string) kube.Meta {
	return kube.Meta{Name: name, Namespace: p.NamespaceName(), Labels: p.labels(), Annotations: map[string]string{}}
}

// template makes the pod's secrets and account, and returns its template and what that must wait for.
// Each kind of workload finishes the spec and its one container.
func (p *pod) template(ctx *pulumi.Context, parent pulumi.ResourceOption, finish func(*corev1.PodSpecArgs, *corev1.ContainerArgs)) (*corev1.PodTemplateSpecArgs, pulumi.ResourceOption, error) {
	own, err := p.newBelongings(ctx, parent)
	if err != nil {
		return nil, nil, err
	}
	container := corev1.ContainerArgs{
		Name:      pulumi.String("main"),
		Image:     p.image,
		Command:   kube.StringArray(asTyped(p.command)),
		Args:      kube.StringArray(asTyped(p.args)),
		Env:       p.variables(own.envSecret),
		Resources: resources(p.placement.Size),
		// A crash then shows its last lines in kubectl describe, and in Pulumi's error.
		TerminationMessagePolicy: pulumi.String("FallbackToLogsOnError"),
	}
	var from corev1.EnvFromSourceArray
	for _, secret := range p.EnvFrom {
		from = append(from, corev1.EnvFromSourceArgs{SecretRef: &corev1.SecretEnvSourceArgs{Name: pulumi.String(secret)}})
	}
	container.EnvFrom = from
	account, _ := p.Account()
	spec := &corev1.PodSpecArgs{
		NodeSelector:       kube.StringMap(p.placement.Selector),
		Tolerations:        kube.Tolerations(p.placement.Tolerations),
		ServiceAccountName: component.Optional(account),
		ImagePullSecrets:   own.pullSecrets,
		// A Service called vllm would otherwise set VLLM_PORT to a URL, and so on for other programs.
		EnableServiceLinks: pulumi.Bool(false),
	}
	if affinity := kube.NodeAffinity(p.placement.Affinity, p.placement.Preferred...); affinity != nil {
		spec.Affinity = &corev1.AffinityArgs{NodeAffinity: affinity}
	}
	spec.Volumes, container.VolumeMounts = p.mounts()
	finish(spec, &container)
	spec.Containers = corev1.ContainerArray{container}

	meta := kube.Meta{Labels: p.labels(), Annotations: maps.Collect(maps.All(p.annotations))}
	if p.UsesBucket() && p.target.Platform == gpu.GKE {
		meta.Annotations["gke-gcsfuse/volumes"] = "true"
	}
	return &corev1.PodTemplateSpecArgs{Metadata: meta.Args(), Spec: spec}, component.After(own.resources...), nil
}
