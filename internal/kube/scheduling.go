package kube

import (
	corev1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/core/v1"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/internal/component"
	"github.com/gpukube/gpukube/internal/place"
	"github.com/gpukube/gpukube/internal/pool"
)

// NodeAffinity requires a node to meet one of the alternatives in full. It is nil where there is none.
func NodeAffinity(alternatives [][]place.Requirement) corev1.NodeAffinityPtrInput {
	if len(alternatives) == 0 {
		return nil
	}
	var terms corev1.NodeSelectorTermArray
	for _, requirements := range alternatives {
		var expressions corev1.NodeSelectorRequirementArray
		for _, r := range requirements {
			expressions = append(expressions, corev1.NodeSelectorRequirementArgs{Key: pulumi.String(r.Key), Operator: pulumi.String(r.Operator), Values: StringArray(r.Values)})
		}
		terms = append(terms, corev1.NodeSelectorTermArgs{MatchExpressions: expressions})
	}
	return &corev1.NodeAffinityArgs{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelectorArgs{NodeSelectorTerms: terms}}
}

// Tolerations is a pod's tolerations as an input.
func Tolerations(tolerations []pool.Toleration) corev1.TolerationArray {
	var all corev1.TolerationArray
	for _, t := range tolerations {
		all = append(all, corev1.TolerationArgs{
			Key: pulumi.String(t.Key), Operator: pulumi.String(t.Operator), Value: component.Optional(t.Value), Effect: pulumi.String(t.Effect),
		})
	}
	return all
}
