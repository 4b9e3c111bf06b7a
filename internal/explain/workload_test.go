package explain

import (
	"strings"
	"testing"
)

func TestServices(t *testing.T) {
	const one = `{"metadata": {"namespace": "ml", "labels": {"app.kubernetes.io/name": "llm"}},
		"spec": {"replicas": 1, "strategy": {"rollingUpdate": {"maxSurge": 0}}, "template": {"image": "v1"}}}`
	three := strings.Replace(one, `"replicas": 1`, `"replicas": 3`, 1)
	pods := func(op, inputs string, pairs ...string) edit {
		return edit{op: op, token: deploymentType, inputs: inputs, swap: pairs}
	}
	address := func(op string, pairs ...string) edit {
		return edit{op: op, token: "kubernetes:core/v1:Service", swap: pairs,
			inputs: `{"metadata": {"name": "llm"}, "spec": {"type": "LoadBalancer", "ports": [{"port": 80}]}}`}
	}
	runEdits(t, []editCase{
		{"a new image, one replica", pods("update", one, "v1", "v2"), Disruption, "service ml/llm restarts and is down until"},
		{"a new image, three replicas", pods("update", three, "v1", "v2"), Disruption, "restarts its pods in turn, and keeps serving"},
		{"a secret value in the pod", pods("update", one).with(`"detailedDiff": {"spec.template.spec.containers[0].env[1].value": {}}`), Disruption, "restarts"},
		{"more replicas", pods("update", one, `"replicas": 1`, `"replicas": 2`), None, "goes from 1 to 2 replicas."},
		{"fewer replicas", pods("update", three, `: 3`, `: 2`), Disruption, "from 3 to 2 replicas; the others stop"},
		{"no replicas", pods("update", three, `: 3`, `: 0`), Disruption, "stops serving"},
		{"deleted", pods("delete", one), Disruption, "is deleted and stops serving"},
		{"made private", address("update", "LoadBalancer", "ClusterIP"), Disruption, "service llm gets a new address"},
		{"another port", address("update", "80", "81"), Caution, "can be reached (spec.ports)"},
		{"a job's headless Service", edit{op: "delete", token: "kubernetes:core/v1:Service", inputs: `{"spec": {"clusterIP": "None"}}`}, None, "is deleted."},
	})
}

func TestJobs(t *testing.T) {
	const done = `{"status": {"conditions": [{"type": "Complete", "status": "True"}]}}`
	named := func(op, name, outputs string, pairs ...string) edit {
		return edit{op: op, token: jobType, outputs: outputs, swap: pairs,
			inputs: `{"metadata": {"labels": {"app.kubernetes.io/name": "` + name + `"}}, "spec": {"activeDeadlineSeconds": 900}}`}
	}
	runEdits(t, []editCase{
		{"replaced", named("replace", "train", ""), Disruption, "job train is replaced: if it is running it is killed"},
		{"replaced after it ended", named("replace", "train", done), Caution, "runs again from the start"},
		{"deleted", named("delete", "train", ""), Disruption, "if it is running it is killed"},
		{"deleted after it ended", named("delete", "train", done), None, "has ended"},
		{"a new deadline", named("update", "train", "", "900", "60"), Disruption, "past a new limit"},
		{"the sample", named("replace", sampleName, ""), None, "runs again to check the GPU"},
	})
}

func TestData(t *testing.T) {
	claim := func(op, class string) edit {
		return edit{op: op, token: "kubernetes:core/v1:PersistentVolumeClaim", name: "models", inputs: `{"metadata": {"name": "models-1a2b"}, "spec": {` + class + `}}`}
	}
	runEdits(t, []editCase{
		{"a disk replaced", claim("replace", `"storageClassName": "disks"`), Data, "volume models is replaced and starts empty"},
		{"a disk of the default class deleted", claim("delete", ""), Data, "billed until you delete it"},
		{"a bucket unmounted", claim("delete", `"storageClassName": ""`), None, "objects are not touched"},
		{"a bucket's volume", edit{op: "delete", token: "kubernetes:core/v1:PersistentVolume"}, None, "is deleted."},
		{"a namespace", edit{op: "delete", token: "kubernetes:core/v1:Namespace"}, Data, "that Pulumi does not manage"},
		{"the operator's namespace", edit{op: "delete", token: "kubernetes:core/v1:Namespace", inputs: `{"metadata": {"name": "gpu-operator"}}`}, None, "is deleted."},
		{"a namespace of a cluster that is not ours", edit{op: "delete", token: "kubernetes:core/v1:NamespacePatch"}, Caution, "the namespace stays"},
	})
}

func TestReleases(t *testing.T) {
	chart := func(op, name, driver string, pairs ...string) edit {
		return edit{op: op, token: releaseType, swap: pairs, inputs: `{"chart": "` + name + `", "version": "v26.7.0",
			"values": {"driver": {` + driver + `}, "mig": {"strategy": "single"}, "gfd": {"enabled": 1}}}`}
	}
	const noDriver = `"enabled": false`
	runEdits(t, []editCase{
		{"upgrade with the operator's driver", chart("update", "gpu-operator", "", "7.0", "7.3"), Disruption, "add-on gpu-operator is upgraded from v26.7.0 to v26.7.3. It installs the driver"},
		{"upgrade with the image's driver", chart("update", "gpu-operator", noDriver, "7.0", "7.3"), Caution, "not evicted"},
		{"another driver", chart("update", "gpu-operator", `"version": "580"`, "580", "595"), Disruption, "evicts GPU pods"},
		{"another value", chart("update", "gpu-operator", "", ": 1", ": 0"), Caution, "is updated (values.gfd)"},
		{"secret values", edit{op: "update", token: releaseType, inputs: `{"chart": "gpu-operator", "values": "[secret]"}`, extra: `"diffReasons": ["values"]`},
			Disruption, "evicts GPU pods"},
		{"MIG strategy", chart("update", "gpu-operator", noDriver, "single", "mixed"), Disruption, "other resource names"},
		{"operator removed", chart("delete", "gpu-operator", noDriver), Disruption, "nodes stop offering GPUs"},
		{"Kueue upgraded", chart("update", "oci://registry.k8s.io/kueue/charts/kueue", "", "7.0", "7.3"), None, "add-on kueue is upgraded"},
		{"autoscaler removed", chart("delete", "cluster-autoscaler", ""), Caution, "neither grow nor shrink"},
		{"a chart of the user's own", chart("update", "ray", "", "7.0", "7.3"), Disruption, "may restart"},
	})
}

func TestSupportingResources(t *testing.T) {
	runEdits(t, []editCase{
		{"the Kubernetes provider replaced", edit{op: "replace", token: "pulumi:providers:kubernetes"}, Disruption, "gpu (kubernetes provider) is replaced: Pulumi takes it for another cluster"},
		{"a provider dropped", edit{op: "delete", token: "pulumi:providers:aws"}, None, "is deleted."},
		{"a subnet", edit{op: "replace", token: "aws:ec2/subnet:Subnet"}, Disruption, "lose connections"},
		{"a role binding", edit{op: "delete", token: "gcp:projects/iAMMember:IAMMember"}, Caution, "loses that access"},
		{"a job's Secret", edit{op: "replace", token: "kubernetes:core/v1:Secret"}, Caution, "keep the values that they started with"},
		{"a service's Secret", edit{op: "replace", token: "kubernetes:core/v1:Secret", inputs: `{"metadata": {"annotations": {"pulumi.com/autonamed": "true"}}}`},
			None, "is replaced."},
		{"a queue", edit{op: "delete", token: "kubernetes:kueue.x-k8s.io/v1beta2:ClusterQueue"}, Caution, "queued ones do not start"},
		{"a guarantee", edit{op: "update", token: "kubernetes:kueue.x-k8s.io/v1beta2:ClusterQueue", inputs: `{"spec": {"resourceGroups": [4]}}`, swap: swap("4", "2")},
			Caution, "can be preempted"},
		{"the wait for Kueue", edit{op: "delete", token: "kubernetes:apps/v1:DeploymentPatch"}, None, "is deleted."},
		{"a team's role", edit{op: "delete", token: "kubernetes:rbac.authorization.k8s.io/v1:Role"}, Caution, "loses that access"},
		{"a member", edit{op: "update", token: "kubernetes:rbac.authorization.k8s.io/v1:RoleBinding", inputs: `{"subjects": ["ann"]}`, swap: swap("ann", "bo")},
			Caution, "no longer a member"},
		{"a zone's own NAT", edit{op: "update", token: "aws:ec2/route:Route", inputs: `{"natGatewayId": "nat-1"}`, swap: swap("1", "2")}, Disruption, "connections"},
		{"a storage class", edit{op: "replace", token: "kubernetes:storage.k8s.io/v1:StorageClass"}, None, "is replaced."},
		{"an unknown type", edit{op: "delete", token: "gcp:sql/databaseInstance:DatabaseInstance"}, Disruption, "does not know this type"},
	})
}
