package workload

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/core/v1"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/place"
	"github.com/gpukube/gpukube/internal/pool"
	"github.com/gpukube/gpukube/internal/recipe"
)

// gkeLibraries is where GKE's own device plugin mounts the driver, without telling the loader.
const gkeLibraries = "/usr/local/nvidia/lib64:/usr/local/nvidia/lib:/usr/local/cuda/lib64"

// escape keeps Kubernetes from reading $(NAME) as a variable, or $$ as one $.
func escape(text string) string {
	if !strings.Contains(text, "$(") && !strings.Contains(text, "$$") {
		return text
	}
	return strings.ReplaceAll(text, "$", "$$")
}

func asTyped(words []string) []string {
	var escaped []string
	for _, word := range words {
		escaped = append(escaped, escape(word))
	}
	return escaped
}

func (p *pod) variables(secret pulumi.StringInput) corev1.EnvVarArray {
	all := maps.Collect(maps.All(p.defaults))
	if p.placement.Size.GPUs > 0 && recipe.GKEOwnsPlugin(p.target) {
		all["LD_LIBRARY_PATH"] = corev1.EnvVarArgs{Value: pulumi.String(gkeLibraries)}
	}
	for name, value := range p.env {
		all[name] = corev1.EnvVarArgs{Value: pulumi.Sprintf("%s", value).ApplyT(escape).(pulumi.StringOutput)}
	}
	for name := range p.secretEnv {
		all[name] = corev1.EnvVarArgs{ValueFrom: &corev1.EnvVarSourceArgs{SecretKeyRef: &corev1.SecretKeySelectorArgs{Name: secret, Key: pulumi.String(name)}}}
	}
	var list corev1.EnvVarArray
	for name, variable := range ordered.All(all) {
		variable.Name = pulumi.String(name)
		list = append(list, variable)
	}
	return list
}

// mebibytes and milli write amounts as the API server does, so that a refresh shows no change.
func mebibytes(amount int) pulumi.String {
	unit := 0
	for ; amount%1024 == 0 && amount > 0 && unit < 2; unit++ {
		amount /= 1024
	}
	return pulumi.String(strconv.Itoa(amount) + []string{"Mi", "Gi", "Ti"}[unit])
}

func milli(amount int) pulumi.String {
	if amount%1000 == 0 {
		return pulumi.String(strconv.Itoa(amount / 1000))
	}
	return pulumi.String(fmt.Sprintf("%dm", amount))
}

// resources sets no CPU limit, which would only throttle the loaders that feed the GPU.
func resources(size place.Size) *corev1.ResourceRequirementsArgs {
	limits := pulumi.StringMap{}
	if size.GPUs > 0 {
		limits[gpu.Resource] = pulumi.String(strconv.Itoa(size.GPUs))
	}
	if size.MemoryNamed {
		limits["memory"] = mebibytes(size.MemoryMiB)
	}
	if size.EFAs > 0 {
		limits[pool.EFAResource] = pulumi.String(strconv.Itoa(size.EFAs))
	}
	if size.HugePagesMiB > 0 {
		limits[pool.HugePagesResource] = mebibytes(size.HugePagesMiB)
	}
	args := &corev1.ResourceRequirementsArgs{Requests: pulumi.StringMap{"cpu": milli(size.MilliCPU), "memory": mebibytes(size.MemoryMiB)}}
	if len(limits) > 0 {
		args.Limits = limits
	}
	return args
}

func (p *pod) mounts() (corev1.VolumeArray, corev1.VolumeMountArray) {
	// The runtime's 64 MiB of shared memory break NCCL and data loaders. Only what is used counts as memory.
	const sharedMiBPerGPU = 8 << 10
	size := p.placement.Size
	shared := sharedMiBPerGPU * max(size.GPUs, 1)
	if size.MemoryNamed {
		shared = size.MemoryMiB
	}
	volumes := corev1.VolumeArray{corev1.VolumeArgs{
		Name: pulumi.String("shm"), EmptyDir: &corev1.EmptyDirVolumeSourceArgs{Medium: pulumi.String("Memory"), SizeLimit: mebibytes(shared)},
	}}
	mounts := corev1.VolumeMountArray{corev1.VolumeMountArgs{Name: pulumi.String("shm"), MountPath: pulumi.String(place.SharedMemory)}}
	var listed []*Volume
	for at, volume := range ordered.All(p.volumes) {
		name := pulumi.String("volume-" + volume.described.Name)
		mount := corev1.VolumeMountArgs{Name: name, MountPath: pulumi.String(at)}
		if volume.described.ReadOnly {
			mount.ReadOnly = pulumi.Bool(true)
		}
		if mounts = append(mounts, mount); !slices.Contains(listed, volume) {
			listed = append(listed, volume)
			volumes = append(volumes, corev1.VolumeArgs{Name: name, PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSourceArgs{ClaimName: volume.Claim}})
		}
	}
	return volumes, mounts
}
