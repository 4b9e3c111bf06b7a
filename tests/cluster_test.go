//go:build sandbox

package tests

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/tests/harness"
)

func kubeconfigCalls(t *testing.T, s liveStack, command string) {
	text := s.outputs.Text("kubeconfig")
	assert.Contains(t, text, "command: "+command+"\n")
	for _, stored := range []string{"auth-provider", "token:", "client-key"} {
		assert.NotContains(t, text, stored)
	}
}

func gkeIsPrivateAndScalesFromZero(t *testing.T, s liveStack) {
	kubeconfigCalls(t, s, "gke-gcloud-auth-plugin")
	cluster, pool := s.state.One("gcp:container/cluster:Cluster", "").Inputs, s.state.One("NodePool", "main")
	assert.Equal(t, "us-central1-a", cluster.Text("location"))
	assert.Equal(t, true, cluster.Get("privateClusterConfig.enablePrivateNodes"))
	assert.Equal(t, "demo-project.svc.id.goog", cluster.Text("workloadIdentityConfig.workloadPool"))
	assert.Equal(t, s.state.One("Account", "nodes").Outputs.Text("email"), pool.Inputs.Text("nodeConfig.serviceAccount"))
	assert.Equal(t, 0.0, pool.Inputs.Get("autoscaling.totalMinNodeCount"))
	assert.Equal(t, true, pool.Inputs.Get("management.autoRepair"))
	assert.Equal(t, true, pool.Inputs.Get("management.autoUpgrade"))
	assert.Nil(t, s.state.One("NodePool", "system").Inputs.Get("nodeConfig.taints"))
	assert.True(t, s.state.DependsOn(pool, s.state.One("NodePool", "system")))
	assert.True(t, s.state.DependsOn(pool, s.state.One("RouterNat", "")))
	assert.Less(t, s.outputs.Get("monthlyUsd.idle"), 135.0)
}

func eksIsPrivateAndScalesFromZero(t *testing.T, s liveStack) {
	kubeconfigCalls(t, s, "aws")
	group, template := s.state.One("NodeGroup", "main"), s.state.One("LaunchTemplate", "main").Inputs
	assert.Equal(t, 0.0, group.Inputs.Get("scalingConfig.minSize"))
	assert.Equal(t, "l4", group.Inputs.Text(`labels["k8s.amazonaws.com/accelerator"]`))
	assert.Equal(t, "required", template.Text("metadataOptions.httpTokens"))
	assert.Equal(t, "true", template.Text("blockDeviceMappings[0].ebs.encrypted"))
	assert.Equal(t, 200.0, template.Get("blockDeviceMappings[0].ebs.volumeSize"))
	var private []any
	for _, subnet := range s.state.All("Subnet", "private") {
		private = append(private, subnet.ID)
	}
	assert.Subset(t, private, group.Inputs.Get("subnetIds"))
	assert.True(t, s.state.DependsOn(group, s.state.One("NatGateway", "")))
	assert.True(t, s.state.DependsOn(group, s.state.One("Addon", "vpc-cni")))
	assert.True(t, s.state.DependsOn(s.state.One("Addon", "coredns"), s.state.One("NodeGroup", "system")))
	assert.Empty(t, s.state.All("Addon", "csi"), "no volume needs a driver")
	assert.Less(t, s.outputs.Get("monthlyUsd.idle"), 150.0)
}

func autoscalerCanWakeAnEmptyPool(t *testing.T, s liveStack) {
	assert.Contains(t, s.state.One("RolePolicy", "autoscaler").Inputs.Text("policy"), "eks:DescribeNodegroup")
	sample := harness.Pods(t, "default", "app.kubernetes.io/name=gpukube-sample")[0]
	var atBoot map[string]string
	s.state.One("NodeGroup", "main").Inputs.Decode(t, "labels", &atBoot)
	require.NotEmpty(t, sample.Spec.NodeSelector)
	assert.Subset(t, atBoot, sample.Spec.NodeSelector)

	found := harness.List[appsv1.Deployment](t, "deployments", "kube-system", "app.kubernetes.io/name=aws-cluster-autoscaler")
	require.Len(t, found, 1)
	pod := found[0].Spec.Template.Spec
	container := pod.Containers[0]
	assert.Equal(t, s.state.One("PodIdentityAssociation", "autoscaler").Inputs.Text("serviceAccount"), pod.ServiceAccountName)
	assert.Contains(t, container.Env, corev1.EnvVar{Name: "AWS_REGION", Value: "us-east-1"})
	values := s.state.One("Release", "autoscaler").Inputs
	assert.True(t, strings.HasSuffix(container.Image, ":"+values.Text("values.image.tag")), container.Image)
	assert.Contains(t, container.Image, ":v"+s.state.One("aws:eks/cluster:Cluster", "").Outputs.Text("version")+".")
	flags := []string{"--cloud-provider=aws", "--node-group-auto-discovery=asg:tag=k8s.io/cluster-autoscaler/enabled,k8s.io/cluster-autoscaler/" + s.outputs.Text("clusterName")}
	var extra map[string]string
	values.Decode(t, "values.extraArgs", &extra)
	for flag, value := range extra {
		flags = append(flags, "--"+flag+"="+value)
	}
	assert.Subset(t, container.Command, flags)
}

// onlyInputs is the inputs of the one step that matches.
func onlyInputs(t *testing.T, result harness.Result, token, name string) harness.Properties {
	t.Helper()
	steps := result.Steps.Of(token, name)
	require.Len(t, steps, 1, "%s %s", token, name)
	return steps[0].Inputs
}

func TestARegionalGKEClusterInYourOwnVPCRunsGPUsWithoutTheOperator(t *testing.T) {
	t.Parallel()
	if !harness.Enter(t) {
		return
	}
	s := bringUp(harness.NewStack(t, `
config:
  gcp:project: demo-project
  gcp:region: us-central1
  gpukube:cloud: gke
  gpukube:clusterName: research
  gpukube:kubernetesVersion: "1.36"
  gpukube:privateEndpoint: true
  gpukube:allowedCidrs: [10.8.0.0/16]
  gpukube:labels: {owner: ml}
  gpukube:gke: {network: corp, subnetwork: corp-gpu, podRange: corp-pods, serviceRange: corp-services, masterCidr: 172.16.1.0/28}
  gpukube:systemPool: {machineType: e2-standard-4, capacity: spot, maxNodes: 3}
  gpukube:operator: {enabled: false}
  gpukube:gpuPools:
    main: {gpuType: L4, maxNodes: 2, diskSizeGb: 500, taints: ["nvidia.com/gpu=true:NoSchedule"]}
`))
	cluster, pool := s.state.One("gcp:container/cluster:Cluster", "").Inputs, s.state.One("NodePool", "main").Inputs
	for path, want := range map[string]any{
		"name": "research", "location": "us-central1", "minMasterVersion": "1.36", "network": "corp", "subnetwork": "corp-gpu", "resourceLabels.owner": "ml",
		"ipAllocationPolicy.clusterSecondaryRangeName": "corp-pods", "ipAllocationPolicy.servicesSecondaryRangeName": "corp-services",
		"privateClusterConfig.enablePrivateEndpoint": true, "privateClusterConfig.masterIpv4CidrBlock": "172.16.1.0/28",
		"masterAuthorizedNetworksConfig.cidrBlocks[0].cidrBlock": "10.8.0.0/16", "addonsConfig.gcsFuseCsiDriverConfig.enabled": false,
	} {
		assert.Equal(t, want, cluster.Get(path), path)
	}
	for path, want := range map[string]any{
		// us-central1-f sells no L4.
		"nodeLocations":                 []any{"us-central1-a", "us-central1-b", "us-central1-c"},
		"autoscaling.totalMaxNodeCount": 2.0, "autoscaling.maxNodeCount": nil, "autoscaling.minNodeCount": nil, "nodeCount": nil,
		"nodeConfig.taints[0].key": gpu.Resource, "nodeConfig.taints[1]": nil, "nodeConfig.diskSizeGb": 500.0,
		"nodeConfig.guestAccelerators[0].gpuDriverInstallationConfig.gpuDriverVersion": "LATEST",
		"nodeConfig.labels.gke-no-default-nvidia-gpu-device-plugin":                    nil,
	} {
		assert.Equal(t, want, pool.Get(path), path)
	}
	system := s.state.One("NodePool", "system").Inputs
	assert.Equal(t, "e2-standard-4", system.Text("nodeConfig.machineType"))
	assert.Equal(t, true, system.Get("nodeConfig.spot"))
	for _, kind := range []string{"Network", "Subnetwork", "RouterNat", "Release", "DaemonSet"} {
		assert.Empty(t, s.state.All(kind, ""), kind)
	}
	samples, _ := harness.AwaitPods(t, "default", "app.kubernetes.io/name=gpukube-sample", 1, 0)
	assert.Regexp(t, "^/usr/local/nvidia/lib64:", containerVariables(samples[0].Spec)["LD_LIBRARY_PATH"].Value)
	s.ExpectNoChanges()
}

func TestTheKeysOfAnEKSClusterPassTheProvidersValidation(t *testing.T) {
	t.Parallel()
	if !harness.Enter(t) {
		return
	}
	const boundary = "arn:aws:iam::123456789012:policy/boundary"
	made := harness.NewStack(t, `
config:
  aws:region: us-west-2
  gpukube:cloud: eks
  gpukube:clusterName: research
  gpukube:networkCidr: 10.64.0.0/18
  gpukube:allowedCidrs: [203.0.113.0/24]
  gpukube:labels: {owner: ml}
  gpukube:eks: {natPerZone: true, adminRoleArns: ["arn:aws:iam::123456789012:role/admin"], permissionsBoundary: "`+boundary+`"}
  gpukube:gpuPools: {main: {gpuType: T4, maxNodes: 4}}
`).Preview()
	cluster := onlyInputs(t, made, "aws:eks/cluster:Cluster", "")
	assert.Equal(t, "research", cluster.Text("name"))
	assert.Equal(t, []any{"203.0.113.0/24"}, cluster.Get("vpcConfig.publicAccessCidrs"))
	assert.Equal(t, "10.64.0.0/18", onlyInputs(t, made, "Vpc", "").Text("cidrBlock"))
	assert.Greater(t, len(made.Steps.Of("NatGateway", "")), 1)
	assert.Len(t, made.Steps.Of("NatGateway", ""), len(made.Steps.Of("Subnet", "private")))
	assert.Equal(t, "arn:aws:iam::123456789012:role/admin", onlyInputs(t, made, "AccessEntry", "").Text("principalArn"))
	assert.Contains(t, onlyInputs(t, made, "AccessPolicyAssociation", "").Text("policyArn"), "AmazonEKSClusterAdminPolicy")
	assert.Equal(t, "ml", onlyInputs(t, made, "LaunchTemplate", "main").Text("tagSpecifications[0].tags.owner"))
	for _, kind := range []string{"aws:eks/cluster:Cluster", "NodeGroup", "NatGateway", "Eip", "Role"} {
		require.NotEmpty(t, made.Steps.Of(kind, ""), kind)
		for _, step := range made.Steps.Of(kind, "") {
			assert.Equal(t, "ml", step.Inputs.Text("tags.owner"), step.URN)
			if kind == "Role" {
				assert.Equal(t, boundary, step.Inputs.Text("permissionsBoundary"), step.URN)
			}
		}
	}

	// In the sandbox's account, us-east-1d is use1-az3, where EKS puts no control plane.
	subnets := map[string]string{"us-east-1a": "subnet-0a", "us-east-1b": "subnet-0b", "us-east-1d": "subnet-0d"}
	var entries []string
	for _, zone := range slices.Sorted(maps.Keys(subnets)) {
		entries = append(entries, zone+": "+subnets[zone])
	}
	own := harness.NewNamedStack(t, "own", `
config:
  aws:region: us-east-1
  gpukube:cloud: eks
  gpukube:privateEndpoint: true
  gpukube:allowedCidrs: [10.8.0.0/16]
  gpukube:eks: {subnets: {`+strings.Join(entries, ", ")+`}}
  gpukube:gpuPools:
    by-name: {gpuType: T4, maxNodes: 1, zones: [us-east-1b]}
    by-id: {gpuType: T4, maxNodes: 1, zones: [use1-az6]}
`).Preview()
	cluster = onlyInputs(t, own, "aws:eks/cluster:Cluster", "")
	assert.Equal(t, false, cluster.Get("vpcConfig.endpointPublicAccess"))
	assert.ElementsMatch(t, []any{"subnet-0a", "subnet-0b"}, cluster.Get("vpcConfig.subnetIds"))
	assert.Equal(t, []any{"10.8.0.0/16"}, onlyInputs(t, own, "SecurityGroupRule", "api").Get("cidrBlocks"))
	assert.Equal(t, []any{"subnet-0b"}, onlyInputs(t, own, "NodeGroup", "by-name").Get("subnetIds"))
	assert.Equal(t, []any{"subnet-0a"}, onlyInputs(t, own, "NodeGroup", "by-id").Get("subnetIds"))
	for _, kind := range []string{"Vpc", "Subnet", "NatGateway"} {
		assert.Empty(t, own.Steps.Of(kind, ""), kind)
	}
}

func TestABadConfigReportsEveryFaultAndRegistersNothing(t *testing.T) {
	t.Parallel()
	if !harness.Enter(t) {
		return
	}
	for name, tc := range map[string]struct {
		config string
		says   []string
	}{
		"gke": {`{"gcp:region": us-central1, "gpukube:cloud": gke, "gpukube:sampel": none, "gpukube:gpuPools": {main: {gpuType: L4, maxNodes: 2, zones: [us-central1-f]}}}`,
			[]string{"gcp:project: is missing", "did you mean sample", "us-central1-f has no L4; use us-central1-a, us-central1-b or us-central1-c"}},
		"eks": {`{"aws:region": us-east-1, "gpukube:cloud": eks, "gpukube:gpuPools": L4, "gpukube:operator": {values: {driver: {enabled: true}}},
  "gpukube:services": {kubernetes: {image: "chat:1", port: 443}}}`,
			[]string{"operator.values.driver.enabled: ", "no driver for Amazon Linux", "services.kubernetes: the name kubernetes is taken"}},
	} {
		stack := harness.NewNamedStack(t, name, "config: "+tc.config)
		result, err := stack.TryUp()
		for _, text := range tc.says {
			assert.ErrorContains(t, err, text)
		}
		assert.Equal(t, []string{"create Stack gpukube-" + name}, result.Steps.Lines())
	}
	assert.Empty(t, harness.CloudResources(t))
}
