package kube

import (
	corev1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/core/v1"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/internal/component"
	"github.com/gpukube/gpukube/internal/place"
	"github.com/gpukube/gpukube/internal/pool"
)

// NodeAffinity requires a node to meet one of the alternatives in full. Among those nodes it favours
// any that meets what is preferred. It is nil where there is no alternative.
func NodeAffinity(alternatives [][]place.Requirement, preferred ...place.Requirement) corev1.NodeAffinityPtrInput {
	if len(alternatives) == 0 {
		return nil
	}
	var terms corev1.NodeSelectorTermArray
	for _, requirements := range alternatives {
		terms = append(terms, term(requirements))
	}
	affinity := &corev1.NodeAffinityArgs{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelectorArgs{NodeSelectorTerms: terms}}
	if len(preferred) > 0 {
		affinity.PreferredDuringSchedulingIgnoredDuringExecution = corev1.PreferredSchedulingTermArray{
			corev1.PreferredSchedulingTermArgs{Weight: pulumi.Int(100), Preference: term(preferred)},
		}
	}
	return affinity
}

func term(requirements []place.Requirement) corev1.NodeSelectorTermArgs {
	var expressions corev1.NodeSelectorRequirementArray
	for _, r := range requirements {
		expressions = append(expressions, corev1.NodeSelectorRequirementArgs{Key: pulumi.String(r.Key), Operator: pulumi.String(r.Operator), Values: StringArray(r.Values)})
	}
	return corev1.NodeSelectorTermArgs{MatchExpressions: expressions}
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
