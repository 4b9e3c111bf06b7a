package terraform

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"

	tf "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/vendored/tfplugin5"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/gpukube/gpukube/tests/sandbox/internal/props"
)

// Type is one resource type of a provider.
type Type struct {
	client tf.ProviderClient
	name   string
	block  *tf.Schema_Block
	kind   cty.Type
}

func newType(client tf.ProviderClient, name string, block *tf.Schema_Block) (*Type, error) {
	kind, err := blockType(block)
	return &Type{client, name, block, kind}, err
}

func (t *Type) attribute(key string) *tf.Schema_Attribute {
	name, _ := fieldFor(t.kind, key)
	for _, a := range t.block.GetAttributes() {
		if a.GetName() == name {
			return a
		}
	}
	return nil
}

// NameKey returns the input that Pulumi fills with the resource's name and a suffix when it is left out, or "".
func (t *Type) NameKey() string {
	switch name := t.attribute("name"); {
	case t.name == "aws_eks_node_group":
		return "nodeGroupName"
	case t.name == "google_service_account":
		return "accountId"
	case name.GetOptional() || name.GetRequired():
		return "name"
	default:
		return ""
	}
}

// Computed reports whether a top-level input keeps its value when it is left out.
func (t *Type) Computed(key string) bool { return t.attribute(key).GetComputed() }

// Validate returns upstream's objections to a resource's inputs.
func (t *Type) Validate(ctx context.Context, inputs props.Map) error {
	config, strangers, err := t.encode(inputs)
	if err != nil {
		return err
	}
	if len(strangers) > 0 {
		err := fmt.Errorf("%s has no input %s", t.name, strings.Join(strangers, ", "))
		// Pulumi's gcp wraps the beta provider, which has a few more fields than this one.
		if !strings.HasPrefix(t.name, "google_") {
			return err
		}
		log.Print("not checked: ", err)
	}
	resp, err := t.client.ValidateResourceTypeConfig(ctx, &tf.ValidateResourceTypeConfig_Request{TypeName: t.name, Config: config})
	return errors.Join(err, failures(resp.GetDiagnostics()))
}

// Plan plans the move from a resource's outputs, nil for a new one, to new inputs.
func (t *Type) Plan(ctx context.Context, outputs, inputs props.Map) (props.Plan, error) {
	prior := cty.NullVal(t.kind)
	config, _, err := t.decode(inputs)
	if err == nil && outputs != nil {
		prior, _, err = t.decode(outputs)
	}
	if err != nil {
		return props.Plan{}, err
	}
	req := &tf.PlanResourceChange_Request{TypeName: t.name}
	var errs [3]error
	req.Config, errs[0] = t.pack(config)
	req.PriorState, errs[1] = t.pack(prior)
	req.ProposedNewState, errs[2] = t.pack(propose(t.block, prior, config))
	if err := errors.Join(errs[:]...); err != nil {
		return props.Plan{}, err
	}
	resp, err := t.client.PlanResourceChange(ctx, req)
	if err := errors.Join(err, failures(resp.GetDiagnostics())); err != nil {
		return props.Plan{}, err
	}
	planned, err := msgpack.Unmarshal(resp.GetPlannedState().GetMsgpack(), t.kind)
	if err != nil {
		return props.Plan{}, err
	}
	known, err := cty.Transform(planned, func(_ cty.Path, v cty.Value) (cty.Value, error) {
		if v.IsKnown() {
			return v, nil
		}
		return blank(v.Type()), nil
	})
	if err != nil {
		return props.Plan{}, err
	}
	plan := props.Plan{Preview: blockToPulumi(t.block, planned), Blank: blockToPulumi(t.block, known)}
	for _, path := range resp.GetRequiresReplace() {
		if text := pulumiPath(t.block, path.GetSteps()); text != "id" {
			plan.Replaces = append(plan.Replaces, text)
		}
	}
	return plan, nil
}

// pulumiPath spells an upstream path as Pulumi does, as far as the first list.
func pulumiPath(block *tf.Schema_Block, steps []*tf.AttributePath_Step) string {
	name := steps[0].GetAttributeName()
	for _, b := range block.GetBlockTypes() {
		switch {
		case b.GetTypeName() != name:
		case b.GetMaxItems() != 1:
			return plural(camel(name))
		case len(steps) > 2:
			return camel(name) + "." + pulumiPath(b.GetBlock(), steps[2:])
		}
	}
	for _, a := range block.GetAttributes() {
		if kind := string(a.GetType()); a.GetName() == name && (strings.HasPrefix(kind, `["list"`) || strings.HasPrefix(kind, `["set"`)) {
			return plural(camel(name))
		}
	}
	return camel(name)
}

// decode also returns the paths of the keys that upstream does not know.
func (t *Type) decode(properties props.Map) (cty.Value, []string, error) {
	var d decoder
	value, err := d.value(t.kind, properties, "")
	if err != nil {
		return cty.NilVal, nil, err
	}
	return propose(t.block, cty.NullVal(t.kind), value), d.strangers, nil
}

func (t *Type) encode(properties props.Map) (*tf.DynamicValue, []string, error) {
	value, strangers, err := t.decode(properties)
	if err != nil {
		return nil, nil, err
	}
	packed, err := t.pack(value)
	return packed, strangers, err
}

func (t *Type) pack(value cty.Value) (*tf.DynamicValue, error) {
	packed, err := msgpack.Marshal(value, t.kind)
	return &tf.DynamicValue{Msgpack: packed}, err
}
