// Package provider stands in for Pulumi's cloud providers: upstream validates and plans, and package cloud applies.
package provider

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/sig"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/gpukube/gpukube/tests/sandbox/internal/cloud"
	"github.com/gpukube/gpukube/tests/sandbox/internal/props"
)

// defaultsKey is the input in which a bridged provider lists the inputs that it filled in itself.
const defaultsKey = "__defaults"

type server struct {
	rpc.UnimplementedResourceProviderServer
	plugin    string
	cloud     *cloud.Cloud
	upstreams *Upstreams
	config    props.Map
}

// New returns one instance of a plugin that Versions names.
func New(plugin string, c *cloud.Cloud, upstreams *Upstreams) rpc.ResourceProviderServer {
	return &server{plugin: plugin, cloud: c, upstreams: upstreams}
}

func (s *server) GetPluginInfo(context.Context, *emptypb.Empty) (*rpc.PluginInfo, error) {
	return &rpc.PluginInfo{Version: Versions[s.plugin]}, nil
}

func (s *server) Configure(_ context.Context, req *rpc.ConfigureRequest) (*rpc.ConfigureResponse, error) {
	s.config = req.GetArgs().AsMap()
	return &rpc.ConfigureResponse{SupportsPreview: true}, nil
}

func (s *server) account() cloud.Account {
	return cloud.Account{Project: props.Text(s.config, "project"), Region: props.Text(s.config, "region"), Zone: props.Text(s.config, "zone")}
}

func token(urn string) string { return string(resource.URN(urn).Type()) }

func (s *server) typeOf(urn string) (resourceType, error) {
	return s.upstreams.find(s.plugin, s.config, token(urn))
}

func (s *server) Check(ctx context.Context, req *rpc.CheckRequest) (*rpc.CheckResponse, error) {
	t, err := s.typeOf(req.GetUrn())
	if err != nil {
		return nil, err
	}
	inputs := req.GetNews().AsMap()
	suffix := sha256.Sum256(req.GetRandomSeed())
	autoName(t.NameKey(), fmt.Sprintf("%s-%.7s", resource.URN(req.GetUrn()).Name(), fmt.Sprintf("%x", suffix)), req.GetOlds().AsMap(), inputs)
	resp := &rpc.CheckResponse{}
	if err := t.Validate(ctx, inputs); err != nil {
		resp.Failures = []*rpc.CheckFailure{{Reason: err.Error()}}
	}
	resp.Inputs, err = structpb.NewStruct(inputs)
	return resp, err
}

// autoName fills in a name that was left out, keeping the one that an earlier update chose.
func autoName(key, fresh string, olds, inputs props.Map) {
	if key == "" || inputs[key] != nil || inputs[key+"Prefix"] != nil {
		return
	}
	inputs[defaultsKey], inputs[key] = []any{key}, fresh
	if autoNamed(key, olds) {
		inputs[key] = olds[key]
	}
}

func autoNamed(key string, inputs props.Map) bool {
	return slices.Contains(props.Strings(inputs[defaultsKey]), key)
}

// priorState returns a resource's outputs with its ID, as upstream keeps them.
func priorState(id string, outputs *structpb.Struct) props.Map {
	state := outputs.AsMap()
	state["id"] = id
	return state
}

func (s *server) Create(ctx context.Context, req *rpc.CreateRequest) (*rpc.CreateResponse, error) {
	id, outputs, err := s.apply(ctx, req.GetUrn(), cloud.Change{Inputs: req.GetProperties().AsMap()}, nil, req.GetPreview())
	return &rpc.CreateResponse{Id: id, Properties: outputs}, err
}

func (s *server) Update(ctx context.Context, req *rpc.UpdateRequest) (*rpc.UpdateResponse, error) {
	change := cloud.Change{ID: req.GetId(), OldInputs: req.GetOldInputs().AsMap(), Inputs: req.GetNews().AsMap()}
	_, outputs, err := s.apply(ctx, req.GetUrn(), change, priorState(req.GetId(), req.GetOlds()), req.GetPreview())
	return &rpc.UpdateResponse{Properties: outputs}, err
}

func (s *server) apply(ctx context.Context, urn string, change cloud.Change, prior props.Map, preview bool) (string, *structpb.Struct, error) {
	t, err := s.typeOf(urn)
	if err != nil {
		return "", nil, err
	}
	plan, err := t.Plan(ctx, prior, change.Inputs)
	if err != nil {
		return "", nil, err
	}
	if preview {
		delete(plan.Preview, "id")
		// Pulumi's aws adds this output to upstream's; were it unknown, so would the kubeconfig be.
		if authority, ok := prior["certificateAuthority"]; ok {
			plan.Preview["certificateAuthority"] = authority
		}
		outputs, err := marshalOutputs(plan.Preview)
		return "", outputs, err
	}
	change.Type, change.Account, change.Outputs = token(urn), s.account(), plan.Blank
	id, err := s.cloud.Apply(change)
	if err != nil {
		return "", nil, err
	}
	outputs, err := marshalOutputs(change.Outputs)
	return id, outputs, err
}

// marshalOutputs marks a kubeconfig as secret, as the real providers do.
func marshalOutputs(outputs props.Map) (*structpb.Struct, error) {
	outputs = maps.Clone(outputs)
	for _, key := range []string{"kubeconfig", "kubeConfig"} {
		if text, ok := outputs[key].(string); ok && text != props.Unknown {
			outputs[key] = props.Map{sig.Key: sig.Secret, "value": text}
		}
	}
	return structpb.NewStruct(outputs)
}

func (s *server) Read(_ context.Context, req *rpc.ReadRequest) (*rpc.ReadResponse, error) {
	inputs, outputs := req.GetInputs().AsMap(), req.GetProperties().AsMap()
	exists, err := s.cloud.Read(token(req.GetUrn()), req.GetId(), inputs, outputs)
	if err != nil || !exists {
		return &rpc.ReadResponse{}, err
	}
	resp := &rpc.ReadResponse{Id: req.GetId()}
	if resp.Inputs, err = structpb.NewStruct(inputs); err != nil {
		return nil, err
	}
	resp.Properties, err = marshalOutputs(outputs)
	return resp, err
}

func (s *server) Delete(_ context.Context, req *rpc.DeleteRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, s.cloud.Delete(token(req.GetUrn()), req.GetId())
}

func (s *server) Invoke(_ context.Context, req *rpc.InvokeRequest) (*rpc.InvokeResponse, error) {
	answer, err := s.cloud.Lookup(req.GetTok(), s.account(), req.GetArgs().AsMap())
	if err != nil {
		return nil, err
	}
	result, err := structpb.NewStruct(answer)
	return &rpc.InvokeResponse{Return: result}, err
}
