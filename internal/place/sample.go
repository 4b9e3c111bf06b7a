package place

import (
	"cmp"
	"slices"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/problem"
)

// The kinds of sample.
const (
	CUDA       = "cuda"
	TensorFlow = "tensorflow"
)

// Sample is the job that proves a GPU.
type Sample struct {
	Kind, Pool string
	// Image is nil where it is the kind's own, or another resource will produce it.
	Image *string
}

// KindName is Kind with its spelling settled.
func (s Sample) KindName() string {
	kind, _ := problem.Match(cmp.Or(s.Kind, CUDA), []string{CUDA, TensorFlow})
	return kind
}

// Place checks the sample and finds its pool.
func (s Sample) Place(l *problem.List, target gpu.Target) Placement {
	if kind := s.KindName(); kind != CUDA && kind != TensorFlow {
		l.Errorf("sample.kind", "%q is not a kind of sample; %s", s.Kind, problem.Suggest(s.Kind, []string{CUDA, TensorFlow, "none"}))
	}
	pod := Pod{Path: "sample", Name: "sample", Image: s.Image, Pool: s.Pool}
	if pools := candidates(target); pod.Pool == "" && len(pools) > 0 {
		pod.Pool = slices.MinFunc(pools, bySize).name
	}
	// A slice is as good as a card for the proof, so the warnings about slices are dropped.
	var found problem.List
	placement := place(&found, target, pod, shape{})
	*l = append(*l, slices.DeleteFunc(found, func(p problem.Problem) bool { return p.Path == pod.Path })...)

	if card, _ := catalog.FindGPU(target.Pools[pod.Pool].GPUType); card.Generation == catalog.Blackwell && s.KindName() == TensorFlow && s.Image == nil {
		l.Warnf("sample.kind", "%s is older than the %s, and is not known to run on it; use cuda, or set sample.image", catalog.TensorFlow, card.Type)
	}
	return placement
}

// bySize puts the smallest GPU first, and last a Capacity Block, which may not have begun. Prices have no
// say, since a new catalog must not move the sample.
func bySize(a, b candidate) int {
	memory := func(c candidate) int {
		card, known := catalog.FindGPU(c.GPUType)
		if !known || c.Capacity == gpu.Block {
			return unlimited
		}
		return card.MemoryGB
	}
	return cmp.Or(cmp.Compare(memory(a), memory(b)), cmp.Compare(a.GPUsPerNode, b.GPUsPerNode))
}
