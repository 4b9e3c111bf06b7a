package rancher

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/gpu"
)

// The provider's resources, as far as gpukube uses them. They are written out here so that nobody has
// to compile the provider's SDK; tests hold them to its schema.

const (
	credentialToken = "rancher2:index/cloudCredential:CloudCredential"
	machineToken    = "rancher2:index/machineConfigV2:MachineConfigV2"
	rkeClusterToken = "rancher2:index/clusterV2:ClusterV2"
)

// withPlugin names no address, since this plugin comes from Pulumi's own default one.
func withPlugin(opts ...pulumi.ResourceOption) []pulumi.ResourceOption {
	return append(opts, pulumi.Version("12.1.1"))
}

type credentialInputs struct {
	EC2 struct {
		AccessKey pulumi.StringInput `json:"accessKey"`
		SecretKey pulumi.StringInput `json:"secretKey"`
		Region    string             `json:"defaultRegion"`
	} `json:"amazonec2CredentialConfig"`
}

type machineInputs struct {
	Name string    `json:"generateName"`
	EC2  ec2Config `json:"amazonec2Config"`
}

type ec2Config struct {
	Region         string             `json:"region"`
	Zone           string             `json:"zone"`
	VPC            pulumi.StringInput `json:"vpcId"`
	Subnet         pulumi.StringInput `json:"subnetId"`
	AMI            pulumi.StringInput `json:"ami"`
	SecurityGroups pulumi.StringArray `json:"securityGroups"`
	InstanceType   string             `json:"instanceType"`
	RootSizeGB     string             `json:"rootSize"`
	VolumeType     string             `json:"volumeType"`
	Encrypted      bool               `json:"encryptEbsVolume"`
	HTTPTokens     string             `json:"httpTokens"`
	// Tags is keys and values in turn, with commas between.
	Tags string `json:"tags,omitzero"`
}

type machineState struct {
	pulumi.CustomResourceState
	Kind pulumi.StringOutput `pulumi:"kind"`
	Name pulumi.StringOutput `pulumi:"name"`
}

type clusterInputs struct {
	Name       string             `json:"name"`
	Version    string             `json:"kubernetesVersion"`
	Credential pulumi.StringInput `json:"cloudCredentialSecretName"`
	RKE        struct {
		Pools []machinePool `json:"machinePools"`
	} `json:"rkeConfig"`
}

type machinePool struct {
	Name       string             `json:"name"`
	Credential pulumi.StringInput `json:"cloudCredentialSecretName"`
	Machine    struct {
		Kind pulumi.StringInput `json:"kind"`
		Name pulumi.StringInput `json:"name"`
	} `json:"machineConfig"`
	Quantity     int  `json:"quantity"`
	ControlPlane bool `json:"controlPlaneRole"`
	Etcd         bool `json:"etcdRole"`
	Worker       bool `json:"workerRole"`
	Drain        bool `json:"drainBeforeDelete"`
	// NodeLabels reach the nodes, which the provider's plain labels do not.
	NodeLabels map[string]string `json:"machineLabels,omitzero"`
	Taints     []gpu.Taint       `json:"taints,omitzero"`
}

type clusterState struct {
	pulumi.CustomResourceState
	Name       pulumi.StringOutput `pulumi:"name"`
	Kubeconfig pulumi.StringOutput `pulumi:"kubeConfig"`
	V1ID       pulumi.StringOutput `pulumi:"clusterV1Id"`
}
