//go:build sandbox

package tests

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/gpukube/gpukube/tests/harness"
)

// volumeAt is the bound claim that a pod mounts at a path, and its volume.
func volumeAt(t *testing.T, pod corev1.Pod, path string) (corev1.PersistentVolumeClaim, corev1.PersistentVolume) {
	t.Helper()
	mounts := pod.Spec.Containers[0].VolumeMounts
	i := slices.IndexFunc(mounts, func(m corev1.VolumeMount) bool { return m.MountPath == path })
	require.GreaterOrEqual(t, i, 0, "%s mounts nothing at %s", pod.Name, path)
	source := pod.Spec.Volumes[slices.IndexFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == mounts[i].Name })]
	claim := harness.Get[corev1.PersistentVolumeClaim](t, "persistentvolumeclaim", pod.Namespace, source.PersistentVolumeClaim.ClaimName)
	return claim, harness.Get[corev1.PersistentVolume](t, "persistentvolume", "", claim.Spec.VolumeName)
}

func TestServicesAndJobsMountDisksAndBucketsBehindALoadBalancer(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		cloud, account, zones, diskDriver, bucketDriver, internal string
		access                                                    func(*testing.T, liveStack)
	}{
		{"gke", "gcp:project: demo-project\n  gcp:region: us-central1", "us-central1-b",
			"pd.csi.storage.gke.io", "gcsfuse.csi.storage.gke.io", "networking.gke.io/load-balancer-type", gkePodsReachOnlyTheirBuckets},
		{"eks", "aws:region: us-east-1", "use1-az4",
			"ebs.csi.aws.com", "s3.csi.aws.com", "service.beta.kubernetes.io/aws-load-balancer-internal", eksPodsReachOnlyTheirBuckets},
	} {
		t.Run(tc.cloud, func(t *testing.T) {
			t.Parallel()
			if !harness.Enter(t) {
				return
			}
			stack := harness.NewStack(t, `
config:
  `+tc.account+`
  gpukube:cloud: `+tc.cloud+`
  gpukube:sample: none
  gpukube:labels: {owner: ml}
  gpukube:gpuPools:
    main: {gpuType: L4, gpusPerNode: 4, maxNodes: 1, zones: [`+tc.zones+`], taints: ["team=a:NoSchedule"]}
  gpukube:volumes:
    cache: {sizeGb: 200, zone: `+tc.zones+`}
    scratch: {sizeGb: 1024}
    models: {bucket: demo-models, readOnly: true}
    results: {bucket: demo-results}
  gpukube:services:
    chat: {image: "registry.example/chat:1", namespace: ml, port: 8000, expose: internal, mounts: {/cache: cache, /models: models}}
  gpukube:jobs:
    tune: {image: "busybox:1", wait: true, mounts: {/scratch: scratch, /results: results}}
`)
			preview := stack.Preview()
			s := bringUp(stack)
			assert.Equal(t, preview.Steps.URNs(), s.up.Steps.URNs())
			saidOnce(t, s.up, "info", "volumes.cache: the 200 GB disk outlives")
			chat, tune := workloadPod(t, "ml", "chat"), workloadPod(t, "default", "tune")
			assert.Equal(t, "main", workloadPool(t, "ml", "chat"))
			assert.Equal(t, "main", workloadPool(t, "default", "tune"))
			assert.Equal(t, []string{"chat", "tune"}, []string{chat.Spec.ServiceAccountName, tune.Spec.ServiceAccountName})
			claim, cache := volumeAt(t, chat, "/cache")
			_, scratch := volumeAt(t, tune, "/scratch")
			_, models := volumeAt(t, chat, "/models")
			_, results := volumeAt(t, tune, "/results")
			assert.Equal(t, []string{tc.diskDriver, tc.diskDriver, tc.bucketDriver, tc.bucketDriver},
				[]string{cache.Spec.CSI.Driver, scratch.Spec.CSI.Driver, models.Spec.CSI.Driver, results.Spec.CSI.Driver})
			assert.Equal(t, corev1.PersistentVolumeReclaimRetain, cache.Spec.PersistentVolumeReclaimPolicy)
			assert.True(t, models.Spec.CSI.ReadOnly)
			assert.False(t, results.Spec.CSI.ReadOnly)
			parameters := harness.Get[storagev1.StorageClass](t, "storageclass", "", *claim.Spec.StorageClassName).Parameters
			assert.Equal(t, "owner=ml", parameters["labels"]+parameters["tagSpecification_1"])
			tc.access(t, s)

			internal := harness.Get[corev1.Service](t, "service", "ml", "chat")
			assert.Contains(t, internal.Annotations, tc.internal)
			ingress := internal.Status.LoadBalancer.Ingress[0]
			assert.Equal(t, ingress.Hostname+ingress.IP+":8000", s.outputs.Text("services.chat.address"))
			stack.Refresh()
			stack.ExpectNoChanges()

			for path, value := range map[string]string{
				"volumes.cache.sizeGb": "300", "volumes.models.bucket": "demo-models-2", "labels.owner": "research",
				"services.chat.expose": "public", "services.chat.allowedCidrs[0]": "203.0.113.0/24",
			} {
				stack.Set(path, value)
			}
			stack.Up()
			chat = workloadPod(t, "ml", "chat")
			grown, _ := volumeAt(t, chat, "/cache")
			assert.Equal(t, claim.UID, grown.UID, "the disk is the same")
			assert.Equal(t, "300Gi", grown.Spec.Resources.Requests.Storage().String())
			_, models = volumeAt(t, chat, "/models")
			assert.Contains(t, models.Spec.CSI.VolumeHandle, "demo-models-2")
			assert.Equal(t, tune.UID, workloadPod(t, "default", "tune").UID)
			public := harness.Get[corev1.Service](t, "service", "ml", "chat")
			assert.NotEqual(t, internal.UID, public.UID, "the load balancer is made anew")
			assert.NotContains(t, public.Annotations, tc.internal)
			assert.Equal(t, []string{"203.0.113.0/24"}, public.Spec.LoadBalancerSourceRanges)

			assert.Contains(t, s.outputs.Text("volumes.cache.afterDestroy"), "bills until you delete it")
			stack.Destroy()
			assert.Empty(t, harness.CloudResources(t))
		})
	}
}

func gkePodsReachOnlyTheirBuckets(t *testing.T, s liveStack) {
	assert.Equal(t, true, s.state.One("gcp:container/cluster:Cluster", "").Inputs.Get("addonsConfig.gcsFuseCsiDriverConfig.enabled"))
	assert.Equal(t, "true", workloadPod(t, "ml", "chat").Annotations["gke-gcsfuse/volumes"])
	assert.Len(t, s.state.All("BucketIAMMember", ""), 2)
	for volume, want := range map[string]struct{ role, account string }{
		"models": {"roles/storage.objectViewer", "/ns/ml/sa/chat$"}, "results": {"roles/storage.objectUser", "/ns/default/sa/tune$"},
	} {
		grant := s.state.One("BucketIAMMember", volume).Inputs
		assert.Equal(t, "demo-"+volume, grant.Text("bucket"))
		assert.Equal(t, want.role, grant.Text("role"))
		assert.Regexp(t, want.account, grant.Text("member"))
	}
}

func eksPodsReachOnlyTheirBuckets(t *testing.T, s liveStack) {
	drivers := s.state.All("Addon", "csi-driver")
	require.Len(t, drivers, 2)
	for _, driver := range drivers {
		assert.JSONEq(t, `{"node": {"tolerateAllTaints": true}}`, driver.Inputs.Text("configurationValues"))
	}
	reader, writer := s.state.One("RolePolicy", "buckets-chat").Inputs.Text("policy"), s.state.One("RolePolicy", "buckets-tune").Inputs.Text("policy")
	assert.Contains(t, reader, "arn:aws:s3:::demo-models/*")
	assert.NotContains(t, reader, "demo-results")
	assert.NotContains(t, reader, "s3:PutObject")
	assert.Contains(t, writer, "s3:PutObject")
	assert.NotContains(t, writer, "demo-models")
	assert.Equal(t, "ml", s.state.One("PodIdentityAssociation", "buckets-chat").Inputs.Text("namespace"))
	finishedBefore(t, s.up.Steps.Of("PodIdentityAssociation", "buckets"), s.up.Steps.Of("Deployment", "chat"))
}
