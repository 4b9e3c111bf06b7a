package stacks

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gpukube/gpukube/internal/mocktest"
	"github.com/gpukube/gpukube/internal/plan"
	"github.com/gpukube/gpukube/internal/stackconfig"
)

// The starts of configs. A key without a prefix is the project's, as in any stack file.
const (
	onGKE      = "gcp:project: demo-project; gcp:zone: us-central1-a; cloud: gke; "
	onRegional = "gcp:project: demo-project; gcp:region: us-central1; cloud: gke; "
	onEKS      = "aws:region: us-east-1; cloud: eks; "
	onOVH      = "cloud: ovh; ovh: {projectId: 0123456789abcdef0123456789abcdef, region: GRA11}; "
	onRancher  = "cloud: rancher; rancher: {cloudCredentialId: c, region: us-east-1, zone: a, vpcId: v, subnetId: s, ami: a, securityGroups: [g]}; "
	onExisting = "cloud: existing; existing: {context: c}; "
	withL4     = "gpuPools: {main: {gpuType: L4, maxNodes: 2}}; "
	withTwo    = "gpuPools: {small: {gpuType: T4, maxNodes: 2}, large: {gpuType: A10G, gpusPerNode: 4, maxNodes: 2}}; "
	withSlices = "gpuPools: {main: {gpuType: L4, maxNodes: 2, sharing: {timeSlices: 4}}}; "
)

func aPool(keys string) string    { return "gpuPools: {main: {maxNodes: 2, " + keys + "}}; " }
func aService(keys string) string { return "services: {web: {image: web, " + keys + "}}; " }
func aJob(keys string) string     { return "jobs: {train: {image: train, " + keys + "}}; " }

// parse reads a config whose lines are separated by semicolons.
func parse(lines string) stackconfig.Source {
	return stackconfig.Parse([]byte("config:\n  "+strings.ReplaceAll(lines, "; ", "\n  ")), nil)
}

var wrongConfigs = []struct{ config, message string }{
	{withL4, "cloud: is missing; run pulumi config set gpukube:cloud"},
	{"cloud: azure; " + withL4, `cloud: "azure" is not a cloud that gpukube knows; use gke, eks, ovh, rancher or existing`},
	{"cloud: gke; gcp:zone: us-central1-a; " + withL4, "gcp:project: is missing; run pulumi config set gcp:project"},
	{"cloud: gke; gcp:project: My Project; gcp:zone: us-central1-a; " + withL4, `gcp:project: "My Project" is not a project's ID`},
	{"cloud: gke; gcp:project: demo-project; " + withL4, "gcp:zone: is missing; set a zone such as us-central1-a"},
	{"cloud: gke; gcp:project: demo-project; gcp:region: us-central1-a; " + withL4, "gcp:region: us-central1-a is a zone; set it as gcp:zone"},
	{onGKE + "gcp:region: europe-west4; " + withL4, "gcp:zone: us-central1-a is not in gcp:region (europe-west4)"},
	{"cloud: eks; " + withL4, "aws:region: is missing; set it to a region such as us-east-1"},
	{"cloud: eks; aws:region: us-east-1a; " + withL4, `aws:region: "us-east-1a" is not a region of EKS; did you mean us-east-1?`},
	{onEKS + "aws:assumeRole: {roleArn: r, externalId: x}; " + withL4, "aws:assumeRole: has an externalId"},
	{onGKE + withL4 + "eks: {natPerZone: true}", "eks: is a block for another cloud, and cloud is gke"},
	{onGKE + withL4 + "deletionProtecton: true", "deletionProtecton: is not a known key; did you mean deletionProtection?"},
	{onGKE + withL4 + "gpukub:maxMonthlyUsd: 10", "gpukub:maxMonthlyUsd: would be ignored under this prefix; did you mean gpukube:maxMonthlyUsd?"},
	{onEKS + withL4 + "region: us-east-2", "region: is not a known key; use gcp:region or aws:region"},

	{onGKE, "gpuPools: no pool is given"},
	{onGKE + "gpuPools: {system: {gpuType: L4, maxNodes: 1}}", "gpuPools.system: the name system is taken"},
	{onGKE + "gpuPools: {My_Pool: {gpuType: L4, maxNodes: 1}}", `"My_Pool" is not a usable name; use up to 24 lower-case letters, digits and inner hyphens, starting with a letter, such as my-pool`},
	{onGKE + "gpuPools: {a-name-of-twenty-five-char: {gpuType: L4, maxNodes: 1}}", "use up to 24 lower-case letters"},
	{onGKE + "gpuPools: [{gpuType: L4, maxNodes: 1}]", "gpuPools[0]: an item of this list needs one name"},
	{onGKE + "gpuPools: [{name: a, gpuType: L4, maxNodes: 1}, {name: a, gpuType: T4, maxNodes: 1}]", "gpuPools.a: is listed twice"},
	{onGKE + "gpuPools: {gpuType: L4, maxNodes: 1}", `gpuPools.gpuType: is "L4"; write keys below it`},
	{onGKE + "gpuPools: {main: {gpuType: L4}}", "gpuPools.main.maxNodes: is missing or 0"},
	{onGKE + aPool("gpuType: L4, minNodes: 3"), "gpuPools.main.minNodes: 3 is above maxNodes (2)"},
	{onGKE + aPool("gpuType: L4, minNodes: -1"), "gpuPools.main.minNodes: -1 is negative"},
	{onGKE + aPool("gpuType: L4, minNodes: two"), `gpuPools.main.minNodes: "two" is not a whole number`},
	{onGKE + aPool("gpuType: L4, minNodes: 99999999999"), "gpuPools.main.minNodes: 99999999999 is too large"},
	{onGKE + aPool("gpuType: L4, minNodes: "), "gpuPools.main.minNodes: has no value"},
	{onGKE + aPool("gpuType: L4, max_nodes: 3"), "gpuPools.main.maxNodes: is given twice, as maxNodes and as max_nodes; keep one"},
	{onGKE + aPool("gpuType: L4, minNode: 1"), "gpuPools.main.minNode: is not a known key; did you mean minNodes?"},
	{onGKE + aPool("gpuType: L4, gpusPerNode: 0"), "gpuPools.main.gpusPerNode: 0 is not usable here"},
	{onGKE + aPool("diskSizeGb: 100"), "gpuPools.main.gpuType: is missing; use P4, T4"},
	{onGKE + aPool("gpuType: H1000"), `gpuPools.main.gpuType: "H1000" is not a GPU that gpukube knows; did you mean H100?`},
	{onGKE + aPool("gpuType: A100"), "did you mean A100-40GB or A100-80GB?"},
	{onGKE + aPool("gpuType: A10G"), "gpuPools.main.gpuType: GKE does not sell the A10G"},
	{onGKE + aPool("gpuType: nvidia-tesla-k80"), "GKE retired the K80 on 2024-05-01"},
	{onGKE + aPool("gpuType: P100"), "GKE retired the P100 on 2026-09-15"},
	{onEKS + aPool("machineType: p3.2xlarge"), "gpuPools.main.machineType: p3.2xlarge (V100) has been retired; use T4 (g4dn.xlarge)"},
	{onEKS + aPool("gpuType: V100"), "gpuPools.main.gpuType: p3.2xlarge (V100) has been retired"},
	{onEKS + aPool("machineType: g5g.xlarge"), "is an Arm machine"},
	{onGKE + aPool("machineType: g4-standard-6"), "has a fraction of a card"},
	{onGKE + aPool("gpuType: H100"), "gpuPools.main.capacity: a3-highgpu-1g is sold only as spot; set capacity to spot, or gpusPerNode to 8"},
	{onRegional + aPool("gpuType: B200"), "a4-highgpu-8g is sold only as spot or by reservation"},
	{onEKS + aPool("gpuType: L4, gpusPerNode: 2"), "gpuPools.main.gpusPerNode: no EKS machine has 2 L4 cards; use 1, 4 or 8"},
	{onEKS + aPool("gpuType: T4, machineType: g5.xlarge"), "g5.xlarge has A10G cards, but gpuType says T4"},
	{onEKS + aPool("gpusPerNode: 4, machineType: g5.xlarge"), "g5.xlarge has 1 GPU, not 4"},
	{onEKS + aPool("machineType: g5.xlarg"), "did you mean g5.xlarge?"},
	{onEKS + aPool("machineType: t3.large"), "t3.large has no GPU"},
	{onGKE + aPool("machineType: n1-standard-4"), "gpuPools.main.gpuType: is missing, and n1-standard-4 takes several kinds"},
	{onGKE + aPool("gpuType: L4, machineType: n1-standard-4"), "n1-standard-4 takes only T4, P4 or V100"},
	{onGKE + aPool("gpuType: V100, machineType: n1-standard-16"), "n1-standard-16 has 16 vCPUs, and a node with 1 V100 may have 12"},
	{"gcp:project: demo-project; gcp:zone: us-central1-f; cloud: gke; " + withL4, "gpuPools.main.gpuType: us-central1-f has no L4; use us-central1-a, us-central1-b or us-central1-c"},
	{onRegional + aPool("gpuType: L4, zones: [us-central1-a, us-central1-f]"), "gpuPools.main.zones: us-central1-f has no L4; use us-central1-a"},
	{onRegional + aPool("gpuType: L4, zones: [us-east1-b]"), `"us-east1-b" is not a zone of us-central1`},
	{onEKS + aPool("gpuType: L40S, zones: [use1-az5]"), "use1-az5 has no g6e.xlarge (L40S); use use1-az1"},
	{"aws:region: af-south-1; cloud: eks; " + withL4, "af-south-1 has no g6.xlarge (L4)"},
	{onGKE + aPool("gpuType: L4, diskSizeGb: 20"), "gpuPools.main.diskSizeGb: 20 is out of range"},
	{onGKE + aPool("gpuType: L4, diskSizeGb: 100GB"), `"100GB" is not a whole number; write digits alone, without a unit`},
	{onGKE + aPool("gpuType: L4, labels: {node-role.kubernetes.io/gpu: x}"), "GKE refuses node labels in kubernetes.io"},
	{onGKE + aPool("gpuType: L4, labels: {gpukube/pool: other}"), "gpukube sets this label itself"},
	{onGKE + aPool("gpuType: L4, labels: {team: a b}"), `gpuPools.main.labels.team: "a b" is not a valid value`},
	{onGKE + aPool("gpuType: L4, labels: {cuda: 12.4}"), "12.4 was read as a number"},
	{onEKS + aPool("gpuType: L4, labels: {team: ''}"), "EKS refuses a label without a value"},
	{onGKE + aPool("gpuType: L4, taints: ['a=b:NoSchedul']"), `gpuPools.main.taints[0]: "NoSchedul" is not an effect; did you mean NoSchedule?`},
	{onGKE + aPool("gpuType: L4, taints: ['a=b:NoSchedule', 'a=c:NoSchedule']"), `a has both the values "b" and "c"`},
	{onEKS + aPool("gpuType: L4, taints: ['team:NoSchedule']"), "write team=true:NoSchedule"},

	{onGKE + aPool("gpuType: L4, capacity: preemptible"), `"preemptible" is not a kind of capacity`},
	{onGKE + aPool("gpuType: L4, capacity: block"), "block is not available for this pool on GKE"},
	{onGKE + aPool("gpuType: L4, reservation: mine"), `"mine" would go unused with capacity on-demand`},
	{onEKS + aPool("gpuType: L4, capacity: reserved, zones: [use1-az1]"), "gpuPools.main.reservation: is missing"},
	{onEKS + aPool("gpuType: L4, capacity: reserved, reservation: cr-0123456789abcdef0"), "gpuPools.main.zones: is missing, and a reservation lies in one zone"},
	{onEKS + aPool("gpuType: L4, capacity: block, reservation: cr-0123456789abcdef0, zones: [use1-az1]"), "g6.xlarge is not sold in Capacity Blocks"},
	{onEKS + aPool("gpuType: L4, sharing: {mig: 1g.5gb}"), "the L4 cannot be partitioned as 1g.5gb; use timeSlices, or the card A100-40GB, A100-80GB, H100"},
	{onEKS + aPool("gpuType: H100, sharing: {mig: 1g.5gb}"), `the H100 has no profile "1g.5gb"; use 1g.10gb`},
	{onEKS + aPool("gpuType: L4, sharing: {timeSlices: 1}"), "gpuPools.main.sharing.timeSlices: 1 is out of range"},
	{onEKS + aPool("gpuType: H100, sharing: {timeSlices: 2, mig: 1g.10gb}"), "has both timeSlices (2) and mig (1g.10gb)"},
	{onGKE + withSlices + "operator: {enabled: false}", "gpuPools.main.sharing: needs the operator's device plugin"},
	{onEKS + aPool("gpuType: L4, interconnect: true"), "g6.xlarge has no fast network between nodes that gpukube knows of; set machineType to g6.8xlarge"},
	{onEKS + aPool("gpuType: H100, interconnect: true, zones: [use1-az1, use1-az2]"), "lies in one; keep one"},

	{onGKE + withL4 + "systemPool: {machineType: e2-medium}", "e2-medium is too small"},
	{onGKE + withL4 + "systemPool: {minNodes: 0}", "systemPool.minNodes: 0 is not usable here"},
	{onEKS + withL4 + "systemPool: {machineType: g6.xlarge}", "g6.xlarge has GPUs"},
	{onGKE + withL4 + "clusterName: Prod_Cluster", `clusterName: "Prod_Cluster" is not a usable name`},
	{onGKE + withL4 + "kubernetesVersion: 1.30", "kubernetesVersion: 1.3 is what YAML makes of the number 1.30; quote the version"},
	{onGKE + withL4 + "kubernetesVersion: '1.33'", "GKE no longer offers 1.33; use 1.34, 1.35, 1.36 or 1.37"},
	{onGKE + withL4 + "kubernetesVersion: 1.35.2", `"1.35.2" is not a minor version`},
	{onGKE + withL4 + "kubernetesVersion: '1.37'", "operator v26.3.3 does not support 1.37, only 1.32 to 1.36; choose one of those, or set operator.version to v26.7.2"},
	{onGKE + withL4 + "networkCidr: 10.0.0.0/24", "networkCidr: 10.0.0.0/24 is a /24"},
	{onGKE + withL4 + "networkCidr: 172.16.0.0/16", "gke.masterCidr: 172.16.0.0/28 overlaps networkCidr"},
	{onGKE + withL4 + "allowedCidrs: [203.0.113.7]", "allowedCidrs[0]: 203.0.113.7 is an address, not a range; write 203.0.113.7/32"},
	{onGKE + withL4 + "allowedCidrs: [203.0.113.7/24]", "has host bits set; write 203.0.113.0/24"},
	{onGKE + withL4 + "allowedCidrs: []", "allowedCidrs: is empty, which would let everyone in"},
	{onEKS + withL4 + "allowedCidrs: [10.0.0.0/8]", "is a private range, which EKS refuses for a public endpoint"},
	{onGKE + withL4 + "privateEndpoint: maybe", `privateEndpoint: "maybe" is neither true nor false`},
	{onGKE + withL4 + "labels: {Team: ml}", `labels.Team: GKE refuses the key "Team"`},
	{onEKS + withL4 + "labels: {'aws:team': ml}", "is reserved by the cloud"},
	{onGKE + withL4 + "gke: {network: mine}", "gke.subnetwork: is missing"},
	{onEKS + withL4 + "eks: {subnets: {use1-az1: subnet-1, use1-az3: subnet-2}}", "EKS needs subnets in two zones"},
	{onEKS + aPool("gpuType: B200") + "eks: {subnets: {use1-az1: subnet-1, use1-az2: subnet-2}}", "no zone of eks.subnets has p6-b200.48xlarge (B200); add a subnet in use1-az6"},
	{onEKS + withL4 + "eks: {adminRoleArns: [admin]}", `eks.adminRoleArns[0]: "admin" is not a role's ARN`},
	{onEKS + withL4 + "operator: {values: {driver: {enabled: true}}}", "the operator has no driver for Amazon Linux"},
	{onEKS + withL4 + "operator: {version: v24.9.0}", "v24.9.0 is too old"},
	{onEKS + withL4 + "chartRepository: charts.example", `"charts.example" is not a repository's address`},
	{onGKE + withL4 + "maxMonthlyUsd: 1000", "maxMonthlyUsd: the stack can cost $1260.49 a month, which is above 1000"},
	{onGKE + withL4 + "maxMonthlyUsd: 0", "which is above 0"},
	{onGKE + withL4 + "maxMonthlyUsd: $1,000", `"$1,000" is not a number`},
	{onGKE + withL4 + "systemPool: {machineType: c3-standard-4}; maxMonthlyUsd: 9000", "9000 cannot be held to, since there is no price for pool system"},

	{onGKE + withL4 + "sample: pytorch", `sample.kind: "pytorch" is not a kind of sample`},
	{onGKE + withL4 + "sample: {pool: mian}", `sample.pool: "mian" is not a GPU pool; did you mean main?`},
	{onGKE + withL4 + "services: {web: {port: 80}}", "services.web.image: is missing"},
	{onGKE + withL4 + "services: {web: {image: 'https://ghcr.io/a/b'}}", "is not an image's name"},
	{onGKE + withL4 + aService("gpus: 0.5"), "services.web.gpus: 0.5 is not a whole number, and Kubernetes hands out whole GPUs"},
	{onGKE + withL4 + aService("gpus: 1, nvidia_com_gpu: {limits: 1}"), "services.web.gpus: is given twice"},
	{onEKS + withTwo + aService("gpus: 1"), "services.web.pool: is missing, and there are several"},
	{onEKS + withTwo + aService("gpuType: H100"), "no pool matches H100; the pools are large (4 A10G, "},
	{onEKS + withTwo + aService("nodeSelector: {team: a}"), "services.web.nodeSelector: no pool matches team=a"},
	{onEKS + withTwo + aService("pool: small, gpuType: A10G"), "no pool matches small and A10G"},
	{onEKS + withTwo + aService("pool: small, gpus: 2"), "services.web.gpus: no node offers 2 GPUs"},
	{onEKS + withL4 + aService("cpu: 4"), "services.web.cpu: no node offers 1 GPU, 4 CPUs"},
	{onGKE + withL4 + aService("memory: 16Gi"), "services.web.memory: no node offers"},
	{onGKE + withL4 + aService("memory: 16"), `"16" is not an amount of memory`},
	{onGKE + withL4 + aService("memory: 8GB"), "such as 16Gi"},
	{onGKE + withL4 + aService("gpus: 0, pool: main"), "0 puts the pod on the system pool, but pool asks for main"},
	{onGKE + withSlices + aService("gpus: 2"), "2 slices are not 2 cards"},
	{onGKE + withL4 + aService("command: python serve.py"), "services.web.command: is one string, and no shell will split it"},
	{onGKE + withL4 + aService("args: [--lr, 0.10]"), "services.web.args[1]: 0.1 was read as a number"},
	{onGKE + withL4 + aService("env: {DAY: 2026-12-25}"), "services.web.env.DAY: the value was read as a date"},
	{onGKE + withL4 + aService("env: [A=b]"), "services.web.env[0]: an item of this list needs a name (or key) and a value"},
	{onGKE + withL4 + aService("healthPath: /health"), "services.web.port: is missing"},
	{onGKE + withL4 + aService("port: 80, expose: public"), "services.web.allowedCidrs: is missing, and a public service needs it"},
	{onGKE + withL4 + aService("namespace: kube-system"), "kube-system belongs to the cluster's own parts"},
	{onGKE + withL4 + aService("") + "jobs: {web: {image: x}}", "jobs.web: web is also a service's name"},
	{onGKE + withL4 + aJob("timeout: 3600"), `jobs.train.timeout: "3600" is not a length of time`},
	{onGKE + withL4 + aJob("nodes: 3"), "jobs.train.nodes: 3 nodes are more than pool main may have (2)"},
	{onGKE + withSlices + aJob("nodes: 2"), "ranks need whole cards"},
	{onGKE + withL4 + aJob("") + "registries: {ghcr.io: {username: me}}", "needs both username and password"},

	{onGKE + withL4 + aJob("mounts: {/data: dta}") + "volumes: {data: {sizeGb: 10}}", `"dta" is not in volumes; did you mean data?`},
	{onGKE + withL4 + aJob("mounts: {data: data}") + "volumes: {data: {sizeGb: 10}}", `"data" is not a place to mount`},
	{onGKE + withL4 + "volumes: {data: {sizeGb: 10, bucket: b-1}}", "has a bucket and also a disk's sizeGb"},
	{onGKE + withL4 + "volumes: {data: {bucket: 'gs://weights'}}", "give the name alone, without gs://"},
	{onGKE + withL4 + aService("replicas: 2, mounts: {/d: data}") + "volumes: {data: {sizeGb: 10}}", "2 pods may run on different nodes, and disk data attaches to one"},
	{onGKE + withL4 + aService("mounts: {/d: data}") + aJob("mounts: {/d: data}") + "volumes: {data: {sizeGb: 10}}", "services.web and jobs.train may run on different nodes"},
	{onGKE + withL4 + aJob("mounts: {/d: data}") + "volumes: {data: {sizeGb: 10, zone: us-central1-b}}", "disk data is in us-central1-b, where pool main has no nodes"},
	{onEKS + withL4 + aJob("mounts: {/d: data}") + "volumes: {data: {sizeGb: 10}}", "set gpuPools.main.zones to [use1-az1]"},

	{onGKE + withL4 + "teams: {a: {gpus: {main: 2}}, b: {gpus: {main: 1}}}", "the guarantees in pool main add up to 3, and it has 2"},
	{onGKE + withL4 + "teams: {a: {gpus: {mian: 1}}}", `"mian" is not a GPU pool; did you mean main?`},
	{onGKE + withL4 + "teams: {a: {gpus: {main: 1}}}; " + aJob("team: a, nodes: 2"), "needs 2 GPUs at once, and team a can get at most 1 in main"},
	{onGKE + withL4 + aJob("team: "), "jobs.train.team: has no value"},
	{onGKE + withL4 + aJob("team: a"), `jobs.train.team: "a" is not in teams`},
	{onEKS + withL4 + "teams: {a: {gpus: {main: 1}, members: [me@example.com]}}", `"me@example.com" is not an IAM role or user`},
	{onGKE + withL4 + "teams: {a: {gpus: {main: 1}, members: ['group:a@example.com']}}", "set gke.securityGroup"},

	{"cloud: existing", "existing.context: is missing"},
	{onExisting + "labels: {a: b}", "labels: has no effect on an existing cluster"},
	{onExisting + "gpuPools: {main: {capacity: spot}}", "gpuPools.main.capacity: has no effect on an existing cluster"},
	{onExisting + "gpuPools: {a: {gpuType: L4}, b: {gpuType: T4}}", "cannot be told from the other pools'"},
	{onExisting + aService("pool: main"), `"main" is not described`},
	{"cloud: ovh; ovh: {region: GRA11}; " + withL4, `ovh.projectId: "" is not a Public Cloud project's ID`},
	{onOVH + aPool("gpuType: L4, capacity: spot"), "spot is not available for this pool on OVHcloud; use on-demand"},
	{onOVH + aPool("gpuType: RTX-5000"), "GRA11 has no rtx5000-28 (RTX-5000); choose another GPU, or the region GRA9"},
	{onOVH + withL4 + "volumes: {data: {bucket: weights}}", "gpukube cannot mount buckets on OVHcloud"},
	{onOVH + withL4 + "allowedCidrs: [203.0.113.0/24]", "allowedCidrs: gpukube cannot set this on OVHcloud"},
	{onRancher + aPool("machineType: p3.2xlarge"), "has been retired; use T4 (g4dn.xlarge), L4 (g6.xlarge)"},
	{onRancher + withL4 + aService("port: 80, expose: internal"), "gpukube cannot make internal services on Rancher"},
	{"cloud: rancher; rancher: {region: us-east-1}; " + withL4, "rancher.cloudCredentialId: is missing"},
}

// tryProgram runs the program as Pulumi would, with every key also in the environment.
func tryProgram(t *testing.T, source stackconfig.Source) *mocktest.Result {
	all, err := json.Marshal(source.Values)
	require.NoError(t, err)
	t.Setenv(pulumi.EnvConfig, string(all))
	return mocktest.Try(t, Run, source.Values)
}

func TestWrongConfigIsRefusedByThePlanAndBeforeAnyResource(t *testing.T) {
	for _, wrong := range wrongConfigs {
		t.Run(wrong.message, func(t *testing.T) {
			source := parse(wrong.config)
			assert.ErrorContains(t, plan.New(source).Problems.Err(), wrong.message)

			result := tryProgram(t, source)
			assert.ErrorContains(t, result.Err, wrong.message)
			assert.Empty(t, result.Resources)
		})
	}
}

func TestAllFaultsAreReportedAtOnceAndEachOnce(t *testing.T) {
	p := plan.New(parse(onGKE + "gpuPools: {a: {gpuType: L5, maxNodes: many}, b: {gpuType: L4, minNodes: 2, maxNodes: 1}}; networkCidr: 10.0.0.0; " +
		aService("pool: a, port: 70000") + aJob("gpuType: L5")))
	var paths []string
	for _, found := range p.Problems {
		if found.Severity == "error" {
			paths = append(paths, found.Path)
		}
	}
	assert.ElementsMatch(t, []string{"gpuPools.a.maxNodes", "gpuPools.a.gpuType", "gpuPools.b.minNodes", "networkCidr", "services.web.port"}, paths)
}

func TestStacksBeyondTheLimitsAreRefused(t *testing.T) {
	many := func(key string, n int, value string) string {
		entries := make([]string, n)
		for i := range entries {
			entries[i] = fmt.Sprintf("n%d: %s", i, value)
		}
		return key + ": {" + strings.Join(entries, ", ") + "}; "
	}
	for config, message := range map[string]string{
		onGKE + many("gpuPools", 501, "{gpuType: L4, maxNodes: 1}"):   "gpuPools: 501 pools are more than the limit of 500",
		onGKE + withL4 + many("jobs", 5001, "{image: x}"):             "5001 services and jobs are more than the limit of 5000",
		onGKE + withL4 + "clusterName: " + strings.Repeat("x", 1<<20): "larger than the limit of 1 MB",
	} {
		assert.ErrorContains(t, plan.New(parse(config)).Problems.Err(), message)
	}
}
