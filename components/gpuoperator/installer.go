package gpuoperator

import (
	appsv1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/apps/v1"
	corev1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/core/v1"
	metav1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/meta/v1"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/internal/kube"
	"github.com/gpukube/gpukube/internal/place"
	"github.com/gpukube/gpukube/internal/pool"
	"github.com/gpukube/gpukube/internal/recipe"
)

// installScript asks for the newest driver that the node's image lists for its card. A pinned version
// would crash-loop on an image that does not list it.
const installScript = `set -e
if grep -q '^nvidia' /proc/modules; then
  echo "The driver is loaded already."
  exit 0
fi
/cos-gpu-installer install --version=latest
chmod 755 "$ROOT_MOUNT_DIR$NVIDIA_INSTALL_DIR_HOST"
`

// installerMounts lists the host's folders that Google's installer works in, and the variables by which
// it learns where each lies on the host and in its container.
var installerMounts = []struct{ name, host, mount, hostVariable, mountVariable string }{
	{"driver", recipe.GKEDriverDir, "/usr/local/nvidia", "NVIDIA_INSTALL_DIR_HOST", "NVIDIA_INSTALL_DIR_CONTAINER"},
	{"vulkan", recipe.GKEDriverDir + "/vulkan/icd.d", "/etc/vulkan/icd.d", "VULKAN_ICD_DIR_HOST", "VULKAN_ICD_DIR_CONTAINER"},
	{"tools", "/var/lib/cos-tools", "/build/cos-tools", "COS_TOOLS_DIR_HOST", "COS_TOOLS_DIR_CONTAINER"},
	{"root", "/", "/root", "", "ROOT_MOUNT_DIR"},
	{"dev", "/dev", "/dev", "", ""},
}

// driverInstaller runs the installer that is preloaded on GKE's nodes. The operator has no driver for
// their operating system, and GKE's own install is switched off along with its device plugin.
func driverInstaller(ctx *pulumi.Context, name string, opts ...pulumi.ResourceOption) error {
	var volumes corev1.VolumeArray
	var mounts corev1.VolumeMountArray
	var env corev1.EnvVarArray
	for _, m := range installerMounts {
		volumes = append(volumes, corev1.VolumeArgs{Name: pulumi.String(m.name), HostPath: &corev1.HostPathVolumeSourceArgs{Path: pulumi.String(m.host)}})
		mounts = append(mounts, corev1.VolumeMountArgs{Name: pulumi.String(m.name), MountPath: pulumi.String(m.mount)})
		for _, variable := range [][2]string{{m.hostVariable, m.host}, {m.mountVariable, m.mount}} {
			if variable[0] != "" {
				env = append(env, corev1.EnvVarArgs{Name: pulumi.String(variable[0]), Value: pulumi.String(variable[1])})
			}
		}
	}
	const object = "gpukube-nvidia-driver-installer"
	labels := map[string]string{"app.kubernetes.io/name": object}
	_, err := appsv1.NewDaemonSet(ctx, name, &appsv1.DaemonSetArgs{
		// The sample waits for the driver, on the one node that it needs.
		Metadata: kube.Meta{Name: object, Namespace: "kube-system", Labels: labels, Annotations: map[string]string{kube.SkipAwait: "true"}}.Args(),
		Spec: &appsv1.DaemonSetSpecArgs{
			Selector: &metav1.LabelSelectorArgs{MatchLabels: pulumi.ToStringMap(labels)},
			Template: &corev1.PodTemplateSpecArgs{
				Metadata: kube.Meta{Labels: labels}.Args(),
				Spec: &corev1.PodSpecArgs{
					PriorityClassName:            pulumi.String("system-node-critical"),
					HostNetwork:                  pulumi.Bool(true),
					HostPID:                      pulumi.Bool(true),
					AutomountServiceAccountToken: pulumi.Bool(false),
					Tolerations:                  corev1.TolerationArray{corev1.TolerationArgs{Operator: pulumi.String("Exists")}},
					Affinity: &corev1.AffinityArgs{NodeAffinity: kube.NodeAffinity([][]place.Requirement{{
						{Key: "cloud.google.com/gke-accelerator", Operator: "Exists"},
						{Key: pool.GKEOptOutLabel, Operator: "In", Values: []string{"true"}},
						{Key: "cloud.google.com/gke-gpu-driver-version", Operator: "DoesNotExist"},
						{Key: "cloud.google.com/gke-confidential-nodes-instance-type", Operator: "DoesNotExist"},
					}})},
					Volumes: volumes,
					InitContainers: corev1.ContainerArray{corev1.ContainerArgs{
						Name:            pulumi.String("nvidia-driver-installer"),
						Image:           pulumi.String("cos-nvidia-installer:fixed"),
						ImagePullPolicy: pulumi.String("Never"),
						Command:         pulumi.ToStringArray([]string{"bash", "-c", installScript}),
						Env:             env,
						VolumeMounts:    mounts,
						SecurityContext: &corev1.SecurityContextArgs{Privileged: pulumi.Bool(true)},
						Resources:       &corev1.ResourceRequirementsArgs{Requests: pulumi.StringMap{"cpu": pulumi.String("150m")}},
					}},
					Containers: corev1.ContainerArray{corev1.ContainerArgs{Name: pulumi.String("pause"), Image: pulumi.String("gke.gcr.io/pause:3.8")}},
				},
			},
		},
	}, opts...)
	return err
}
