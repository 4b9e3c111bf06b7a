package ovh

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/gpukube/gpukube/components/gpu"
)

// The provider's resources, as far as gpukube uses them. They are written out here so that nobody has
// to compile the provider's SDK; tests hold them to its schema.

const (
	kubeToken     = "ovh:CloudProject/kube:Kube"
	nodePoolToken = "ovh:CloudProject/kubeNodePool:KubeNodePool"
)

const (
	pluginVersion = "2.13.0"
	pluginAddress = "github://api.github.com/ovh/pulumi-ovh"
)

func withPlugin(opts ...pulumi.ResourceOption) []pulumi.ResourceOption {
	return append(opts, pulumi.Version(pluginVersion), pulumi.PluginDownloadURL(pluginAddress))
}

// pluginForReads names the plugin to a read. The SDK drops withPlugin's options there, and the engine
// would look for any version at Pulumi's own address, which does not serve this plugin.
func pluginForReads(ctx *pulumi.Context) (string, error) {
	return ctx.GetOrRegisterPackageRef("ovh:"+pluginVersion, func() (*pulumirpc.RegisterPackageRequest, error) {
		return &pulumirpc.RegisterPackageRequest{Name: "ovh", Version: pluginVersion, DownloadUrl: pluginAddress}, nil
	})
}

var secretKubeconfig = pulumi.AdditionalSecretOutputs([]string{"kubeconfig", "kubeconfigAttributes"})

type kubeInputs struct {
	Project      string `json:"serviceName"`
	Region       string `json:"region"`
	Name         string `json:"name,omitzero"`
	Version      string `json:"version,omitzero"`
	UpdatePolicy string `json:"updatePolicy,omitzero"`
}

type kubeState struct {
	pulumi.CustomResourceState
	Name       pulumi.StringOutput `pulumi:"name"`
	Kubeconfig pulumi.StringOutput `pulumi:"kubeconfig"`
}

type nodePoolInputs struct {
	Project       string             `json:"serviceName"`
	Cluster       pulumi.StringInput `json:"kubeId"`
	Flavor        string             `json:"flavorName"`
	Autoscale     bool               `json:"autoscale"`
	MonthlyBilled bool               `json:"monthlyBilled"`
	MinNodes      int                `json:"minNodes"`
	MaxNodes      int                `json:"maxNodes"`
	DesiredNodes  int                `json:"desiredNodes"`
	// UnreadySeconds is how long a node may stay unready before the autoscaler removes it.
	UnreadySeconds int `json:"autoscalingScaleDownUnreadyTimeSeconds"`
	// Template has no optional part: the provider wants even the empty ones.
	Template struct {
		Metadata struct {
			Annotations map[string]string `json:"annotations"`
			Finalizers  []string          `json:"finalizers"`
			Labels      map[string]string `json:"labels"`
		} `json:"metadata"`
		Spec struct {
			Taints        []gpu.Taint `json:"taints"`
			Unschedulable bool        `json:"unschedulable"`
		} `json:"spec"`
	} `json:"template"`
}

type nodePoolState struct {
	pulumi.CustomResourceState
	Status pulumi.StringOutput `pulumi:"status"`
}
