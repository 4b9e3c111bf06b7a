package workload

import (
	_ "embed"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/component"
	"github.com/gpukube/gpukube/internal/kube"
	"github.com/gpukube/gpukube/internal/place"
	"github.com/gpukube/gpukube/internal/syntax"
)

const sampleToken = "gpukube:workload:Sample"

//go:embed sample.py
var tensorFlowProgram string

// SampleKind is a program that proves a GPU.
type SampleKind string

// The kinds of sample.
const (
	// CUDA is NVIDIA's vector addition, which has no path for the CPU.
	CUDA SampleKind = place.CUDA
	// TensorFlow multiplies matrices, with the fallback to the CPU switched off.
	TensorFlow SampleKind = place.TensorFlow
)

// SampleArgs asks for the proof of a GPU. Target is required.
type SampleArgs struct {
	Target gpu.Target
	// Kind is CUDA where it is left out.
	Kind SampleKind
	// Pool is where the sample runs. Left out, it is the pool with the smallest GPU.
	Pool string
	// Image is a copy of the kind's image, and Registry the credentials for it.
	Image    pulumi.StringInput
	Registry *Registry
	// Wait set to false lets the update end before the GPU is proved.
	Wait *bool
	// Rerun is any text; a change of it runs the sample again. So does the update after a failure.
	Rerun string
}

// Sample is a Job that runs a kernel on one GPU, and fails where it cannot.
type Sample struct {
	pulumi.ResourceState

	Name, Namespace string
	// Pools holds the one pool that the sample runs on, where the pools are described.
	Pools []string
}

// NewSample checks its args, and runs the sample unless they have errors. It waits long enough for a pool
// to grow from zero, so an update that succeeds has had a working GPU.
func NewSample(ctx *pulumi.Context, name string, args *SampleArgs, opts ...pulumi.ResourceOption) (*Sample, error) {
	a := component.Args(args)
	target, problems := kube.Check(a.Target, opts)
	syntax.Name(&problems, "name", name, place.LongestName)
	a.Registry.check(&problems, "sample.registry")
	asked := place.Sample{Kind: string(a.Kind), Pool: a.Pool}
	p := &pod{Pod: place.Pod{Name: "gpukube-sample"}, object: "gpukube-" + name, target: target, image: pulumi.String(catalog.CUDASample), registry: a.Registry}
	if asked.KindName() == place.TensorFlow {
		p.image, p.command = pulumi.String(catalog.TensorFlow), []string{"python3", "-c", tensorFlowProgram}
	}
	if a.Image != nil {
		p.image, asked.Image = a.Image, component.Literal(a.Image)
	}
	p.placement = asked.Place(&problems, target)
	s := &Sample{Name: p.object, Namespace: p.NamespaceName(), Pools: p.placement.Pools}
	if err := component.Register(ctx, sampleToken, name, s, problems, opts); err != nil {
		return nil, err
	}
	// One retry covers a pod that started while its node was still being set up.
	r := run{pod: p, asked: place.Job{Retries: new(1)}, rerun: a.Rerun, place: a.Pool}
	if a.Wait == nil || *a.Wait {
		r.wait = catalog.PlatformOf(target.Platform).ColdNode
	}
	if err := r.start(ctx, name, pulumi.Parent(s)); err != nil {
		return nil, err
	}
	component.Finish(ctx, s, pulumi.Map{"name": pulumi.String(s.Name), "namespace": pulumi.String(s.Namespace)})
	return s, nil
}
