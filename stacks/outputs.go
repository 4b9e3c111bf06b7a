package stacks

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/place"
	"github.com/gpukube/gpukube/internal/pool"
	"github.com/gpukube/gpukube/internal/team"
	"github.com/gpukube/gpukube/internal/untyped"
)

// outputs is what a stack exports. Users' programs read it, so it only ever grows.
type outputs struct {
	// ClusterName is the name in the cloud; on an existing cluster, the name in the kubeconfig.
	ClusterName pulumi.StringInput `json:"clusterName"`
	// Endpoint is the API server's address.
	Endpoint pulumi.StringInput `json:"endpoint"`
	// Kubeconfig is a secret, which --show-secrets prints. It is empty for an existing cluster that a context alone names.
	Kubeconfig pulumi.StringInput `json:"kubeconfig"`
	// GPUPools holds each pool by name, with the selector and tolerations to paste into a pod.
	GPUPools map[string]poolOutput `json:"gpuPools"`
	// Sample is the job that proves a GPU, unless it is turned off.
	Sample workloadOutput `json:"sample,omitzero"`
	// Services holds each service by name, with the address to call and a command that shows its logs.
	Services map[string]workloadOutput `json:"services"`
	// Jobs holds each job by name.
	Jobs map[string]workloadOutput `json:"jobs"`
	// Volumes holds each volume by name, with what destroy leaves of it.
	Volumes map[string]volumeOutput `json:"volumes"`
	// Teams holds each team by name, with a Job in YAML that its members can apply as it is.
	Teams map[string]teamOutput `json:"teams"`
	// MonthlyUSD is the estimated cost of a month. An amount that is unknown is left out.
	MonthlyUSD struct {
		Idle *catalog.USD `json:"idle,omitzero"`
		Max  *catalog.USD `json:"max,omitzero"`
	} `json:"monthlyUsd"`
}

type poolOutput struct {
	MachineType  string            `json:"machineType"`
	GPUType      gpu.Type          `json:"gpuType"`
	GPUsPerNode  int               `json:"gpusPerNode"`
	NodeSelector map[string]string `json:"nodeSelector"`
	Tolerations  []pool.Toleration `json:"tolerations"`
}

type workloadOutput struct {
	Name      string             `json:"name"`
	Namespace string             `json:"namespace"`
	Pools     []string           `json:"pools"`
	Address   pulumi.StringInput `json:"address,omitzero"`
	// Logs is a command that shows them.
	Logs string `json:"logs"`
}

type volumeOutput struct {
	Claim     pulumi.StringInput `json:"claim"`
	Namespace string             `json:"namespace"`
	// AfterDestroy is shown by pulumi destroy, which runs no code of ours that could say it.
	AfterDestroy string `json:"afterDestroy"`
}

type teamOutput struct {
	Namespace string `json:"namespace"`
	Queue     string `json:"queue"`
	Job       string `json:"job"`
}

func newWorkloadOutput(kind, name, namespace string, pools []string) workloadOutput {
	return workloadOutput{Name: name, Namespace: namespace, Pools: pools, Logs: "kubectl logs -n " + namespace + " " + kind + "/" + name}
}

func (d *deployment) export() {
	c := d.cluster
	out := outputs{
		ClusterName: c.name, Endpoint: c.endpoint, Kubeconfig: c.kubeconfig, GPUPools: map[string]poolOutput{},
		Services: map[string]workloadOutput{}, Jobs: map[string]workloadOutput{}, Volumes: map[string]volumeOutput{}, Teams: map[string]teamOutput{},
	}
	for name, nodes := range c.target.Pools {
		out.GPUPools[name] = poolOutput{nodes.MachineType, nodes.GPUType, nodes.GPUsPerNode, nodes.Selector, pool.Tolerations(nodes)}
	}
	if s := d.sample; s != nil {
		out.Sample = newWorkloadOutput("job", s.Name, s.Namespace, s.Pools)
	}
	for name, s := range d.services {
		service := newWorkloadOutput("deployment", s.Name, s.Namespace, s.Pools)
		service.Address = s.Address
		out.Services[name] = service
	}
	for name, j := range d.jobs {
		out.Jobs[name] = newWorkloadOutput("job", j.Name, j.Namespace, j.Pools)
	}
	for name, v := range d.volumes {
		out.Volumes[name] = volumeOutput{v.Claim, v.Namespace, remains(d.plan.Claims[name].Volume)}
	}
	for name := range d.plan.Teams {
		out.Teams[name] = teamOutput{name, team.Queue, d.queues.Manifests[name]}
	}
	if total := d.plan.Cost.Total(); total.Idle.Known() {
		if out.MonthlyUSD.Idle = &total.Idle; total.Max.Known() {
			out.MonthlyUSD.Max = &total.Max
		}
	}
	for key, value := range untyped.Map(out) {
		d.ctx.Export(key, value)
	}
}

func remains(v place.Volume) string {
	if v.IsBucket {
		return "the bucket " + *v.Bucket + " is left as it is"
	}
	return "the disk stays in the cloud and bills until you delete it; see docs/volumes.md"
}
