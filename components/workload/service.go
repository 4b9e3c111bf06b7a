package workload

import (
	"time"

	appsv1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/apps/v1"
	corev1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/core/v1"
	metav1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/meta/v1"
	policyv1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/policy/v1"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/component"
	"github.com/gpukube/gpukube/internal/kube"
	"github.com/gpukube/gpukube/internal/place"
)

const serviceToken = "gpukube:workload:Service"

// loadTime is how long a program may take to fetch and load its model.
const loadTime = time.Hour

// Expose says who can reach a service.
type Expose string

// The ways to expose a service.
const (
	// ExposeCluster is for pods of the same cluster.
	ExposeCluster Expose = place.ExposeCluster
	// ExposeInternal is a load balancer in the VPC.
	ExposeInternal Expose = place.ExposeInternal
	// ExposePublic is a load balancer on the internet.
	ExposePublic Expose = place.ExposePublic
)

// ServiceArgs asks for pods that keep running.
type ServiceArgs struct {
	Target gpu.Target
	// Image is required.
	Image pulumi.StringInput
	// Registry holds the credentials for Image, where the nodes' own are not enough.
	Registry *Registry
	// Command and Args arrive as written: no shell is involved, and $(NAME) is not expanded.
	Command, Args []string
	// Env goes in the pod's spec, and SecretEnv through a Secret.
	Env, SecretEnv pulumi.StringMap
	// EnvFrom lists Secrets of the namespace whose keys all become variables.
	EnvFrom []string
	// ServiceAccount is one that exists. Left out, a pod with a bucket gets its own, named as the component is.
	ServiceAccount string
	// GPUs is the number of GPUs for each pod; 0 runs on the system pool. Left out, it is 1.
	GPUs *int
	// CPU is what each pod is guaranteed, such as "2". Memory, such as "16Gi", is also its limit.
	CPU, Memory string
	// Mounts maps paths in the container to volumes of the same namespace.
	Mounts map[string]*Volume
	// Namespace must exist; see NewNamespace. Left out, it is default.
	Namespace string
	// Team runs the pods in that team's namespace, under its quota; see package queue.
	Team string
	// Pool, GPUType and NodeSelector say where the pods may run. With one pool, none is needed.
	Pool         string
	GPUType      gpu.Type
	NodeSelector map[string]string

	// Replicas is the number of pods. Left out, it is 1.
	Replicas *int
	// Port is where the program listens. With it, the pods get a Kubernetes Service on the same port.
	Port int
	// HealthPath answers 200 once the program is ready. Left out, an open port counts as ready.
	HealthPath string
	// Expose is ExposeCluster where it is left out.
	Expose Expose
	// AllowedCIDRs lists who may call the load balancer. ExposePublic needs it.
	AllowedCIDRs []string
	// CloudLabels become the load balancer's tags on EKS.
	CloudLabels map[string]string
}

// Service is a Deployment, with a Kubernetes Service where it has a port.
type Service struct {
	pulumi.ResourceState

	Name, Namespace string
	// Pools lists the pools that the pods may run on.
	Pools []string
	// Address is the host and port to call, and empty without a port.
	Address pulumi.StringOutput
}

// NewService checks its args, and deploys the service unless they have errors. It waits for the pods to be ready.
func NewService(ctx *pulumi.Context, name string, args *ServiceArgs, opts ...pulumi.ResourceOption) (*Service, error) {
	a := component.Args(args)
	target, problems := kube.Check(a.Target, opts)
	p := &pod{
		Pod: place.Pod{
			EnvFrom: a.EnvFrom, ServiceAccount: a.ServiceAccount, Namespace: a.Namespace, Team: a.Team,
			GPUs: a.GPUs, CPU: a.CPU, Memory: a.Memory, Pool: a.Pool, GPUType: a.GPUType, NodeSelector: a.NodeSelector,
		},
		target: target, image: a.Image, registry: a.Registry, command: a.Command, args: a.Args, env: a.Env, secretEnv: a.SecretEnv, volumes: a.Mounts,
		restarts: true,
	}
	asked := place.Service{
		Pod: p.describe(&problems, "services", name), Replicas: a.Replicas, Port: a.Port, HealthPath: a.HealthPath,
		Expose: string(a.Expose), AllowedCIDRs: a.AllowedCIDRs, OwnCommand: len(a.Command) > 0,
	}
	p.placement = asked.Place(&problems, target)
	checkCloudLabels(&problems, target, a.CloudLabels)
	s := &Service{Name: name, Namespace: p.NamespaceName(), Pools: p.placement.Pools, Address: pulumi.String("").ToStringOutput()}
	if err := component.Register(ctx, serviceToken, name, s, problems, opts); err != nil {
		return nil, err
	}
	d := deployment{ctx, p, asked, pulumi.Parent(s)}
	err := d.pods()
	if err == nil && asked.ReplicaCount() > 1 {
		err = d.disruptionBudget()
	}
	if err == nil && asked.Port != 0 {
		s.Address, err = d.expose(a.CloudLabels)
	}
	if err != nil {
		return nil, err
	}
	component.Finish(ctx, s, pulumi.Map{"address": s.Address})
	return s, nil
}

// deployment builds the objects of one service.
type deployment struct {
	ctx    *pulumi.Context
	pod    *pod
	asked  place.Service
	parent pulumi.ResourceOption
}

// startTime is how long one pod may take from nothing to ready.
func (d deployment) startTime() time.Duration {
	return catalog.PlatformOf(d.pod.target.Platform).ColdNode + loadTime
}

// awaitedMeta leaves out the wait where it could only time out.
func (d deployment) awaitedMeta() kube.Meta {
	meta := d.pod.meta(d.pod.Name)
	if replicas := d.asked.ReplicaCount(); replicas == 0 || replicas > d.pod.placement.Room {
		meta.Annotations[kube.SkipAwait] = "true"
	}
	return meta
}

func (d deployment) selector() *metav1.LabelSelectorArgs {
	return &metav1.LabelSelectorArgs{MatchLabels: pulumi.ToStringMap(d.pod.labels())}
}

func (d deployment) pods() error {
	template, needs, err := d.pod.template(d.ctx, d.parent, func(_ *corev1.PodSpecArgs, container *corev1.ContainerArgs) {
		if d.asked.Port == 0 {
			return
		}
		container.Ports = corev1.ContainerPortArray{corev1.ContainerPortArgs{ContainerPort: pulumi.Int(d.asked.Port)}}
		// There is no liveness probe: it would kill a server that is merely busy, and the model would load again.
		container.StartupProbe, container.ReadinessProbe = d.probe(loadTime), d.probe(time.Minute)
	})
	if err != nil {
		return err
	}
	// A surge pod would wait for ever where every GPU is taken, and jobs can take the spare ones at any time.
	surge, unavailable := 1, 0
	if d.asked.StopsFirst() {
		surge, unavailable = 0, 1
	}
	_, err = appsv1.NewDeployment(d.ctx, d.pod.Name, &appsv1.DeploymentArgs{
		Metadata: d.awaitedMeta().Args(),
		Spec: &appsv1.DeploymentSpecArgs{
			Replicas:                pulumi.Int(d.asked.ReplicaCount()),
			Selector:                d.selector(),
			Template:                template,
			ProgressDeadlineSeconds: pulumi.Int(d.startTime().Seconds()),
			Strategy: &appsv1.DeploymentStrategyArgs{
				Type:          pulumi.String("RollingUpdate"),
				RollingUpdate: &appsv1.RollingUpdateDeploymentArgs{MaxSurge: pulumi.Int(surge), MaxUnavailable: pulumi.Int(unavailable)},
			},
		},
	}, d.parent, needs, component.Timeout(d.startTime()))
	return err
}

// probe fails once the program has not answered for so long.
func (d deployment) probe(patience time.Duration) *corev1.ProbeArgs {
	const period = 10
	probe := &corev1.ProbeArgs{PeriodSeconds: pulumi.Int(period), TimeoutSeconds: pulumi.Int(5), FailureThreshold: pulumi.Int(patience.Seconds() / period)}
	if port := pulumi.Int(d.asked.Port); d.asked.HealthPath == "" {
		probe.TcpSocket = &corev1.TCPSocketActionArgs{Port: port}
	} else {
		probe.HttpGet = &corev1.HTTPGetActionArgs{Port: port, Path: pulumi.String(d.asked.HealthPath)}
	}
	return probe
}

// disruptionBudget has upgrades and the autoscaler take the replicas one at a time.
func (d deployment) disruptionBudget() error {
	_, err := policyv1.NewPodDisruptionBudget(d.ctx, d.pod.Name, &policyv1.PodDisruptionBudgetArgs{
		Metadata: d.pod.meta(d.pod.Name).Args(),
		Spec: &policyv1.PodDisruptionBudgetSpecArgs{
			Selector: d.selector(), MaxUnavailable: pulumi.Int(1),
			// Otherwise a pod that crash-loops would block every drain of its node.
			UnhealthyPodEvictionPolicy: pulumi.String("AlwaysAllow"),
		},
	}, d.parent)
	return err
}
