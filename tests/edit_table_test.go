//go:build sandbox

package tests

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gpukube/gpukube/internal/explain"
	"github.com/gpukube/gpukube/tests/harness"
)

const editedStack = `
  gpukube:kubernetesVersion: "1.35"
  gpukube:gpuPools:
    main: {gpuType: T4, maxNodes: 4}
  gpukube:sample: {pool: main}
  gpukube:volumes:
    models: {bucket: models}
    scratch: {sizeGb: 10}
  gpukube:services:
    llm: {image: "registry.example/llm:1", pool: main, port: 8000, mounts: {/models: models}}
  gpukube:jobs:
    train: {image: "trainer:1", pool: main}
`

const (
	editsGKEPool  = "update NodePool gpu-main-od"
	editsEKSPool  = "update NodeGroup gpu-main-od"
	editsQuota    = "update ResourceQuota gpu"
	editsOperator = "update Release gpu-operator"
	editsScaler   = "update Release gpu-autoscaler"
	editsService  = "update Deployment llm"
	editsCluster  = "update Cluster gpu"
)

// applying is the outcome of an edit that is applied without a preview.
func applying(changes ...string) *editOutcome { return &editOutcome{changes: changes} }

func editThat(impact explain.Impact, changes ...string) *editOutcome {
	return &editOutcome{impact: impact, changes: changes}
}

func (want *editOutcome) saying(words ...string) *editOutcome { want.says = words; return want }
func (want *editOutcome) warning(words string) *editOutcome   { want.warns = words; return want }
func (want *editOutcome) amongOthers() *editOutcome           { want.others = true; return want }

func (want *editOutcome) setting(pairs ...string) *editOutcome { want.set = pairs; return want }

func (want *editOutcome) inOrder(chain ...string) *editOutcome {
	want.order = append(want.order, chain)
	return want
}

func editedPoolScalesTo(nodes int) func(*testing.T, *harness.Stack) {
	return func(t *testing.T, _ *harness.Stack) { harness.Scale(t, "main", nodes) }
}

func editedPoolRuns(nodes int) func(*testing.T, *harness.Stack) {
	return func(t *testing.T, _ *harness.Stack) { assert.Len(t, harness.Nodes(t, "gpukube/pool=main"), nodes) }
}

// stackEdits is the table of docs/changes.md. Each row starts from the rows above it that are applied.
var stackEdits = []stackEdit{
	{
		name: "the minimum of an empty pool is raised", set: []string{"gpuPools.main.minNodes=2"}, applied: true,
		then: func(t *testing.T, stack *harness.Stack) {
			editedPoolRuns(2)(t, stack)
			assertResizedGroupKeepsItsOptions(t, stack)
		},
		gke: applying(editsGKEPool),
		eks: editThat(explain.None, editsEKSPool).saying("pool main gets new bounds for its on-demand nodes, 2 to 4"),
	},
	{
		name: "the autoscaler adds nodes", first: editedPoolScalesTo(3), refresh: true,
		gke: editThat(explain.None), eks: editThat(explain.None),
	},
	{
		name: "the maximum is raised on a stale state", set: []string{"gpuPools.main.maxNodes=6"}, applied: true, then: editedPoolRuns(3),
		gke: applying(editsGKEPool, editsQuota), eks: applying(editsEKSPool),
	},
	{
		name: "the minimum is lowered with a refresh", first: editedPoolScalesTo(4), set: []string{"gpuPools.main.minNodes=0"},
		refresh: true, applied: true, then: editedPoolRuns(4),
		gke: applying(editsGKEPool), eks: applying(editsEKSPool),
	},
	{
		name: "the maximum is lowered to the present size", first: editedPoolScalesTo(3), set: []string{"gpuPools.main.maxNodes=3"},
		eks: editThat(explain.None, editsEKSPool).saying("pool main gets new bounds"),
	},
	{
		name: "the size cannot be looked up", set: []string{"gpuPools.main.maxNodes=8"},
		first: func(t *testing.T, stack *harness.Stack) {
			harness.Fault(t, "deny", "getNodeGroup")
			t.Cleanup(func() { harness.ClearFaults(t) })
			stack.Set("gpuPools.main.minNodes", "5")
			_, err := stack.TryPreview()
			assert.ErrorContains(t, err, "is outside the new bounds, and its present size cannot be read; allow eks:ListNodegroups")
			stack.Set("gpuPools.main.minNodes", "0")
		},
		eks: editThat(explain.Disruption, editsEKSPool).warning("the size of gpu-main-od is not checked").saying("pool main is also set to 4 on-demand nodes"),
	},
	{
		name: "the maximum is lowered below the present size", first: editedPoolScalesTo(3), set: []string{"gpuPools.main.maxNodes=2"},
		applied: true, then: editedPoolRuns(2),
		gke: editThat(explain.Disruption, editsGKEPool, editsQuota).saying("lowered from 6 to 2; any above that may be removed"),
		eks: editThat(explain.Disruption, editsEKSPool).warning("gpuPools.main.maxNodes: gpu-main-od runs 3 nodes now, so 2 stops 1 of them").
			saying("pool main shrinks from 3 to 2 on-demand nodes"),
	},
	{
		name: "new bounds reached the cloud and not the state", first: loseAnEditOfBounds, refresh: true, applied: true, then: editedPoolRuns(3),
		eks: applying(editsEKSPool),
	},
	{
		name: "a pool is added", set: []string{"gpuPools.extra.gpuType=L4", "gpuPools.extra.maxNodes=1"}, applied: true,
		gke: applying("create NodePool gpu-extra-od", editsQuota),
		eks: applying("create LaunchTemplate gpu-extra-od", "create NodeGroup gpu-extra-od"),
	},
	{
		name: "a pool is renamed", set: []string{"gpuPools.batch.gpuType=L4", "gpuPools.batch.maxNodes=1"}, remove: []string{"gpuPools.extra"}, applied: true,
		gke: applying("create NodePool gpu-batch-od", "delete NodePool gpu-extra-od").
			inOrder("create NodePool", "delete NodePool"),
		eks: applying("create LaunchTemplate gpu-batch-od", "create NodeGroup gpu-batch-od",
			"delete LaunchTemplate gpu-extra-od", "delete NodeGroup gpu-extra-od").inOrder("create NodeGroup", "delete NodeGroup", "delete LaunchTemplate"),
	},
	{
		name: "a pool is removed", remove: []string{"gpuPools.batch"},
		gke: editThat(explain.Disruption, "delete NodePool gpu-batch-od", editsQuota).saying("pool batch loses all"),
		eks: editThat(explain.Disruption, "delete LaunchTemplate gpu-batch-od", "delete NodeGroup gpu-batch-od").saying("pool batch loses all"),
	},
	{
		name: "the GPU changes under a service", set: []string{"gpuPools.main.gpuType=L4"}, applied: true,
		then: func(t *testing.T, _ *harness.Stack) {
			pods, _ := harness.AwaitPods(t, "default", "app.kubernetes.io/name=llm", 1, 0)
			assert.Equal(t, "l4", harness.NodeOf(t, pods[0]).Labels["gpukube/gpu"])
		},
		gke: editThat(explain.Disruption, "replace NodePool gpu-main-od", editsService).
			inOrder("create-replacement NodePool", editsService, "delete-replaced NodePool").saying("pool main loses all", "service llm restarts"),
		eks: editThat(explain.Disruption, "replace NodeGroup gpu-main-od", editsService).
			inOrder("create-replacement NodeGroup", editsService, "delete-replaced NodeGroup").saying("pool main loses all", "service llm restarts"),
	},
	{
		name: "spot is added", set: []string{"gpuPools.main.capacity=spot-first"},
		gke: editThat(explain.None, "create NodePool gpu-main-sp").saying("pool main gets a group of spot nodes"),
		eks: editThat(explain.None, "create LaunchTemplate gpu-main-sp", "create NodeGroup gpu-main-sp", editsScaler),
	},
	{
		name: "the capacity becomes a reservation", set: []string{"gpuPools.main.capacity=reserved"},
		gke: editThat(explain.Disruption, "create NodePool gpu-main-rs", "delete NodePool gpu-main-od").warning("fails on a full reservation").
			setting("gpuPools.main.reservation=ours", "gpuPools.main.zones[0]=us-central1-a"),
		eks: editThat(explain.Disruption, "create LaunchTemplate gpu-main-rs", "create NodeGroup gpu-main-rs",
			"delete LaunchTemplate gpu-main-od", "delete NodeGroup gpu-main-od").warning("fails on a full reservation").
			setting("gpuPools.main.reservation=cr-0123456789abcdef0", "gpuPools.main.zones[0]=use1-az4"),
	},
	{
		name: "the disk grows", set: []string{"gpuPools.main.diskSizeGb=500"},
		gke: editThat(explain.Disruption, editsGKEPool).saying("pool main has its on-demand nodes recreated in turn (nodeConfig.diskSizeGb)"),
		eks: editThat(explain.Disruption, "update LaunchTemplate gpu-main-od", editsEKSPool).saying("recreated in turn (launchTemplate.version)"),
	},
	{
		name: "a pool gets a label", set: []string{"gpuPools.main.labels.tier=gold"},
		gke: editThat(explain.None, editsGKEPool), eks: editThat(explain.None, editsEKSPool),
	},
	{
		name: "a pool gets a taint", set: []string{"gpuPools.main.taints[0]=team=llm:NoSchedule"},
		gke: editThat(explain.Disruption, editsGKEPool, editsOperator, editsService).saying("service llm restarts"),
		eks: editThat(explain.Disruption, editsEKSPool, editsOperator, editsService).saying("service llm restarts"),
	},
	{
		name: "a pool is held to one zone",
		gke:  editThat(explain.Disruption, editsGKEPool).setting("gpuPools.main.zones[0]=us-central1-a").saying("pool main leaves us-central1-b, us-central1-c"),
		eks:  editThat(explain.Disruption, "replace NodeGroup gpu-main-od").setting("gpuPools.main.zones[0]=use1-az4").saying("their group is replaced (subnetIds)"),
	},
	{
		name: "Kubernetes is upgraded", set: []string{"kubernetesVersion=1.36"}, applied: true,
		gke: editThat(explain.Caution, editsCluster).saying("upgrades its control plane from 1.35 to 1.36"),
		eks: editThat(explain.Disruption, editsCluster, "update Addon gpu-kube-proxy", "update Addon gpu-coredns",
			"update NodeGroup gpu-system-od", editsEKSPool, "update NodeGroup gpu-batch-od", editsScaler).
			inOrder(editsCluster, "update Addon gpu-kube-proxy", "update NodeGroup").
			inOrder("update NodeGroup gpu-system-od", "update Addon gpu-coredns", editsScaler).
			saying("from 1.35 to 1.36", "pool main has its on-demand nodes recreated in turn (version)", "pool system has"),
	},
	{
		name: "the version is no longer named", remove: []string{"kubernetesVersion"},
		gke: editThat(explain.None), eks: editThat(explain.None),
	},
	{
		name: "the operator is upgraded", set: []string{"operator.version=v26.7.0"}, applied: true,
		gke: editThat(explain.Caution, editsOperator).saying("add-on gpu-operator is upgraded from v26.3.3 to v26.7.0. Running GPU pods are not evicted"),
		eks: editThat(explain.Caution, editsOperator).saying("add-on gpu-operator is upgraded from v26.3.3 to v26.7.0. Running GPU pods are not evicted"),
	},
	{
		name: "the API server is limited to a range", set: []string{"allowedCidrs[0]=203.0.113.0/24"},
		gke: editThat(explain.Caution, editsCluster).saying("who can reach its API server"),
		eks: editThat(explain.Caution, editsCluster).saying("who can reach its API server"),
	},
	{
		name: "the stack gets a label", set: []string{"labels.owner=ml"},
		gke: editThat(explain.None, editsCluster),
		eks: editThat(explain.Disruption, editsCluster, editsEKSPool, "update LaunchTemplate gpu-main-od").amongOthers().
			saying("pool main has its on-demand nodes recreated in turn"),
	},
	{
		name: "the AWS profile changes", set: []string{"aws:profile=other"},
		eks: editThat(explain.None, "update kubernetes gpu").amongOthers(),
	},
	{
		name: "images change", set: []string{"services.llm.image=registry.example/llm:2", "jobs.train.image=trainer:2"},
		gke: editThat(explain.Disruption, editsService, "replace Job train").saying("service llm restarts", "job train is replaced"),
		eks: editThat(explain.Disruption, editsService, "replace Job train").saying("service llm restarts", "job train is replaced"),
	},
	{
		name: "a secret changes", applied: true,
		first: func(_ *testing.T, stack *harness.Stack) { stack.SetSecret("services.llm.env.TOKEN", "second-secret") },
		gke: editThat(explain.Disruption, "replace Secret llm-env", editsService).
			inOrder("create-replacement Secret", editsService, "delete-replaced Secret").saying("service llm restarts"),
		eks: editThat(explain.Disruption, "replace Secret llm-env", editsService).
			inOrder("create-replacement Secret", editsService, "delete-replaced Secret").saying("service llm restarts"),
	},
	{
		name: "one volume gets another bucket and one is removed", set: []string{"volumes.models.bucket=weights"}, remove: []string{"volumes.scratch"},
		gke: editThat(explain.Data, "replace PersistentVolumeClaim models", "delete PersistentVolumeClaim scratch", editsService).amongOthers().
			saying("none: volume models is replaced", "data: volume scratch is deleted"),
		eks: editThat(explain.Data, "replace PersistentVolumeClaim models", "delete PersistentVolumeClaim scratch", editsService).amongOthers().
			saying("none: volume models is replaced", "data: volume scratch is deleted"),
	},
	{
		name: "deletion protection is set", set: []string{"deletionProtection=true"}, applied: true,
		then: func(t *testing.T, stack *harness.Stack) {
			before := harness.CloudResources(t)
			_, err := stack.TryPulumi("destroy", "--yes")
			assert.ErrorContains(t, err, "protected")
			assert.Equal(t, before, harness.CloudResources(t))
		},
		gke: applying(editsCluster), eks: applying(),
	},
	{
		name: "deletion protection is lifted", remove: []string{"deletionProtection"}, applied: true,
		gke: editThat(explain.Caution, editsCluster).saying("cluster gpu loses its deletion protection"),
		eks: editThat(explain.Caution).saying("cluster gpu loses its deletion protection"),
	},
	{
		name: "the stack is renamed", applied: true,
		first: func(_ *testing.T, stack *harness.Stack) {
			stack.Pulumi("stack", "rename", "renamed")
			stack.Name = "renamed"
		},
		gke: applying(), eks: applying(),
	},
	{
		name: "the cluster is renamed", set: []string{"clusterName=another"}, applied: true,
		then: func(t *testing.T, stack *harness.Stack) {
			outputs := stack.Outputs()
			assert.Equal(t, "another", outputs.Text("clusterName"))
			var pools map[string]any
			outputs.Decode(t, "gpuPools", &pools)
			assertOneOfEverything(t, stack, append(slices.Collect(maps.Keys(pools)), "system")...)
			harness.AwaitPods(t, "default", "app.kubernetes.io/name=llm", 1, 0)
		},
		gke: replacedCluster, eks: replacedCluster,
	},
}

var replacedCluster = editThat(explain.Data, "replace Cluster gpu", "replace kubernetes gpu", "replace Deployment llm").amongOthers().
	inOrder("create-replacement Cluster", "create-replacement Deployment", "delete-replaced Deployment", "delete-replaced Cluster").
	saying("cluster gpu is replaced (name)")

// assertResizedGroupKeepsItsOptions compares a group whose size was sent with one whose size was not.
func assertResizedGroupKeepsItsOptions(t *testing.T, stack *harness.Stack) {
	state := stack.State()
	for _, resized := range state.All("NodeGroup", "main") {
		system := state.One("NodeGroup", "system")
		assert.Equal(t, system.Provider, resized.Provider)
		assert.Equal(t, system.CustomTimeouts, resized.CustomTimeouts)
		for _, needed := range []harness.Resource{state.One("Addon", "vpc-cni"), state.One("LaunchTemplate", "main"), state.One("aws:eks/cluster:Cluster", "")} {
			assert.Contains(t, resized.Dependencies, needed.URN)
		}
	}
}

// loseAnEditOfBounds leaves the stack as an update does that is killed after EKS has taken new bounds.
func loseAnEditOfBounds(t *testing.T, stack *harness.Stack) {
	before := filepath.Join(t.TempDir(), "state.json")
	require.NoError(t, os.WriteFile(before, []byte(stack.State().Raw), 0o600))
	stack.Set("gpuPools.main.maxNodes", "4")
	stack.Up()
	stack.Pulumi("stack", "import", "--file", before)
	harness.Scale(t, "main", 3)
	_, err := stack.TryUp()
	assert.ErrorContains(t, err, "the state's size of 2 would replace its 3; run pulumi refresh first")
}
