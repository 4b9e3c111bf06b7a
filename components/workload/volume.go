package workload

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/core/v1"
	storagev1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/storage/v1"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/component"
	"github.com/gpukube/gpukube/internal/kube"
	"github.com/gpukube/gpukube/internal/place"
)

const volumeToken = "gpukube:workload:Volume"

// VolumeArgs asks for a disk or a bucket. Target and one of SizeGB and Bucket are required. The cluster
// must be told too: of a disk on EKS, and of a bucket and its service accounts on both clouds.
type VolumeArgs struct {
	Target gpu.Target
	// Namespace must exist; see NewNamespace. Left out, it is default.
	Namespace string

	// SizeGB makes a disk, which one pod can mount.
	SizeGB int
	// Zone is the disk's zone. Left out, it is where its pod first runs.
	Zone string
	// DiskType is the cloud's name for a kind of disk. Left out, it is gp3 on EKS and pd-balanced on GKE,
	// whose G4, A3 Ultra and A4 machines need hyperdisk-balanced.
	DiskType string
	// CloudLabels go on the disk when it is made.
	CloudLabels map[string]string

	// Bucket names a bucket that exists, which any number of pods can mount.
	Bucket   pulumi.StringInput
	ReadOnly bool
}

// Volume is a claim for workloads to mount. Its data outlives it: a disk stays in the cloud, and bills.
type Volume struct {
	pulumi.ResourceState

	Namespace string
	// Claim is the name of the PersistentVolumeClaim.
	Claim pulumi.StringOutput

	described place.Volume
}

// NewVolume checks its args, and makes the volume unless they have errors.
func NewVolume(ctx *pulumi.Context, name string, args *VolumeArgs, opts ...pulumi.ResourceOption) (*Volume, error) {
	a := component.Args(args)
	target, problems := kube.Check(a.Target, opts)
	described := place.Volume{
		Name: name, Namespace: a.Namespace, SizeGB: a.SizeGB, Zone: strings.ToLower(a.Zone),
		IsBucket: a.Bucket != nil, Bucket: component.Literal(a.Bucket), ReadOnly: a.ReadOnly,
	}
	described.Check(&problems, target)
	checkCloudLabels(&problems, target, a.CloudLabels)
	v := &Volume{Namespace: described.NamespaceName(), described: described}
	if err := component.Register(ctx, volumeToken, name, v, problems, opts); err != nil {
		return nil, err
	}
	a.Target = target
	build := v.disk
	if described.IsBucket {
		build = v.bucket
	}
	claim, err := build(ctx, name, a)
	if err != nil {
		return nil, err
	}
	v.Claim = claim.Metadata.Name().Elem()
	component.Finish(ctx, v, pulumi.Map{"claim": v.Claim})
	return v, nil
}

func (v *Volume) disk(ctx *pulumi.Context, name string, a VolumeArgs) (*corev1.PersistentVolumeClaim, error) {
	provisioner, parameters := "pd.csi.storage.gke.io", map[string]string{"type": cmp.Or(a.DiskType, catalog.PlatformOf(a.Target.Platform).DiskType)}
	if a.Target.Platform == gpu.EKS {
		provisioner, parameters["encrypted"] = "ebs.csi.aws.com", "true"
		for i, pair := range pairs(a.CloudLabels) {
			parameters[fmt.Sprintf("tagSpecification_%d", i+1)] = pair
		}
	} else if len(a.CloudLabels) > 0 {
		parameters["labels"] = strings.Join(pairs(a.CloudLabels), ",")
	}
	// The claim names its class as plain text, so that a class which is replaced does not take the claim along.
	className := "gpukube." + v.Namespace + "." + name
	class, err := storagev1.NewStorageClass(ctx, name, &storagev1.StorageClassArgs{
		Metadata:             kube.Meta{Name: className}.Args(),
		Provisioner:          pulumi.String(provisioner),
		Parameters:           pulumi.ToStringMap(parameters),
		ReclaimPolicy:        pulumi.String("Retain"),
		AllowVolumeExpansion: pulumi.Bool(true),
		// The disk is made in the zone of its pod's node, and the pod is what is held to a named zone.
		VolumeBindingMode: pulumi.String("WaitForFirstConsumer"),
		// Parameters count only when the disk is made, and a change of them would fail the preview.
	}, pulumi.Parent(v), pulumi.IgnoreChanges([]string{"parameters"}))
	if err != nil {
		return nil, err
	}
	return corev1.NewPersistentVolumeClaim(ctx, name, &corev1.PersistentVolumeClaimArgs{
		Metadata: kube.Meta{Name: name, Namespace: v.Namespace, Annotations: map[string]string{kube.SkipAwait: "true"}}.Args(),
		Spec: &corev1.PersistentVolumeClaimSpecArgs{
			StorageClassName: pulumi.String(className),
			AccessModes:      pulumi.ToStringArray([]string{"ReadWriteOnce"}),
			Resources:        &corev1.VolumeResourceRequirementsArgs{Requests: pulumi.StringMap{"storage": mebibytes(a.SizeGB << 10)}},
		},
	}, pulumi.Parent(v), component.After(class))
}

// bucket's objects are auto-named. Pods hold a claim until they have moved on, so on a change of bucket
// the new claim must exist beside the old.
func (v *Volume) bucket(ctx *pulumi.Context, name string, a VolumeArgs) (*corev1.PersistentVolumeClaim, error) {
	// The modes let a program that does not run as root use the files too.
	source := &corev1.CSIPersistentVolumeSourceArgs{Driver: pulumi.String("gcsfuse.csi.storage.gke.io"), VolumeHandle: a.Bucket}
	options := []string{"implicit-dirs", "file-mode=666", "dir-mode=777"}
	if a.Target.Owned {
		// The kubelet takes two volumes with one handle for one. GKE reads such a suffix from 1.33 on.
		source.VolumeHandle = pulumi.Sprintf("%s:%s-%s", a.Bucket, v.Namespace, name)
	}
	if a.Target.Platform == gpu.EKS {
		source = &corev1.CSIPersistentVolumeSourceArgs{
			Driver:           pulumi.String("s3.csi.aws.com"),
			VolumeHandle:     pulumi.Sprintf("%s.%s.%s", v.Namespace, name, a.Bucket),
			VolumeAttributes: pulumi.StringMap{"bucketName": a.Bucket, "authenticationSource": pulumi.String("pod")},
		}
		if options = []string{"allow-other", "file-mode=0666", "dir-mode=0777"}; !a.ReadOnly {
			options = append(options, "allow-delete", "allow-overwrite")
		}
	}
	if a.ReadOnly {
		source.ReadOnly = pulumi.Bool(true)
	}
	// Kubernetes wants a size, which both drivers ignore.
	size, modes := pulumi.StringMap{"storage": pulumi.String("1Ti")}, pulumi.ToStringArray([]string{"ReadWriteMany"})
	volume, err := corev1.NewPersistentVolume(ctx, name, &corev1.PersistentVolumeArgs{
		Spec: &corev1.PersistentVolumeSpecArgs{
			Csi: source, MountOptions: pulumi.ToStringArray(options), Capacity: size, AccessModes: modes, PersistentVolumeReclaimPolicy: pulumi.String("Retain"),
		},
		// A volume that was bound once takes no other claim, so it moves with the claim's namespace.
		Metadata: kube.Meta{Annotations: map[string]string{"gpukube/namespace": v.Namespace}}.Args(),
	}, pulumi.Parent(v), pulumi.ReplaceOnChanges([]string{`metadata.annotations["gpukube/namespace"]`}))
	if err != nil {
		return nil, err
	}
	return corev1.NewPersistentVolumeClaim(ctx, name, &corev1.PersistentVolumeClaimArgs{
		Metadata: kube.Meta{Namespace: v.Namespace}.Args(),
		Spec: &corev1.PersistentVolumeClaimSpecArgs{
			StorageClassName: pulumi.String(""), VolumeName: volume.Metadata.Name(), AccessModes: modes,
			Resources: &corev1.VolumeResourceRequirementsArgs{Requests: size},
		},
	}, pulumi.Parent(v))
}
