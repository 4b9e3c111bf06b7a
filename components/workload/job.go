package workload

import (
	"cmp"
	"strings"
	"time"

	batchv1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/batch/v1"
	corev1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/core/v1"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/component"
	"github.com/gpukube/gpukube/internal/kube"
	"github.com/gpukube/gpukube/internal/place"
	"github.com/gpukube/gpukube/internal/team"
)

const jobToken = "gpukube:workload:Job"

// longestWait is how long an update waits for a job that has no timeout of its own.
const longestWait = 24 * time.Hour

// JobArgs asks for pods that run to their end. An edit of what they run, or where, runs them again.
type JobArgs struct {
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

	// Nodes runs one pod on each of so many nodes, with torchrun's rendezvous in the environment. They are
	// admitted together where package queue serves the namespace. Left out, it is 1.
	Nodes int
	// Retries is how often a failed job starts again. Left out, it is 2. Ranks that fail one at a time
	// may restart a job up to Retries x Nodes times.
	Retries *int
	// Timeout ends the job after so long. Left out, there is no limit.
	Timeout time.Duration
	// Wait makes the update wait for the job, and fail with it.
	Wait bool
	// Rerun is any text; a change of it runs the job again.
	Rerun string
}

// Job is a Kubernetes Job.
type Job struct {
	pulumi.ResourceState

	Name, Namespace string
	// Pools lists the pools that the pods may run on.
	Pools []string
}

// NewJob checks its args, and starts the job unless they have errors.
func NewJob(ctx *pulumi.Context, name string, args *JobArgs, opts ...pulumi.ResourceOption) (*Job, error) {
	a := component.Args(args)
	target, problems := kube.Check(a.Target, opts)
	p := &pod{
		Pod: place.Pod{
			EnvFrom: a.EnvFrom, ServiceAccount: a.ServiceAccount, Namespace: a.Namespace, Team: a.Team,
			GPUs: a.GPUs, CPU: a.CPU, Memory: a.Memory, Pool: a.Pool, GPUType: a.GPUType, NodeSelector: a.NodeSelector,
		},
		target: target, image: a.Image, registry: a.Registry, command: a.Command, args: a.Args, env: a.Env, secretEnv: a.SecretEnv, volumes: a.Mounts,
	}
	asked := place.Job{Pod: p.describe(&problems, "jobs", name), Nodes: a.Nodes, Retries: a.Retries, Timeout: a.Timeout}
	p.placement = asked.Place(&problems, target)
	j := &Job{Name: name, Namespace: p.NamespaceName(), Pools: p.placement.Pools}
	if err := component.Register(ctx, jobToken, name, j, problems, opts); err != nil {
		return nil, err
	}
	r := run{pod: p, asked: asked, rerun: a.Rerun, place: p.askedPlace()}
	if a.Wait {
		r.wait = catalog.PlatformOf(target.Platform).ColdNode + cmp.Or(a.Timeout, longestWait)
	}
	if err := r.start(ctx, name, pulumi.Parent(j)); err != nil {
		return nil, err
	}
	component.Finish(ctx, j, pulumi.Map{"name": pulumi.String(j.Name), "namespace": pulumi.String(j.Namespace)})
	return j, nil
}

// askedPlace is where the user put the pod. The selector would not do: it may name the pools that fit,
// and so change when one is added.
func (p *pod) askedPlace() string {
	asked := pairs(p.NodeSelector)
	if p.GPUType != "" {
		card, _ := catalog.FindGPU(p.GPUType)
		asked = append(asked, "gpuType="+string(cmp.Or(card.Type, p.GPUType)))
	}
	// The only pool is as good as named, since a second one will oblige the user to name it.
	if (p.Pool != "" || len(asked) == 0) && len(p.placement.Pools) == 1 {
		asked = append(asked, "pool="+p.placement.Pools[0])
	}
	return strings.Join(asked, ",")
}

// run builds a Kubernetes Job, for a Job or for the Sample.
type run struct {
	pod   *pod
	asked place.Job
	// A change of rerun or of place runs the job again.
	rerun, place string
	// wait is how long the update waits, or 0.
	wait time.Duration
}

// placedAtStart is ignored once a Job exists. Kueue writes to it, and it follows the pools, whose edits
// must not run a finished job again.
var placedAtStart = []string{"spec.template.spec.nodeSelector", "spec.template.spec.affinity", "spec.template.spec.tolerations"}

func (r run) start(ctx *pulumi.Context, name string, parent pulumi.ResourceOption) error {
	p, nodes := r.pod, r.asked.NodeCount()
	p.annotations = map[string]string{"cluster-autoscaler.kubernetes.io/safe-to-evict": "false"}
	for key, value := range map[string]string{"gpukube/rerun": r.rerun, "gpukube/place": r.place} {
		if value != "" {
			p.annotations[key] = value
		}
	}
	opts := []pulumi.ResourceOption{parent, pulumi.IgnoreChanges(placedAtStart)}
	if nodes > 1 {
		names, err := r.nameRanks(ctx, parent)
		if err != nil {
			return err
		}
		// Kubernetes refuses a change of this limit.
		opts = append(opts, component.After(names), pulumi.ReplaceOnChanges([]string{"spec.backoffLimitPerIndex"}))
	}
	template, needs, err := p.template(ctx, parent, func(spec *corev1.PodSpecArgs, _ *corev1.ContainerArgs) {
		if spec.RestartPolicy = pulumi.String("Never"); nodes > 1 {
			r.spreadRanks(spec)
		}
	})
	if err != nil {
		return err
	}
	// No time to live is set: a Job that removed itself would be run again by the next refresh and update.
	spec := &batchv1.JobSpecArgs{
		Template:     template,
		BackoffLimit: pulumi.Int(r.asked.RetryCount() * nodes),
		// The loss of a spot node, an upgrade or a preemption is not the program's failure.
		PodFailurePolicy: &batchv1.PodFailurePolicyArgs{Rules: batchv1.PodFailurePolicyRuleArray{batchv1.PodFailurePolicyRuleArgs{
			Action: pulumi.String("Ignore"),
			OnPodConditions: batchv1.PodFailurePolicyOnPodConditionsPatternArray{
				batchv1.PodFailurePolicyOnPodConditionsPatternArgs{Type: pulumi.String("DisruptionTarget"), Status: pulumi.String("True")},
			},
		}}},
	}
	if r.asked.Timeout > 0 {
		spec.ActiveDeadlineSeconds = pulumi.Int(r.asked.Timeout.Seconds())
	}
	meta := p.meta(p.object)
	if nodes > 1 {
		r.indexRanks(spec)
		meta.Labels[team.QueueLabel] = team.SharedQueue
	}
	if p.Team != "" {
		meta.Labels[team.QueueLabel] = team.Queue
	}
	if r.wait > 0 {
		// Without this, later updates would only read the old failure again.
		meta.Annotations["pulumi.com/replaceUnready"], opts = "true", append(opts, component.Timeout(r.wait))
	} else {
		// Pulumi does not wait for the deletion of such a Job either, so the name must be free at once for a rerun.
		meta.Annotations[kube.SkipAwait], meta.Annotations["pulumi.com/deletionPropagationPolicy"] = "true", "background"
	}
	_, err = batchv1.NewJob(ctx, name, &batchv1.JobArgs{Metadata: meta.Args(), Spec: spec}, append(opts, needs)...)
	return err
}
