// Package ovh validates and plans the two OVHcloud resources, for which no upstream provider can be installed.
package ovh

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/gpukube/gpukube/tests/sandbox/internal/props"
)

// field describes one input.
type field struct {
	// kind is a value of the Go type that the input decodes to.
	kind                     any
	required, replaces, kept bool
	// fields describes an object; without them its content is not checked.
	fields map[string]field
}

const (
	text   = ""
	number = 0.0
	flag   = false
)

var (
	list   = []any{}
	object = props.Map{}
)

// Type is one resource type.
type Type struct {
	inputs  map[string]field
	outputs []string
}

var types = map[string]*Type{
	"ovh:CloudProject/kube:Kube": {
		inputs: map[string]field{
			"serviceName": {kind: text, required: true, replaces: true}, "region": {kind: text, required: true, replaces: true},
			"name": {kind: text}, "version": {kind: text, kept: true}, "plan": {kind: text}, "updatePolicy": {kind: text, kept: true},
			"privateNetworkId": {kind: text, replaces: true}, "kubeProxyMode": {kind: text, replaces: true},
			"nodesSubnetId": {kind: text}, "loadBalancersSubnetId": {kind: text}, "privateNetworkConfiguration": {kind: object},
			"customizations": {kind: list}, "customizationApiservers": {kind: list}, "customizationKubeProxy": {kind: object},
		},
		outputs: []string{"kubeconfig", "url", "status", "version"},
	},
	"ovh:CloudProject/kubeNodePool:KubeNodePool": {
		inputs: map[string]field{
			"serviceName": {kind: text, required: true, replaces: true}, "kubeId": {kind: text, required: true, replaces: true},
			"flavorName": {kind: text, required: true, replaces: true}, "name": {kind: text, replaces: true},
			"monthlyBilled": {kind: flag, replaces: true}, "antiAffinity": {kind: flag, replaces: true},
			"availabilityZones": {kind: list, replaces: true}, "autoscale": {kind: flag},
			"desiredNodes": {kind: number, kept: true}, "minNodes": {kind: number, kept: true}, "maxNodes": {kind: number, kept: true},
			"autoscalingScaleDownUnneededTimeSeconds": {kind: number}, "autoscalingScaleDownUnreadyTimeSeconds": {kind: number},
			"autoscalingScaleDownUtilizationThreshold": {kind: number},
			"template": {kind: object, fields: map[string]field{
				"metadata": {kind: object, required: true, fields: map[string]field{
					"annotations": {kind: object, required: true}, "finalizers": {kind: list, required: true}, "labels": {kind: object, required: true},
				}},
				"spec": {kind: object, required: true, fields: map[string]field{
					"taints": {kind: list, required: true}, "unschedulable": {kind: flag, required: true},
				}},
			}},
		},
		outputs: []string{"status"},
	},
}

// Find returns the type that a token names.
func Find(token string) (*Type, error) {
	if t, ok := types[token]; ok {
		return t, nil
	}
	return nil, fmt.Errorf("the sandbox does not model %s", token)
}

// NameKey returns the input that is filled in when it is left out.
func (*Type) NameKey() string { return "name" }

// Computed reports whether an input keeps its value when it is left out.
func (t *Type) Computed(key string) bool { return t.inputs[key].kept }

// Validate reports unknown, missing and mistyped inputs.
func (t *Type) Validate(_ context.Context, inputs props.Map) error {
	return validate(t.inputs, inputs, "")
}

func validate(fields map[string]field, inputs props.Map, prefix string) error {
	var errs []error
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if fields[key].required && inputs[key] == nil {
			errs = append(errs, fmt.Errorf("%s%s is required", prefix, key))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(inputs)) {
		value := inputs[key]
		switch f, known := fields[key]; {
		case strings.HasPrefix(key, "__"):
		case !known:
			errs = append(errs, fmt.Errorf("there is no input %s%s", prefix, key))
		case value == nil || value == props.Unknown:
		case reflect.TypeOf(value) != reflect.TypeOf(f.kind):
			errs = append(errs, fmt.Errorf("%s%s takes a %T, not a %T", prefix, key, f.kind, value))
		case f.fields != nil:
			errs = append(errs, validate(f.fields, value.(props.Map), prefix+key+"."))
		}
	}
	return errors.Join(errs...)
}

// Plan plans the move from a resource's outputs, nil for a new one, to new inputs.
func (t *Type) Plan(_ context.Context, outputs, inputs props.Map) (props.Plan, error) {
	plan := props.Plan{Preview: props.Map{}}
	for _, key := range append(slices.Clone(t.outputs), "id") {
		if outputs[key] != nil {
			plan.Preview[key] = outputs[key]
		}
	}
	for key, f := range t.inputs {
		if inputs[key] != nil {
			plan.Preview[key] = inputs[key]
		} else if f.kept && outputs[key] != nil {
			plan.Preview[key] = outputs[key]
		}
		if f.replaces && outputs != nil && !reflect.DeepEqual(outputs[key], inputs[key]) {
			plan.Replaces = append(plan.Replaces, key)
		}
	}
	plan.Blank = maps.Clone(plan.Preview)
	for _, key := range t.outputs {
		if plan.Preview[key] == nil {
			plan.Preview[key], plan.Blank[key] = props.Unknown, ""
		}
	}
	return plan, nil
}
