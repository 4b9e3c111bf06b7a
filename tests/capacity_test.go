//go:build sandbox

package tests

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/gpukube/gpukube/tests/harness"
)

// exampleExtended is an example stack with more lines under some of its top-level keys, which need not be there yet.
func exampleExtended(t *testing.T, name string, more map[string]string) *harness.Stack {
	t.Helper()
	file, err := os.ReadFile(filepath.Join(harness.Root(t), "examples", "stacks", name+".yaml"))
	require.NoError(t, err)
	text := string(file)
	for key, lines := range more {
		heading := "  gpukube:" + key + ":\n"
		if !strings.Contains(text, heading) {
			text += heading
		}
		text = strings.Replace(text, heading, heading+"    "+strings.ReplaceAll(lines, "\n", "\n    ")+"\n", 1)
	}
	return harness.NewStack(t, text)
}

func podsOfWorkload(name string) string { return "app.kubernetes.io/name=" + name }

// autoscalerFlagsRendered reads the flags from the autoscaler's Deployment, where the last of a name counts.
func autoscalerFlagsRendered(t *testing.T) map[string]string {
	t.Helper()
	found := harness.List[appsv1.Deployment](t, "deployments", "kube-system", "app.kubernetes.io/name=aws-cluster-autoscaler")
	require.Len(t, found, 1)
	flags := map[string]string{}
	for _, word := range found[0].Spec.Template.Spec.Containers[0].Command {
		name, value, _ := strings.Cut(strings.TrimPrefix(word, "--"), "=")
		flags[name] = value
	}
	return flags
}

// expectSpotFallback takes each kind of node away in turn, and sees a service's one pod start on the other.
func expectSpotFallback(t *testing.T, pool, service string) {
	t.Helper()
	for _, kinds := range [][2]string{{"-sp", "-od"}, {"-od", "-sp"}} {
		kept, lost := pool+kinds[0], pool+kinds[1]
		harness.Scale(t, kept, 1)
		harness.Scale(t, lost, 0)
		harness.Kubectl(t, "delete", "pods", "--selector="+podsOfWorkload(service))
		placed, _ := harness.AwaitPods(t, "default", podsOfWorkload(service), 1, 0)
		assert.Contains(t, placed[0].Spec.NodeName, kept)
	}
}

func TestCapacityOnEKS(t *testing.T) {
	t.Parallel()
	if !harness.Enter(t) {
		return
	}
	stack := exampleExtended(t, "eks-serving-spot-first", map[string]string{"gpuPools": `batch: {gpuType: T4, capacity: spot-first, minNodes: 1, maxNodes: 2}
cheap: {gpuType: T4, capacity: spot, maxNodes: 1}
held: {gpuType: L4, capacity: reserved, reservation: cr-0123456789abcdef0, maxNodes: 1, zones: [usw2-az2]}
booked: {gpuType: A100-40GB, gpusPerNode: 8, capacity: block, reservation: cr-0fedcba9876543210, maxNodes: 1, zones: [usw2-az2], interconnect: true}`})
	stack.Remove("maxMonthlyUsd")
	stack.Set("services.chat.pool", "serve")
	result := stack.Up()
	state := stack.State()

	t.Run("a service runs on either kind of node", func(t *testing.T) { expectSpotFallback(t, "serve", "chat") })

	t.Run("the two groups differ only in how they are bought", func(t *testing.T) {
		spot, onDemand := state.One("NodeGroup", "batch-sp").Inputs, state.One("NodeGroup", "batch-od").Inputs
		for _, path := range []string{"labels", "taints", "tags", "instanceTypes", "subnetIds", "scalingConfig.maxSize"} {
			require.NotNil(t, spot.Get(path), path)
			assert.Equal(t, onDemand.Get(path), spot.Get(path), path)
		}
		assert.Equal(t, []any{"SPOT", 0.0}, []any{spot.Get("capacityType"), spot.Get("scalingConfig.minSize")})
		assert.Equal(t, []any{"ON_DEMAND", 1.0}, []any{onDemand.Get("capacityType"), onDemand.Get("scalingConfig.minSize")})
		assert.Equal(t, "SPOT", state.One("NodeGroup", "cheap").Inputs.Get("capacityType"))
	})

	t.Run("the expander prefers spot and passes no group over", func(t *testing.T) {
		assert.Equal(t, "priority,least-waste", autoscalerFlagsRendered(t)["expander"])
		var patterns map[any][]string
		text := harness.Get[corev1.ConfigMap](t, "configmap", "kube-system", "cluster-autoscaler-priority-expander").Data["priorities"]
		require.NoError(t, yaml.Unmarshal([]byte(text), &patterns))
		priority := func(group string) int {
			scalingGroup := "eks-" + state.One("NodeGroup", group).Outputs.Text("nodeGroupName") + "-5ac2e1f0-0b1d-4c6e-9d3a-7f2b8e4c1a90"
			highest := 0
			for level, list := range patterns {
				require.IsType(t, 0, level, "the autoscaler reads a priority only as a number")
				if slices.ContainsFunc(list, func(p string) bool { return regexp.MustCompile(p).MatchString(scalingGroup) }) {
					highest = max(highest, level.(int))
				}
			}
			return highest
		}
		for _, pool := range []string{"serve", "batch"} {
			assert.Greater(t, priority(pool+"-sp"), priority(pool+"-od"), pool)
		}
		for _, group := range []string{"serve-od", "batch-od", "cheap", "held", "booked", "system"} {
			assert.Positive(t, priority(group), group)
		}
	})

	t.Run("the first spot group is still set aside when the last times out", func(t *testing.T) {
		flags := autoscalerFlagsRendered(t)
		duration := func(flag string) time.Duration {
			d, err := time.ParseDuration(flags[flag])
			require.NoError(t, err, flag)
			return d
		}
		const preferred = 2
		provision, backoff := duration("max-node-provision-time"), duration("initial-node-group-backoff-duration")
		assert.Greater(t, backoff, preferred*provision)
		assert.GreaterOrEqual(t, duration("max-node-group-backoff-duration"), backoff)
		assert.Equal(t, 15*time.Minute, provision)
		assert.Contains(t, result.Output, "on-demand is tried within 15 minutes")
	})

	t.Run("reserved nodes come from their reservation in its zone", func(t *testing.T) {
		const target = "capacityReservationSpecification.capacityReservationTarget.capacityReservationId"
		held, booked := state.One("LaunchTemplate", "held").Inputs, state.One("LaunchTemplate", "booked").Inputs
		assert.Equal(t, "cr-0123456789abcdef0", held.Get(target))
		assert.Nil(t, held.Get("instanceMarketOptions"))
		assert.Equal(t, "cr-0fedcba9876543210", booked.Get(target))
		assert.Equal(t, "capacity-block", booked.Get("instanceMarketOptions.marketType"))
		assert.Equal(t, "p4d.24xlarge", booked.Get("instanceType"))
		assert.Empty(t, state.All("PlacementGroup", ""))
		for pool, kind := range map[string]string{"held": "ON_DEMAND", "booked": "CAPACITY_BLOCK"} {
			group := state.One("NodeGroup", pool).Inputs
			assert.Equal(t, kind, group.Get("capacityType"))
			assert.Equal(t, []any{state.One("Subnet", "private-usw2-az2").ID}, group.Get("subnetIds"))
		}
		assert.Contains(t, strings.Join(result.Messages("warning"), "\n"), "fails on a full reservation")
	})
}

func TestCapacityOnGKE(t *testing.T) {
	t.Parallel()
	if !harness.Enter(t) {
		return
	}
	stack := harness.NewStack(t, `config:
  gcp:project: demo-project
  gcp:region: us-central1
  gpukube:cloud: gke
  gpukube:sample: none
  gpukube:gpuPools:
    serve: {gpuType: L4, capacity: spot-first, maxNodes: 3}
    held: {gpuType: H100, gpusPerNode: 8, capacity: reserved, reservation: ours, maxNodes: 2, zones: [us-central1-a], interconnect: true}
    close: {gpuType: A100-40GB, gpusPerNode: 8, maxNodes: 2, interconnect: true}
  gpukube:services:
    chat: {image: registry.example/chat:1.0, pool: serve}
`)
	result := stack.Up()
	state := stack.State()

	t.Run("a service runs on either kind of node", func(t *testing.T) {
		assert.Equal(t, true, state.One("NodePool", "serve-sp").Inputs.Get("nodeConfig.spot"))
		assert.Equal(t, false, state.One("NodePool", "serve-od").Inputs.Get("nodeConfig.spot"))
		expectSpotFallback(t, "serve", "chat")
	})

	t.Run("a reserved pool takes its reservation as it lies and upgrades without a spare node", func(t *testing.T) {
		held := state.One("NodePool", "held").Inputs
		assert.Equal(t, "SPECIFIC_RESERVATION", held.Get("nodeConfig.reservationAffinity.consumeReservationType"))
		assert.Equal(t, []any{"ours"}, held.Get("nodeConfig.reservationAffinity.values"))
		assert.Equal(t, []any{"us-central1-a"}, held.Get("nodeLocations"))
		assert.Equal(t, []any{0.0, 1.0}, []any{held.Get("upgradeSettings.maxSurge"), held.Get("upgradeSettings.maxUnavailable")})
		assert.Nil(t, held.Get("placementPolicy"))
		assert.Equal(t, true, held.Get("nodeConfig.gvnic.enabled"))
	})

	t.Run("interconnect gives one zone, compact placement and gVNIC", func(t *testing.T) {
		pool := state.One("NodePool", "close").Inputs
		assert.Len(t, pool.Get("nodeLocations"), 1)
		assert.Equal(t, "COMPACT", pool.Get("placementPolicy.type"))
		assert.Equal(t, true, pool.Get("nodeConfig.gvnic.enabled"))
		assert.Contains(t, result.Output, "GPUDirect is not set up")
	})

	t.Run("a block is refused", func(t *testing.T) {
		stack.Set("gpuPools.held.capacity", "block")
		_, err := stack.TryPreview()
		assert.ErrorContains(t, err, "gpuPools.held.capacity: block is not available for this pool on GKE")
	})
}
