package explain

import (
	"github.com/gpukube/gpukube/internal/recipe"
	"github.com/gpukube/gpukube/internal/team"
)

type claimInputs struct {
	Metadata metadata `json:"metadata"`
	Spec     struct {
		// StorageClassName is empty, as opposed to left out, for a bucket.
		StorageClassName *string `json:"storageClassName"`
	} `json:"spec"`
}

func claim(_ *preview, r *resource) []Change {
	before, after := inputs[claimInputs](r)
	// A bucket's claim has a generated name, and the resource has the volume's.
	s := metadata{Namespace: after.Metadata.Namespace}.workload(kindVolume, r)
	bucket := before.Spec.StorageClassName != nil && *before.Spec.StorageClassName == ""
	switch {
	case !r.goes():
		return s.plainly(r)
	case bucket:
		return s.says(None, "%s; the bucket and its objects are not touched.", r.happens())
	case r.action == Replace:
		return s.says(Data, "%s and starts empty. A disk that gpukube made is kept with the old data, and billed until you delete it.", r.happens())
	default:
		return s.says(Data, "is deleted. A disk that gpukube made is kept with its data, and billed until you delete it; a new volume of this name starts empty.")
	}
}

type objectInputs struct {
	Metadata metadata `json:"metadata"`
}

func namespace(_ *preview, r *resource) []Change {
	// An add-on's namespace holds no data, and the change of its release tells the effect.
	if before, _ := inputs[objectInputs](r); r.goes() && before.Metadata.Name != recipe.Namespace && before.Metadata.Name != team.Namespace {
		return r.subject().says(Data, "%s with all that is in it, also the pods, Secrets and volume claims that Pulumi does not manage.", r.happens())
	}
	return r.subject().plainly(r)
}
