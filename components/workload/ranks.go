package workload

import (
	"strconv"
	"time"

	batchv1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/batch/v1"
	corev1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/core/v1"
	metav1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/meta/v1"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/kube"
)

const rendezvousPort = "29500"

// nameRanks makes rank i known as <job>-<i>.<job>, and tells each rank of the others.
func (r run) nameRanks(ctx *pulumi.Context, parent pulumi.ResourceOption) (pulumi.Resource, error) {
	p, nodes := r.pod, r.asked.NodeCount()
	text := func(value string) corev1.EnvVarArgs { return corev1.EnvVarArgs{Value: pulumi.String(value)} }
	first, perNode := text(p.object+"-0."+p.object), max(p.placement.Size.GPUs, 1)
	rank := corev1.EnvVarArgs{ValueFrom: &corev1.EnvVarSourceArgs{FieldRef: &corev1.ObjectFieldSelectorArgs{
		FieldPath: pulumi.String("metadata.annotations['batch.kubernetes.io/job-completion-index']"),
	}}}
	// After its own 15 minutes, torchrun would spend a retry on a node that is still on its way. It is for
	// the queue to end that wait.
	patience := catalog.PlatformOf(p.target.Platform).ColdNode + 15*time.Minute
	p.defaults = map[string]corev1.EnvVarArgs{
		// torchrun takes each of its flags from a variable that starts with PET_.
		"PET_NNODES": text(strconv.Itoa(nodes)), "PET_NPROC_PER_NODE": text(strconv.Itoa(perNode)), "PET_NODE_RANK": rank,
		"PET_MASTER_ADDR": first, "PET_MASTER_PORT": text(rendezvousPort), "PET_RDZV_CONF": text("timeout=" + strconv.Itoa(int(patience.Seconds()))),
		// Other launchers read these. torchrun sets RANK anew for each of its processes.
		"MASTER_ADDR": first, "MASTER_PORT": text(rendezvousPort), "WORLD_SIZE": text(strconv.Itoa(nodes * perNode)),
		"NNODES": text(strconv.Itoa(nodes)), "NODE_RANK": rank, "RANK": rank,
	}
	meta := p.meta(p.object)
	meta.Annotations[kube.SkipAwait] = "true"
	return corev1.NewService(ctx, p.object, &corev1.ServiceArgs{
		Metadata: meta.Args(),
		Spec:     &corev1.ServiceSpecArgs{ClusterIP: pulumi.String("None"), PublishNotReadyAddresses: pulumi.Bool(true), Selector: pulumi.ToStringMap(p.labels())},
	}, parent)
}

// spreadRanks puts each rank on a node of its own.
func (r run) spreadRanks(spec *corev1.PodSpecArgs) {
	spec.Subdomain = pulumi.String(r.pod.object)
	spec.Affinity = &corev1.AffinityArgs{
		NodeAffinity: kube.NodeAffinity(r.pod.placement.Affinity),
		PodAntiAffinity: &corev1.PodAntiAffinityArgs{RequiredDuringSchedulingIgnoredDuringExecution: corev1.PodAffinityTermArray{corev1.PodAffinityTermArgs{
			TopologyKey: pulumi.String("kubernetes.io/hostname"), LabelSelector: &metav1.LabelSelectorArgs{MatchLabels: pulumi.ToStringMap(r.pod.labels())},
		}}},
	}
}

// indexRanks numbers the pods. One failure usually takes all ranks down, so retries are counted for each
// rank, and the first to run out of them ends the job. A restart by Kueue loses those counts, so where
// ranks fail one at a time it is the Job's own limit, of retries for each node, that ends it.
func (r run) indexRanks(spec *batchv1.JobSpecArgs) {
	nodes := pulumi.Int(r.asked.NodeCount())
	spec.CompletionMode, spec.Completions, spec.Parallelism = pulumi.String("Indexed"), nodes, nodes
	spec.BackoffLimitPerIndex, spec.MaxFailedIndexes = pulumi.Int(r.asked.RetryCount()), pulumi.Int(0)
}
