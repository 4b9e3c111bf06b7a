package stacks

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/gpuoperator"
	"github.com/gpukube/gpukube/components/queue"
	"github.com/gpukube/gpukube/components/workload"
	"github.com/gpukube/gpukube/internal/component"
	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/plan"
)

// deployment is what the program puts in the cluster. Each part is nil where the stack has none.
type deployment struct {
	ctx     *pulumi.Context
	plan    *plan.Plan
	cluster cluster

	operator   *gpuoperator.Operator
	queues     *queue.Queues
	namespaces map[string]pulumi.Resource
	volumes    map[string]*workload.Volume
	sample     *workload.Sample
	services   map[string]*workload.Service
	jobs       map[string]*workload.Job
}

func (d *deployment) deploy() error {
	for _, step := range []func() error{d.installOperator, d.makeNamespaces, d.installQueues, d.makeVolumes, d.runWorkloads} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// after deploys to the cluster, once the given resources are there.
func (d *deployment) after(resources ...pulumi.Resource) []pulumi.ResourceOption {
	return []pulumi.ResourceOption{pulumi.Providers(d.cluster.provider), pulumi.DependsOn(resources)}
}

func (d *deployment) installOperator() (err error) {
	p := d.plan
	if !p.OperatorOn() {
		return nil
	}
	values := map[string]any(p.Operator.Values)
	if p.Secret["operator"] {
		values = hideTexts(values).(map[string]any)
	}
	d.operator, err = gpuoperator.NewOperator(d.ctx, plan.Component, &gpuoperator.OperatorArgs{
		Target: d.cluster.target, Version: p.Operator.Version, Values: values, ChartRepository: p.ChartRepository, NodeFeatureDiscovery: p.Existing.NodeFeatureDiscovery,
	}, d.after()...)
	return err
}

// hideTexts marks every text in a tree as secret, since the program is not told which of them is.
func hideTexts(tree any) any {
	switch value := tree.(type) {
	case string:
		return pulumi.ToSecret(pulumi.String(value))
	case map[string]any:
		hidden := make(map[string]any, len(value))
		for key, item := range value {
			hidden[key] = hideTexts(item)
		}
		return hidden
	case []any:
		hidden := make([]any, len(value))
		for i, item := range value {
			hidden[i] = hideTexts(item)
		}
		return hidden
	}
	return tree
}

func (d *deployment) makeNamespaces() (err error) {
	d.namespaces = map[string]pulumi.Resource{}
	for _, name := range d.plan.Namespaces() {
		if d.namespaces[name], err = workload.NewNamespace(d.ctx, name, &workload.NamespaceArgs{Target: d.cluster.target}, d.after()...); err != nil {
			return err
		}
	}
	return nil
}

// namespace lists what must be there before anything is put in a namespace.
func (d *deployment) namespace(name string) []pulumi.Resource {
	if made, ok := d.namespaces[name]; ok {
		return []pulumi.Resource{made}
	}
	return nil
}

func (d *deployment) installQueues() (err error) {
	p := d.plan
	if !p.Queued() {
		return nil
	}
	shared := p.SharedNamespaces()
	var needs []pulumi.Resource
	for _, name := range shared {
		needs = append(needs, d.namespace(name)...)
	}
	d.queues, err = queue.NewQueues(d.ctx, plan.Component, &queue.QueuesArgs{
		Target: d.cluster.target, Teams: p.Teams, Namespaces: shared, MultiNode: p.MultiNode(), StartTimeout: p.Queue.StartTimeout, ChartRepository: p.ChartRepository,
	}, d.after(needs...)...)
	// Kueue's webhooks see every pod in its namespaces, and refuse it while Kueue is starting.
	for _, name := range append(shared, ordered.Keys(p.Teams)...) {
		d.namespaces[name] = d.queues
	}
	return err
}

func (d *deployment) makeVolumes() (err error) {
	d.volumes = map[string]*workload.Volume{}
	for name, claim := range ordered.All(d.plan.Claims) {
		if d.volumes[name], err = workload.NewVolume(d.ctx, name, &workload.VolumeArgs{
			Target: d.cluster.target, Namespace: claim.Namespace, SizeGB: claim.SizeGB, Zone: claim.Zone, DiskType: claim.DiskType,
			CloudLabels: d.plan.Labels, Bucket: component.Optional(*claim.Bucket), ReadOnly: claim.ReadOnly,
		}, d.after(d.namespace(claim.NamespaceName())...)...); err != nil {
			return err
		}
	}
	return nil
}

// buckets is the access that a cluster must grant for the bucket volumes.
func buckets[T ~component.BucketAccess](p *plan.Plan) map[string]T {
	all := map[string]T{}
	for name, accounts := range p.BucketUsers() {
		claim := p.Claims[name]
		all[name] = T(component.BucketAccess{Bucket: pulumi.String(*claim.Bucket), ReadOnly: claim.ReadOnly, ServiceAccounts: accounts})
	}
	return all
}
