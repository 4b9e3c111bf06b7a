package queue

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/component"
	"github.com/gpukube/gpukube/internal/pool"
	"github.com/gpukube/gpukube/internal/untyped"
)

// Kueue's objects, as far as gpukube uses them.

const apiVersion = "kueue.x-k8s.io/v1beta2"

type metadata struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace,omitzero"`
}

type object[Spec any] struct {
	APIVersion string   `json:"apiVersion"`
	Kind       string   `json:"kind"`
	Metadata   metadata `json:"metadata"`
	Spec       Spec     `json:"spec"`
}

func register[Spec any](b *builder, name, kind string, meta metadata, spec Spec, after ...pulumi.Resource) (pulumi.Resource, error) {
	var state struct{ pulumi.CustomResourceState }
	return &state, b.ctx.RegisterResource("kubernetes:"+apiVersion+":"+kind, b.name+"-"+name, untyped.Map(object[Spec]{apiVersion, kind, meta, spec}), &state,
		pulumi.Parent(b.parent), component.After(after...))
}

type flavorSpec struct {
	Labels      map[string]string `json:"nodeLabels,omitzero"`
	Taints      []gpu.Taint       `json:"nodeTaints,omitzero"`
	Tolerations []pool.Toleration `json:"tolerations,omitzero"`
}

type clusterQueueSpec struct {
	Cohort string `json:"cohortName"`
	// Namespaces admits from none where it is left out.
	Namespaces     labelSelector   `json:"namespaceSelector,omitzero"`
	ResourceGroups []resourceGroup `json:"resourceGroups"`
	Preemption     struct {
		Reclaim string `json:"reclaimWithinCohort"`
	} `json:"preemption"`
	Fungibility struct {
		WhenCanBorrow string `json:"whenCanBorrow"`
	} `json:"flavorFungibility"`
}

type resourceGroup struct {
	Covered []string      `json:"coveredResources"`
	Flavors []flavorQuota `json:"flavors"`
}

type flavorQuota struct {
	Name      string  `json:"name"`
	Resources []quota `json:"resources"`
}

type quota struct {
	Name           string `json:"name"`
	Nominal        string `json:"nominalQuota"`
	BorrowingLimit string `json:"borrowingLimit,omitzero"`
}

type localQueueSpec struct {
	ClusterQueue string `json:"clusterQueue"`
}

type labelSelector struct {
	Expressions []expression `json:"matchExpressions"`
}

type expression struct {
	Key      string   `json:"key"`
	Operator string   `json:"operator"`
	Values   []string `json:"values"`
}

func namespaces(names ...string) labelSelector {
	if len(names) == 0 {
		return labelSelector{}
	}
	return labelSelector{[]expression{{"kubernetes.io/metadata.name", "In", names}}}
}
