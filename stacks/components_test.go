package stacks

import (
	"fmt"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gpukube/gpukube/components/eks"
	"github.com/gpukube/gpukube/components/gke"
	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/components/gpuoperator"
	"github.com/gpukube/gpukube/components/ovh"
	"github.com/gpukube/gpukube/components/queue"
	"github.com/gpukube/gpukube/components/rancher"
	"github.com/gpukube/gpukube/components/workload"
	"github.com/gpukube/gpukube/internal/mocktest"
)

// These tests call the constructors as an importer does. They lie here because this package links them all.

func failure[T any](_ T, err error) error { return err }

func TestConstructorsReportEveryFaultAndRegisterNothing(t *testing.T) {
	const noProvider = "no Kubernetes provider is given or inherited"
	wrong := map[string]gpu.Pool{"main": {GPUType: "L5", MinNodes: 2, MaxNodes: 1}}
	for name, c := range map[string]struct {
		program pulumi.RunFunc
		says    []string
	}{
		"gke": {func(ctx *pulumi.Context) error {
			return failure(gke.NewCluster(ctx, "ml", &gke.ClusterArgs{GPUPools: wrong}))
		}, []string{"location: is missing", `gpuPools.main.gpuType: "L5"`, "gpuPools.main.minNodes: 2 is above"}},
		"eks": {func(ctx *pulumi.Context) error {
			return failure(eks.NewCluster(ctx, "My Cluster", &eks.ClusterArgs{GPUPools: wrong, Buckets: map[string]eks.BucketAccess{"a": {ServiceAccounts: []string{"web"}}}}))
		}, []string{"region: is missing", `name: "My Cluster"`, "buckets.a.bucket", "write namespace/name"}},
		"ovh":       {func(ctx *pulumi.Context) error { return failure(ovh.NewCluster(ctx, "ml", nil)) }, []string{"ovh.projectId", "no pool is given"}},
		"rancher":   {func(ctx *pulumi.Context) error { return failure(rancher.NewCluster(ctx, "ml", nil)) }, []string{"rancher.ami: is missing"}},
		"operator":  {func(ctx *pulumi.Context) error { return failure(gpuoperator.NewOperator(ctx, "ml", nil)) }, []string{noProvider}},
		"queues":    {func(ctx *pulumi.Context) error { return failure(queue.NewQueues(ctx, "ml", nil)) }, []string{noProvider, "nothing would be queued"}},
		"sample":    {func(ctx *pulumi.Context) error { return failure(workload.NewSample(ctx, "check", nil)) }, []string{noProvider}},
		"namespace": {func(ctx *pulumi.Context) error { return failure(workload.NewNamespace(ctx, "A", nil)) }, []string{noProvider, "is not a namespace's name"}},
		"volume":    {func(ctx *pulumi.Context) error { return failure(workload.NewVolume(ctx, "data", nil)) }, []string{noProvider, "neither a disk nor a bucket"}},
		"service":   {func(ctx *pulumi.Context) error { return failure(workload.NewService(ctx, "web", nil)) }, []string{noProvider, "services.web.image: is missing"}},
		"job": {func(ctx *pulumi.Context) error {
			return failure(workload.NewJob(ctx, "train", &workload.JobArgs{Target: gpu.Target{Platform: "aks"}, Mounts: map[string]*workload.Volume{"/data": nil}}))
		}, []string{noProvider, `target.platform: "aks"`, "jobs.train.mounts./data: has no volume"}},
	} {
		result := mocktest.Try(t, c.program)
		for _, message := range c.says {
			assert.ErrorContains(t, result.Err, message, name)
		}
		assert.Empty(t, result.Resources, name)
	}
}

func TestAComponentSaysWhatItsClusterWasNotTold(t *testing.T) {
	disk := func(ctx *pulumi.Context, c cluster) error {
		return failure(workload.NewVolume(ctx, "data", &workload.VolumeArgs{Target: c.target, SizeGB: 10}, pulumi.Providers(c.provider)))
	}
	bucket := func(ctx *pulumi.Context, c cluster) error {
		return failure(workload.NewVolume(ctx, "data", &workload.VolumeArgs{Target: c.target, Bucket: pulumi.String("models")}, pulumi.Providers(c.provider)))
	}
	queues := func(ctx *pulumi.Context, c cluster) error {
		return failure(queue.NewQueues(ctx, "ml", &queue.QueuesArgs{Target: c.target, Namespaces: []string{"default"}}, pulumi.Providers(c.provider)))
	}
	misspelt := func(ctx *pulumi.Context, c cluster) error {
		return failure(workload.NewSample(ctx, "check", &workload.SampleArgs{Target: c.target}, pulumi.Providers(c.provider),
			pulumi.DependsOn([]pulumi.Resource{c.pools["mian"]})))
	}
	for name, c := range map[string]struct {
		add      func(*pulumi.Context, cluster) error
		gke, eks string
	}{
		"a disk":          {disk, "", "set Disks in its ClusterArgs"},
		"a bucket":        {bucket, "in the Buckets of its ClusterArgs", "in the Buckets of its ClusterArgs"},
		"queues":          {queues, "set Queues in its ClusterArgs", ""},
		"a misspelt pool": {misspelt, "dependsOn: holds nil", "dependsOn: holds nil"},
	} {
		mocktest.Run(t, func(ctx *pulumi.Context) error {
			google, err := gke.NewCluster(ctx, "ml", &gke.ClusterArgs{Location: "us-central1-a", GPUPools: untidyPools()})
			require.NoError(t, err)
			expect(t, c.add(ctx, cluster{target: google.Target, provider: google.Provider, pools: google.Pools}), c.gke, name+" on GKE")
			return nil
		})
		mocktest.Run(t, func(ctx *pulumi.Context) error {
			amazon, err := eks.NewCluster(ctx, "ml", &eks.ClusterArgs{Region: "us-east-1", GPUPools: untidyPools()})
			require.NoError(t, err)
			expect(t, c.add(ctx, cluster{target: amazon.Target, provider: amazon.Provider, pools: amazon.Pools}), c.eks, name+" on EKS")
			return nil
		})
	}
}

// expect wants an error that says so much, or none where that is empty.
func expect(t *testing.T, err error, says, name string) {
	t.Helper()
	if says == "" {
		assert.NoError(t, err, name)
		return
	}
	assert.ErrorContains(t, err, says, name)
}

func untidyPools() map[string]gpu.Pool {
	return map[string]gpu.Pool{"main": {
		GPUType: "nvidia-l4", MaxNodes: 2, Capacity: "SPOT_FIRST", Labels: map[string]string{"team": "a"},
		Taints: []gpu.Taint{{Key: "z", Value: "1", Effect: "NO_EXECUTE"}, {Key: "a", Value: "1"}},
	}}
}

func TestTwoClustersOfEachCloudShareNoURNAndLeaveTheirArgsAlone(t *testing.T) {
	pools := untidyPools()
	result := mocktest.Run(t, func(ctx *pulumi.Context) error {
		for _, name := range []string{"one", "two"} {
			google, err := gke.NewCluster(ctx, name, &gke.ClusterArgs{Location: "us-central1", GPUPools: pools})
			require.NoError(t, err)
			amazon, err := eks.NewCluster(ctx, name, &eks.ClusterArgs{Region: "us-east-1", GPUPools: pools})
			require.NoError(t, err)
			for i, c := range []cluster{{target: google.Target, provider: google.Provider}, {target: amazon.Target, provider: amazon.Provider}} {
				each, in := fmt.Sprint(name, i), pulumi.Providers(c.provider)
				require.NoError(t, failure(gpuoperator.NewOperator(ctx, each, &gpuoperator.OperatorArgs{Target: c.target}, in)))
				require.NoError(t, failure(workload.NewSample(ctx, each, &workload.SampleArgs{Target: c.target}, in)))
			}
		}
		return nil
	})
	assert.Equal(t, untidyPools(), pools)
	seen := map[string]bool{}
	for _, r := range result.Resources {
		assert.False(t, seen[r.URN], r.URN)
		seen[r.URN] = true
	}
	assert.NotEqual(t, result.One("container/cluster:Cluster", "one").Get("name"), result.One("container/cluster:Cluster", "two").Get("name"))
}

// A constructor that waited for its dependencies would keep the rest of the program from starting.
func TestAConstructorReturnsBeforeWhatItDependsOnExists(t *testing.T) {
	result := mocktest.Run(t, func(ctx *pulumi.Context) error {
		c, err := gke.NewCluster(ctx, "ml", &gke.ClusterArgs{Location: "us-central1-a", GPUPools: untidyPools()})
		require.NoError(t, err)
		later, resolve, _ := ctx.NewOutput()
		slow := later.ApplyT(func(any) []pulumi.Resource { return nil }).(pulumi.ResourceArrayOutput)
		_, err = workload.NewSample(ctx, "check", &workload.SampleArgs{Target: c.Target}, pulumi.Providers(c.Provider), pulumi.DependsOnInputs(slow))
		resolve(true)
		return err
	})
	assert.Len(t, result.All("v1:Job"), 1)
}
