// Package stackconfig reads a stack's config strictly, but in any of the ways that people type it.
//
// The comments on the fields below are also the manual's reference and the editor's help.
package stackconfig

import (
	"time"

	"github.com/gpukube/gpukube/components/gpu"
)

// Config holds the gpukube: keys of a stack.
type Config struct {
	// Cloud is gke (or gcp), eks (or aws), ovh, rancher or existing. It is required.
	Cloud string `json:"cloud"`
	// GPUPools holds the pools by name; system is reserved. A GPU's name alone, such as L4, is one pool
	// called main, of 0 to 2 nodes. It is required, except on an existing cluster.
	GPUPools Pools `json:"gpuPools"`
	// SystemPool runs the operator, DNS and workloads without GPUs. Left out, it is one small node, free to grow to two.
	SystemPool gpu.SystemPool `json:"systemPool"`
	// ClusterName is the name in the cloud; a change replaces the cluster. Left out, it is made from the stack's name.
	ClusterName string `json:"clusterName"`
	// KubernetesVersion is a minor in quotes, such as "1.35"; on Rancher also a full release. Left out, it
	// is the catalog's minor at creation, and is then left alone.
	KubernetesVersion string `json:"kubernetesVersion"`
	// NetworkCIDR is the range of a VPC that gpukube makes: /16 to /20, and on GKE up to /12. A change replaces the cluster. Left out, it is 10.0.0.0/16.
	NetworkCIDR string `json:"networkCidr"`
	// AllowedCIDRs lists who may reach the API server. Left out, anyone with credentials may.
	AllowedCIDRs []string `json:"allowedCidrs"`
	// PrivateEndpoint leaves the API server without a public address.
	PrivateEndpoint bool `json:"privateEndpoint"`
	// Labels are put on every billable resource that takes labels or tags. On EKS a change recycles the nodes.
	Labels map[string]string `json:"labels"`
	// DeletionProtection guards the control plane, and not the pools, against destroy and replacement.
	DeletionProtection bool `json:"deletionProtection"`

	// GKE holds what only GKE has. Left out, gpukube makes a VPC.
	GKE GKE `json:"gke"`
	// EKS holds what only EKS has. Left out, gpukube makes a VPC with one NAT, and the deployer is the admin.
	EKS EKS `json:"eks"`
	// OVH says where on OVHcloud the cluster is.
	OVH OVH `json:"ovh"`
	// Rancher says where on EC2 a Rancher server builds the cluster.
	Rancher Rancher `json:"rancher"`
	// Existing names a cluster that you already have.
	Existing Existing `json:"existing"`

	// Operator sets up the NVIDIA GPU Operator. Left out, it is on, at a pinned version.
	Operator Operator `json:"operator"`
	// ChartRepository is one mirror, https:// or oci://, that serves every chart. Left out, each comes from its own.
	ChartRepository string `json:"chartRepository"`
	// Sample proves a GPU: cuda, tensorflow, none, or a block. Left out, it is cuda on the smallest GPU, awaited.
	Sample Sample `json:"sample"`
	// Services holds the workloads that keep running, by name.
	Services map[string]Service `json:"services"`
	// Jobs holds the workloads that run to their end, by name.
	Jobs map[string]Job `json:"jobs"`
	// Registries holds credentials for private images, by host. Nodes need none for their own cloud's registry.
	Registries map[string]Registry `json:"registries"`
	// Volumes holds disks and buckets by name.
	Volumes map[string]Volume `json:"volumes"`
	// Teams holds the teams by name. Each gets a namespace and a queue.
	Teams map[string]gpu.Team `json:"teams"`
	// Queue tunes the admission of multi-node jobs and of the teams' workloads.
	Queue Queue `json:"queue"`
	// MaxMonthlyUSD fails the preview where the cost ceiling is above it, or unknown.
	MaxMonthlyUSD *float64 `json:"maxMonthlyUsd"`
}

// Pools is a map of pools that may also be written as one GPU's name.
type Pools map[string]gpu.Pool

// GKE is the gke block.
type GKE struct {
	// Network is your own VPC, by name or self link. It needs Cloud NAT.
	Network string `json:"network"`
	// Subnetwork is the subnetwork of that VPC for the nodes.
	Subnetwork string `json:"subnetwork"`
	// PodRange names its secondary range for pods. Left out, GKE makes one.
	PodRange string `json:"podRange"`
	// ServiceRange names its secondary range for services. Left out, GKE makes one.
	ServiceRange string `json:"serviceRange"`
	// MasterCIDR is the control plane's private /28, which cannot be changed later. Left out, it is 172.16.0.0/28.
	MasterCIDR string `json:"masterCidr"`
	// SecurityGroup is the address gke-security-groups@ and your domain. Teams need it to have groups as members.
	SecurityGroup string `json:"securityGroup"`
}

// EKS is the eks block.
type EKS struct {
	// Subnets maps zones, by name or ID, to private subnets of your own VPC. At least two are needed.
	Subnets map[string]string `json:"subnets"`
	// NATPerZone gives each zone its own NAT gateway, so that the loss of one zone spares the others.
	NATPerZone bool `json:"natPerZone"`
	// AdminRoleARNs lists further admins. Do not list whoever creates the cluster, who is one already.
	AdminRoleARNs []string `json:"adminRoleArns"`
	// PermissionsBoundary is a policy's ARN, set on every role that gpukube makes.
	PermissionsBoundary string `json:"permissionsBoundary"`
}

// OVH is the ovh block.
type OVH struct {
	// ProjectID is the Public Cloud project. It is required.
	ProjectID string `json:"projectId"`
	// Region is a region such as GRA11. It is required.
	Region string `json:"region"`
	// ClusterID adds the pools to that cluster, which destroy leaves alone. Left out, gpukube makes one.
	ClusterID string `json:"clusterId"`
}

// Rancher is the rancher block.
type Rancher struct {
	// CloudCredentialID is an EC2 credential that Rancher holds. It is required, unless the keys are given.
	CloudCredentialID string `json:"cloudCredentialId"`
	// AccessKey is an AWS access key, from which gpukube makes a credential. Set it as a secret.
	AccessKey Sensitive `json:"accessKey"`
	// SecretKey is the secret that goes with the access key. Set it as a secret.
	SecretKey Sensitive `json:"secretKey"`
	// Region is an AWS region. It is required.
	Region string `json:"region"`
	// Zone is the subnet's zone. It is required.
	Zone string `json:"zone"`
	// VPCID is the nodes' VPC. It is required.
	VPCID string `json:"vpcId"`
	// SubnetID is the nodes' subnet. It is required.
	SubnetID string `json:"subnetId"`
	// AMI is a plain Ubuntu 22.04 or 24.04 image of that region. It is required.
	AMI string `json:"ami"`
	// SecurityGroups lists the nodes' groups by name. It is required.
	SecurityGroups []string `json:"securityGroups"`
	// ControlPlaneNodes is the number of nodes for the control plane and etcd: 1, 3, 5 or 7. Left out, it is 1.
	ControlPlaneNodes int `json:"controlPlaneNodes"`
}

// Existing is the existing block.
type Existing struct {
	// Kubeconfig is a file's path, or its text as a secret. Left out, the context is looked up where kubectl looks.
	Kubeconfig Sensitive `json:"kubeconfig"`
	// Context is the context to use. It is required without a kubeconfig; with one, it is that file's current one.
	Context string `json:"context"`
	// Platform decides who installs the driver: gke, eks, rke2, ovh or generic. Left out, it is generic.
	Platform gpu.Platform `json:"platform"`
	// NodeFeatureDiscovery says that the cluster runs Node Feature Discovery already, so that the operator installs no second one.
	NodeFeatureDiscovery bool `json:"nodeFeatureDiscovery"`
}

// Operator is the operator block.
type Operator struct {
	// Enabled installs the operator. Left out, it is true. With false, GKE runs its own driver and device plugin.
	Enabled *bool `json:"enabled"`
	// Version is the chart's version. Left out, it is the one that this release of gpukube pins.
	Version string `json:"version"`
	// Values are Helm values, merged over gpukube's.
	Values HelmValues `json:"values"`
}

// Sample is the sample block.
type Sample struct {
	// Kind is cuda, tensorflow or none. Left out, it is cuda.
	Kind string `json:"kind"`
	// Pool is where it runs. Left out, it is the pool with the smallest GPU.
	Pool string `json:"pool"`
	// Image is a copy of the kind's image, for a cluster that cannot reach the original.
	Image string `json:"image"`
	// Wait makes pulumi up wait until the GPU is proved. Left out, it is true.
	Wait *bool `json:"wait"`
	// Rerun runs the sample again whenever it changes.
	Rerun Token `json:"rerun"`
}

// Workload holds the keys that services and jobs share.
type Workload struct {
	// Image is the container image. It is required.
	Image string `json:"image"`
	// Command replaces the image's entry point. No shell is involved.
	Command Words `json:"command"`
	// Args are the program's arguments, which arrive as typed.
	Args Words `json:"args"`
	// Env holds variables by name. Set a secret one with pulumi config set --secret --path.
	Env map[string]Sensitive `json:"env"`
	// EnvFrom lists Secrets of the namespace whose keys all become variables.
	EnvFrom []string `json:"envFrom"`
	// ServiceAccount is an account that exists in the namespace. Left out, a pod with a bucket gets its own.
	ServiceAccount string `json:"serviceAccount"`
	// GPUs is the number of GPUs for each pod; 0 runs on the system pool. Left out, it is 1.
	GPUs *int `json:"gpus"`
	// CPU is what each pod is guaranteed, such as 2 or 500m; it may use more. Left out, it is 100m.
	CPU Quantity `json:"cpu"`
	// Memory is each pod's guarantee and limit, such as 16Gi. Left out, it is 256Mi with no limit.
	Memory Quantity `json:"memory"`
	// Mounts maps paths in the container to the names of volumes.
	Mounts map[string]string `json:"mounts"`
	// Namespace is the pods' namespace, which is made where it is missing. Left out, it is default.
	Namespace string `json:"namespace"`
	// Team runs the workload in that team's namespace, under its quota.
	Team string `json:"team"`
	// Pool names the pool to run on. With one pool, no place is needed.
	Pool string `json:"pool"`
	// GPUType places the pods on the pools with that card.
	GPUType gpu.Type `json:"gpuType"`
	// NodeSelector places the pods by labels, also by those that an empty pool does not have yet.
	NodeSelector map[string]string `json:"nodeSelector"`
}

// Service is an entry of services.
type Service struct {
	Workload
	// Replicas is the number of pods. Left out, it is 1.
	Replicas *int `json:"replicas"`
	// Port is where the program listens. It gets a Kubernetes Service of the same name and port.
	Port int `json:"port"`
	// HealthPath is a path that answers 200 once the program is ready. Left out, an open port counts as ready.
	HealthPath string `json:"healthPath"`
	// Expose is cluster, internal (a load balancer in the VPC) or public. Left out, it is cluster.
	Expose string `json:"expose"`
	// AllowedCIDRs lists who may call the load balancer. A public service needs it.
	AllowedCIDRs []string `json:"allowedCidrs"`
}

// Job is an entry of jobs.
type Job struct {
	Workload
	// Nodes runs one pod on each of so many nodes, admitted together. Left out, it is 1.
	Nodes int `json:"nodes"`
	// Retries is how often a failed job starts again. Left out, it is 2.
	Retries *int `json:"retries"`
	// Timeout ends the job after a time such as 90m, 12h or 3d. Left out, there is no limit.
	Timeout time.Duration `json:"timeout"`
	// Wait makes pulumi up wait for the job, and fail with it.
	Wait bool `json:"wait"`
	// Rerun runs the job again whenever it changes.
	Rerun Token `json:"rerun"`
}

// Registry is an entry of registries.
type Registry struct {
	// Username is the account's name. It is required.
	Username Sensitive `json:"username"`
	// Password is its password or token. It is required. Set it as a secret.
	Password Sensitive `json:"password"`
}

// Volume is an entry of volumes.
type Volume struct {
	// SizeGB makes a disk, which one pod can mount. It can grow later, but not shrink.
	SizeGB int `json:"sizeGb"`
	// Zone is the disk's zone. Left out, it is where its pod first runs.
	Zone string `json:"zone"`
	// Bucket names a bucket that exists, which any number of pods can mount without keys.
	Bucket string `json:"bucket"`
	// ReadOnly mounts the bucket, and grants access to it, for reading only.
	ReadOnly bool `json:"readOnly"`
	// Namespace is where the volume can be mounted. Left out, it is that of the workloads which mount it.
	Namespace string `json:"namespace"`
}

// Queue is the queue block.
type Queue struct {
	// StartTimeout is how long an admitted job may take to start all its pods before it gives its GPUs
	// back and queues again. Left out, it is 45m; 60m on Rancher and 150m on OVHcloud.
	StartTimeout time.Duration `json:"startTimeout"`
}

type (
	// Sensitive is text that may be a secret, and that no message repeats.
	Sensitive string
	// Quantity is an amount, which may be written as a number.
	Quantity string
	// Token is a value that is only ever compared with its predecessor.
	Token string
	// Words is a program's argument list.
	Words []string
	// HelmValues is a tree whose shape only the chart knows.
	HelmValues map[string]any
)
