package mocktest

import (
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// Kubeconfig is what the mocks of OVHcloud and Rancher hand out.
const Kubeconfig = `current-context: mock
contexts: [{name: mock, context: {cluster: mock}}]
clusters: [{name: mock, cluster: {server: "https://cluster.example"}}]
`

// answers holds the look-ups' results. Zone names run against their IDs, as they may in a real account.
var answers = map[string]map[string]any{
	"getAvailabilityZones": {
		"names":   []string{"us-east-1a", "us-east-1b", "us-east-1c", "us-east-1d", "us-east-1e", "us-east-1f"},
		"zoneIds": []string{"use1-az6", "use1-az5", "use1-az4", "use1-az3", "use1-az2", "use1-az1"},
	},
	"getAddonVersion": {"version": "v1.0.0-eksbuild.1"},
	"getNodeGroups":   {"names": []string{}},
	"getServiceQuota": {"value": 1000},
	"getProject":      {"number": "123456"},
	"getSQuotaInfo":   {"dimensionsInfos": []map[string]any{{"details": []map[string]any{{"value": "1000"}}}}},
}

// outputs is a resource's inputs, and what a cloud would add to them.
func outputs(r Resource) resource.PropertyMap {
	invented := map[string]any{
		"name": r.Name, "arn": "arn:" + r.Name, "project": "mock-project", "email": r.Name + "@mock-project.iam.gserviceaccount.com",
		"endpoint": "cluster.example", "createdAt": "2026-01-01", "latestVersion": 1, "kind": "Amazonec2Config", "clusterV1Id": "c-m-1",
		"masterAuth": map[string]any{"clusterCaCertificate": "Q0E="}, "certificateAuthority": map[string]any{"data": "Q0E="},
		"kubeconfig": Kubeconfig, "kubeConfig": Kubeconfig,
	}
	if strings.HasPrefix(r.Type, "ovh:") {
		invented["status"] = "READY"
	}
	out := resource.NewPropertyMapFromMap(invented)
	for key, value := range r.Inputs {
		out[key] = value
	}
	for key, more := range map[resource.PropertyKey]map[string]any{
		"metadata": {"name": r.Name}, "vpcConfig": {"clusterSecurityGroupId": "sg-cluster", "vpcId": "vpc-id"},
	} {
		merged := resource.NewPropertyMapFromMap(more)
		if given := out[key]; given.IsObject() {
			for inner, value := range given.ObjectValue() {
				merged[inner] = value
			}
		}
		out[key] = resource.NewProperty(merged)
	}
	return out
}
