package kube

import (
	corev1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/core/v1"
	metav1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/meta/v1"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/internal/component"
)

// SkipAwait is the annotation that keeps Pulumi from waiting for an object to be ready.
const SkipAwait = "pulumi.com/skipAwait"

// PodSecurity is the label that sets what a namespace's pods may do on their nodes.
const PodSecurity = "pod-security.kubernetes.io/enforce"

// Meta is an object's metadata. Without a name, Pulumi makes one, and replaces the object without a gap.
type Meta struct {
	Name, Namespace     string
	Labels, Annotations map[string]string
}

// Args is the metadata as an input.
func (m Meta) Args() *metav1.ObjectMetaArgs {
	return &metav1.ObjectMetaArgs{
		Name: component.Optional(m.Name), Namespace: component.Optional(m.Namespace), Labels: StringMap(m.Labels), Annotations: StringMap(m.Annotations),
	}
}

// StringMap leaves an empty map out of an object's inputs.
func StringMap(values map[string]string) pulumi.StringMapInput {
	if len(values) == 0 {
		return nil
	}
	return pulumi.ToStringMap(values)
}

// Namespace makes a namespace. On a cluster that is not ours it may be there already, and may come to
// hold what others put in it. There it is made where it is missing, and destroy takes only our labels off.
func Namespace(ctx *pulumi.Context, name string, meta Meta, owned bool, opts ...pulumi.ResourceOption) (pulumi.Resource, error) {
	if owned {
		return corev1.NewNamespace(ctx, name, &corev1.NamespaceArgs{Metadata: meta.Args()}, opts...)
	}
	return corev1.NewNamespacePatch(ctx, name, &corev1.NamespacePatchArgs{
		Metadata: &metav1.ObjectMetaPatchArgs{Name: pulumi.String(meta.Name), Labels: StringMap(meta.Labels)},
	}, opts...)
}

// StringArray leaves an empty list out of an object's inputs.
func StringArray(values []string) pulumi.StringArrayInput {
	if len(values) == 0 {
		return nil
	}
	return pulumi.ToStringArray(values)
}
