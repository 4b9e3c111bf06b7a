package explain

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const gkePoolJSON = `{"nodeLocations": ["us-central1-a", "us-central1-b"], "upgradeSettings": {"maxSurge": 1},
	"autoscaling": {"totalMinNodeCount": 0, "totalMaxNodeCount": 4},
	"nodeConfig": {"machineType": "g2-standard-4", "diskSizeGb": 100, "spot": false,
		"labels": {"gpukube/pool": "main", "team": "a"},
		"taints": [{"key": "nvidia.com/gpu", "value": "present", "effect": "NO_SCHEDULE"}]}}`

func gkeEdit(op string, pairs ...string) edit {
	return edit{op: op, token: gkePoolType, name: "gpu-main-od", inputs: gkePoolJSON, swap: pairs}
}

func (e edit) with(extra string) edit  { e.extra = extra; return e }
func (e edit) called(name string) edit { e.name = name; return e }

func TestGKEPools(t *testing.T) {
	runEdits(t, []editCase{
		{"added", gkeEdit("create"), None, "pool main gets a group of on-demand nodes, 0 to 4 in number."},
		{"spot dropped", gkeEdit("delete").called("gpu-main-sp"), Disruption, "pool main loses all its spot nodes: their group is deleted"},
		{"replaced", gkeEdit("replace", "false", "true").with(`"replaceReasons": ["nodeConfig"]`), Disruption, "their group is replaced (nodeConfig.spot)"},
		{"replaced on a reservation", gkeEdit("replace").called("gpu-main-rs"), Disruption, "needs spare machines in its reservation"},
		{"machine type", gkeEdit("update", "standard-4", "standard-8"), Disruption, "recreated in turn (nodeConfig.machineType)"},
		{"disk, reported by top-level name only", gkeEdit("update", "100", "200").with(`"diffReasons": ["nodeConfig"]`),
			Disruption, "recreated in turn (nodeConfig.diskSizeGb)"},
		{"a drifted disk, which no input shows", gkeEdit("update").with(`"detailedDiff": {"nodeConfig.diskSizeGb": {"kind": "update"}}`),
			Disruption, "recreated in turn (nodeConfig.diskSizeGb)"},
		{"recycled on a reservation", gkeEdit("update", "100", `200, "reservationAffinity": {"consumeReservationType": "SPECIFIC_RESERVATION"}`),
			Disruption, "needs spare machines"},
		{"a label, reported by top-level name only", gkeEdit("update", `"a"`, `"b"`).with(`"diffReasons": ["nodeConfig"]`), None, "is updated (nodeConfig.labels)"},
		{"an input that the provider does not act on", gkeEdit("update", `"a"`, `"b"`, "g2-", "G2-").with(`"detailedDiff": {"nodeConfig.labels[\"team\"]": {}}`),
			None, "is updated (nodeConfig.labels)"},
		{"a zone added", gkeEdit("update", `"us-central1-b"`, `"us-central1-b", "us-central1-c"`), None, "is updated (nodeLocations)"},
		{"a zone removed", gkeEdit("update", `, "us-central1-b"`, ""), Disruption, "leaves us-central1-b;"},
		{"maximum raised", gkeEdit("update", `Count": 4`, `Count": 8`), None, "new bounds for its on-demand nodes, 0 to 8"},
		{"maximum lowered", gkeEdit("update", `Count": 4`, `Count": 2`), Disruption, "lowered from 4 to 2"},
		{"maximum unknown", gkeEdit("update", `Count": 4`, `Count": `+unknown), Disruption, "to a number that the preview does not show"},
		{"a NoSchedule taint", gkeEdit("update", `}]`, `}, {"key": "llm", "effect": "NO_SCHEDULE"}]`), None, "is updated (nodeConfig.taints)"},
		{"a NoExecute taint", gkeEdit("update", `}]`, `}, {"key": "llm", "effect": "NO_EXECUTE"}]`), Disruption, "NoExecute taint llm"},
		{"MIG", gkeEdit("update", `"team"`, `"nvidia.com/mig.config"`), Disruption, "partitioned anew"},
		{"time slices", gkeEdit("update", `"team"`, `"nvidia.com/device-plugin.config"`), Disruption, "are shared"},
	})
}

func TestRecyclingWithoutSurgeNeedsNoSpareMachine(t *testing.T) {
	report := explained(t, stackStep, gkeEdit("update", "100", "200", `"maxSurge": 1`, `"maxSurge": 0`).called("gpu-main-rs").String())
	assert.Contains(t, sentences(report), "reserved nodes recreated in turn")
	assert.NotContains(t, sentences(report), "spare")
}

func TestRenamingAReservedPoolNeedsSpareMachines(t *testing.T) {
	report := explained(t, stackStep, gkeEdit("create", "main", "next").called("gpu-next-rs").String(), gkeEdit("delete").called("gpu-main-rs").String())
	assert.Contains(t, sentences(report), "pool next needs spare machines")
}

func eksEdit(pairs ...string) edit {
	return edit{op: "update", token: eksPoolType, name: "gpu-main-od", swap: pairs, inputs: `{"version": "1.35", "labels": {"gpukube/pool": "main"},
		"launchTemplate": {"id": "lt-1", "version": "3"}, "scalingConfig": {"minSize": 0, "maxSize": 4, "desiredSize": 1}}`}
}

func TestEKSPools(t *testing.T) {
	runEdits(t, []editCase{
		{"a new launch template version", eksEdit(`"3"`, unknown), Disruption, "recreated in turn (launchTemplate.version)"},
		{"Kubernetes", eksEdit("1.35", "1.36").called("gpu-main-rs"), Disruption, "needs spare machines"},
		{"a stale size is corrected", eksEdit(`"maxSize": 4, "desiredSize": 1`, `"maxSize": 2, "desiredSize": 0`), None, "new bounds for its on-demand nodes, 0 to 2"},
		{"maximum unknown", eksEdit(`"maxSize": 4`, `"maxSize": `+unknown), Disruption, "to a number that the preview does not show"},
		{"a label", eksEdit(`"main"`, `"main", "team": "a"`), None, "is updated (labels)"},
		{"the launch template itself", edit{op: "update", token: "aws:ec2/launchTemplate:LaunchTemplate", inputs: `{"userData": "a"}`, swap: swap(`"a"`, `"b"`)},
			None, "gpu (LaunchTemplate) is updated (userData)"},
	})
}

func TestADisruptiveUpdateIsNotAlsoCalledHarmless(t *testing.T) {
	report := explained(t, stackStep, eksEdit(`"maxSize": 4`, `"maxSize": 8`, "1.35", "1.36").String())
	assert.NotContains(t, sentences(report), "new bounds")
}

func TestEKSBoundsGoByTheProgramsWarnings(t *testing.T) {
	const unchecked = "gpuPools.main: the size of gpu-main-od is not checked, so"
	for name, tc := range map[string]struct {
		first, warning string
		impact         Impact
		says           string
	}{
		"a shrink":               {stackStep, "gpuPools.main.maxNodes: gpu-main-od runs 3 nodes now, so", Disruption, "shrinks from 3 to 1"},
		"another group's shrink": {stackStep, "gpuPools.main.maxNodes: gpu-main-sp runs 3 nodes now, so", None, "new bounds"},
		"not checked":            {stackStep, unchecked, Disruption, "update with --refresh"},
		"not checked, refreshed": {refreshStep + "," + stackStep, unchecked, None, "new bounds"},
	} {
		t.Run(name, func(t *testing.T) {
			digest := digestOf(tc.first, eksEdit(`"maxSize": 4`, `"maxSize": 1`).String())
			report, err := Explain(strings.NewReader(`{"diagnostics": [{"severity": "warning", "message": "` + tc.warning + `"}], ` + digest[1:]))
			require.NoError(t, err)
			assert.Contains(t, sentences(report), tc.says)
			assert.Equal(t, tc.impact, report.Impact)
		})
	}
}

func TestLostProtectionIsToldThoughNothingChanges(t *testing.T) {
	for _, op := range []string{"same", "update"} {
		step := edit{op: op, token: "aws:eks/cluster:Cluster"}.String()
		report := explained(t, stackStep, strings.Replace(step, `"custom": true`, `"custom": true, "protect": true`, 1))
		assert.Equal(t, "cluster gpu loses its deletion protection.", sentences(report))
		assert.Equal(t, Caution, report.Impact)
	}
}

func TestOVHAndRancherPools(t *testing.T) {
	ovh := func(op string, pairs ...string) edit {
		return edit{op: op, token: "ovh:CloudProject/kubeNodePool:KubeNodePool", swap: pairs, inputs: `{"flavorName": "l4-90", "minNodes": 0, "maxNodes": 4,
			"template": {"metadata": {"labels": {"gpukube/pool": "main"}}, "spec": {"taints": [{"key": "a", "effect": "NoSchedule"}]}}}`}
	}
	const gpuPool = `{"name": "gpu", "quantity": 2, "machineLabels": {"gpukube/pool": "main"}, "machineConfig": {"name": "nc-1"}}`
	rancher := func(pairs ...string) edit {
		return edit{op: "update", token: "rancher2:index/clusterV2:ClusterV2", swap: pairs,
			inputs: `{"kubernetesVersion": "v1.35.7+rke2r1", "rkeConfig": {"machinePools": [{"name": "control", "quantity": 1, "etcdRole": true}, ` + gpuPool + `]}}`}
	}
	runEdits(t, []editCase{
		{"OVH flavor", ovh("replace", "l4", "l40s").with(`"replaceReasons": ["flavorName"]`), Disruption, "pool main loses all its nodes: their group is replaced (flavorName)"},
		{"OVH maximum", ovh("update", `: 4`, `: 1`), Disruption, "lowered from 4 to 1"},
		{"OVH taint", ovh("update", "NoSchedule", "NoExecute"), Disruption, "NoExecute taint a"},
		{"Rancher pool removed", rancher(", "+gpuPool, ""), Disruption, "pool main loses all its nodes"},
		{"Rancher pool added", rancher(gpuPool, gpuPool+`, {"name": "big"}`), None, "pool big is created"},
		{"Rancher control plane renamed", rancher("control", "masters"), Data, "etcd"},
		{"Rancher pool grows", rancher(`: 2`, `: 3`), None, "grows from 2 to 3"},
		{"Rancher pool shrinks", rancher(`: 2`, `: 1`), Disruption, "shrinks from 2 to 1"},
		{"Rancher template replaced", rancher(`"nc-1"`, unknown), Disruption, "pool main has its nodes recreated in turn (machineConfig)"},
		{"Rancher labels", rancher(`"main"`, `"main", "a": "b"`), Disruption, "may recreate its nodes"},
		{"Rancher upgrade", rancher("35.7", "36.3"), Disruption, "from v1.35.7+rke2r1 to v1.36.3+rke2r1"},
		{"Rancher machine", edit{op: "update", token: "rancher2:index/machineConfigV2:MachineConfigV2", inputs: `{"amazonec2Config": {"rootSize": "100"}}`, swap: swap("100", "200")},
			Disruption, "recreated in turn (amazonec2Config.rootSize)"},
	})
}

func TestClusters(t *testing.T) {
	gke := func(op string, pairs ...string) edit {
		return edit{op: op, token: "gcp:container/cluster:Cluster", swap: pairs,
			inputs: `{"minMasterVersion": "1.35", "masterAuthorizedNetworksConfig": {"cidrBlocks": ["10.0.0.0/8"]}, "resourceLabels": {"a": "b"}}`}
	}
	runEdits(t, []editCase{
		{"created", gke("create"), None, "cluster gpu is created."},
		{"replaced", gke("replace").with(`"replaceReasons": ["network"]`), Data, "is replaced (network): every node and pod stops"},
		{"deleted", edit{op: "delete", token: "aws:eks/cluster:Cluster"}, Data, "is deleted: every node"},
		{"GKE upgrade", gke("update", "1.35", "1.36"), Caution, "control plane from 1.35 to 1.36"},
		{"EKS upgrade", edit{op: "update", token: "aws:eks/cluster:Cluster", inputs: `{"version": "1.35"}`, swap: swap("35", "36")}, Caution, "from 1.35 to 1.36"},
		{"OVH upgrade", edit{op: "update", token: "ovh:CloudProject/kube:Kube", inputs: `{"version": "1.34"}`, swap: swap("34", "35")}, Disruption, "nodes included"},
		{"allowed ranges", gke("update", "/8", "/16"), Caution, "who can reach its API server"},
		{"labels", gke("update", `"b"`, `"c"`), None, "is updated (resourceLabels)."},
	})
}
