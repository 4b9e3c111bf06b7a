package explain

type claimInputs struct {
	Metadata metadata `json:"metadata"`
	Spec     struct {
		// StorageClassName is empty, as opposed to left out, for a bucket.
		StorageClassName *string `json:"storageClassName"`
	} `json:"spec"`
}

func claim(_ *preview, r *resource) []Change {
	before, after := inputs[claimInputs](r)
	s := after.Metadata.workload(kindVolume, r)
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

type persistentVolumeInputs struct {
	Spec struct {
		ReclaimPolicy string `json:"persistentVolumeReclaimPolicy"`
	} `json:"spec"`
}

func persistentVolume(_ *preview, r *resource) []Change {
	if before, _ := inputs[persistentVolumeInputs](r); r.goes() && before.Spec.ReclaimPolicy == "Delete" {
		return r.subject().says(Data, "%s, and its reclaim policy deletes the storage behind it.", r.happens())
	}
	return r.subject().plainly(r)
}

func namespace(_ *preview, r *resource) []Change {
	if r.goes() {
		return r.subject().says(Data, "%s with all that is in it, also the pods, Secrets and volume claims that Pulumi does not manage.", r.happens())
	}
	return r.subject().plainly(r)
}
