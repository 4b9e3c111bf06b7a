package cloud

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/gpukube/gpukube/tests/sandbox/internal/cluster"
	"github.com/gpukube/gpukube/tests/sandbox/internal/machines"
	"github.com/gpukube/gpukube/tests/sandbox/internal/props"
)

// bench drives a cloud without starting its clusters.
type bench struct {
	*Cloud
	t *testing.T
}

var east = Account{Project: "demo", Region: "us-east-1"}

func newBench(t *testing.T) bench {
	data, err := machines.Load(fstest.MapFS{
		"machines.csv": {Data: []byte("cloud,machine,gpu,gpus,vcpu,memory_gib\neks,g6.xlarge,L4,1,4,16\n")},
		"zones.csv":    {Data: []byte("cloud,region,zone\neks,us-east-1,use1-az6\n")},
	})
	require.NoError(t, err)
	credentials, err := cluster.NewCredentials(t.TempDir())
	require.NoError(t, err)
	return bench{New(t.TempDir(), data, credentials), t}
}

func (b bench) parse(text string) props.Map {
	var m props.Map
	require.NoError(b.t, yaml.Unmarshal([]byte(text), &m))
	return m
}

func (b bench) try(token, id, olds, inputs string) (string, error) {
	id, _, err := b.apply(Change{Type: token, Account: east, ID: id, OldInputs: b.parse(olds), Inputs: b.parse(inputs), Outputs: b.parse(inputs)})
	return id, err
}

func (b bench) create(token, inputs string) *Resource {
	id, err := b.try(token, "", "{}", inputs)
	require.NoError(b.t, err)
	return b.find(token, id)
}

const (
	eksInputs   = "{name: ml, version: '1.34', vpcConfig: {subnetIds: [subnet-a]}}"
	groupInputs = "{clusterName: ml, nodeGroupName: gpu, instanceTypes: [g6.xlarge], subnetIds: [subnet-b], scalingConfig: {minSize: 0, desiredSize: 0, maxSize: 4}}"
)

func TestTheCloudRefuses(t *testing.T) {
	b := newBench(t)
	b.create(eksCluster, eksInputs)
	b.create(eksGroup, groupInputs)
	other := strings.Replace(groupInputs, "gpu", "other", 1)
	with := func(more string) string { return strings.Replace(other, "{", "{"+more+", ", 1) }
	for message, inputs := range map[string]string{
		"nodegroup gpu already exists":    groupInputs,
		"longer than 63 characters":       strings.Replace(other, "other", strings.Repeat("x", 64), 1),
		"the cluster gone was not found":  strings.Replace(other, "ml", "gone", 1),
		"the desired size 0 is outside":   strings.Replace(other, "minSize: 0", "minSize: 1", 1),
		"newer than the cluster's, 1.34":  with("version: '1.35'"),
		"launch template was not found":   with("launchTemplate: {id: lt-0}"),
		"taint a is given twice":          with("taints: [{key: a, effect: NO_SCHEDULE}, {key: a, effect: NO_SCHEDULE}]"),
		"a=b c: a valid label must be an": with("labels: {a: b c}"),
	} {
		_, err := b.try(eksGroup, "", "{}", inputs)
		assert.ErrorContains(t, err, message)
	}
	_, err := b.try(eksCluster, "ml", eksInputs, strings.Replace(eksInputs, "1.34", "1.36", 1))
	assert.ErrorContains(t, err, "update from 1.34 to 1.36")
	assert.Len(t, b.Resources(), 2)
}

func TestWhatIsInUseCannotBeDeleted(t *testing.T) {
	b := newBench(t)
	vpc := b.create(awsVPC, "{}")
	subnet := b.create(awsSubnet, "{vpcId: "+vpc.ID+"}")
	assert.ErrorContains(t, b.Delete(awsVPC, vpc.ID), "in use by subnet "+subnet.ID)
	require.NoError(t, b.Delete(awsSubnet, subnet.ID))
	require.NoError(t, b.Delete(awsVPC, vpc.ID))
	exists, err := b.Read(awsVPC, vpc.ID, nil, nil)
	require.NoError(t, err)
	assert.False(t, exists)

	b.create(awsRole, "{name: nodes}")
	b.create(awsAttachment, "{role: nodes}")
	assert.ErrorContains(t, b.Delete(awsRole, "nodes"), "in use by rolepolicyattachment")

	b.create(eksCluster, eksInputs)
	b.create(awsPlacement, "{name: close}")
	template := b.create(awsTemplate, "{placement: {groupName: close}}")
	b.create(eksGroup, strings.Replace(groupInputs, "{", "{launchTemplate: {id: "+template.ID+"}, ", 1))
	assert.ErrorContains(t, b.Delete(awsPlacement, "close"), "in use by nodegroup ml:gpu")
	assert.ErrorContains(t, b.Delete(eksCluster, "ml"), "in use by nodegroup ml:gpu")
}

func TestOnlyAChangeOfScalingResizesAnEKSGroup(t *testing.T) {
	b := newBench(t)
	b.create(eksCluster, eksInputs)
	group := b.create(eksGroup, groupInputs)
	_, err := b.scale("gpu", 5)
	assert.ErrorContains(t, err, "scales from 0 to 4 nodes")
	_, err = b.scale("gpu", 3)
	require.NoError(t, err)

	_, err = b.try(eksGroup, group.ID, groupInputs, strings.Replace(groupInputs, "{", "{labels: {a: b}, ", 1))
	require.NoError(t, err)
	live, err := b.Lookup("aws:eks/getNodeGroup:getNodeGroup", east, props.Map{"clusterName": "ml", "nodeGroupName": "gpu"})
	require.NoError(t, err)
	assert.Equal(t, []any{props.Map{"minSize": 0, "desiredSize": 3, "maxSize": 4}}, live["scalingConfigs"])

	_, err = b.try(eksGroup, group.ID, groupInputs, strings.Replace(groupInputs, "maxSize: 4", "maxSize: 5", 1))
	require.NoError(t, err)
	assert.Zero(t, group.pools[0].desired)
}

func TestPlainGKECountsArePerZone(t *testing.T) {
	b := newBench(t)
	b.create(gkeCluster, "{name: ml, location: us-central1}")
	assert.Equal(t, 6, b.create(gkePool, "{name: a, cluster: ml, autoscaling: {minNodeCount: 2, maxNodeCount: 3}}").pools[0].desired)
	assert.Equal(t, 2, b.create(gkePool, "{name: b, cluster: ml, autoscaling: {totalMinNodeCount: 2, totalMaxNodeCount: 3}}").pools[0].desired)
}

func TestAPoolFaultIsSpentOnce(t *testing.T) {
	b := newBench(t)
	require.NoError(t, b.Inject(PoolError, "gpu", 0))
	assert.Equal(t, "READY", b.create(ovhPool, "{name: system, kubeId: found}").output("status"))
	assert.Equal(t, "ERROR", b.create(ovhPool, "{name: gpu-1, kubeId: found}").output("status"))
	assert.Equal(t, "READY", b.create(ovhPool, "{name: gpu-2, kubeId: found}").output("status"))
}

func TestLookups(t *testing.T) {
	b := newBench(t)
	zones, err := b.Lookup("aws:index/getAvailabilityZones:getAvailabilityZones", east, b.parse("{excludeZoneIds: [use1-az3]}"))
	require.NoError(t, err)
	assert.Equal(t, []any{"us-east-1a", "us-east-1c", "us-east-1d"}, zones["names"])
	assert.Equal(t, []any{"use1-az6", "use1-az2", "use1-az1"}, zones["zoneIds"])

	const quota = "aws:servicequotas/getServiceQuota:getServiceQuota"
	b.SetQuota("L-1", 4)
	for code, want := range map[string]float64{"L-1": 4, "L-2": generousQuota} {
		answer, err := b.Lookup(quota, east, props.Map{"quotaCode": code})
		require.NoError(t, err)
		assert.Equal(t, want, answer["value"])
	}
	require.NoError(t, b.Inject(Deny, "quota", 0))
	_, err = b.Lookup(quota, east, nil)
	assert.ErrorContains(t, err, "AccessDenied")
}
