package stacks

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/workload"
	"github.com/gpukube/gpukube/internal/component"
	"github.com/gpukube/gpukube/internal/plan"
	"github.com/gpukube/gpukube/internal/stackconfig"
)

func (d *deployment) runWorkloads() (err error) {
	d.services, d.jobs = map[string]*workload.Service{}, map[string]*workload.Job{}
	for _, w := range d.plan.Workloads {
		switch name, opts := w.Pod.Name, d.after(d.needs(w)...); w.Kind {
		case plan.KindSample:
			s := d.plan.Sample
			d.sample, err = workload.NewSample(d.ctx, name, &workload.SampleArgs{
				Target: d.cluster.target, Kind: workload.SampleKind(s.Kind), Pool: s.Pool, Image: component.Optional(s.Image), Registry: d.registry(s.Image),
				Wait: s.Wait, Rerun: string(s.Rerun),
			}, opts...)
		case plan.KindService:
			d.services[name], err = workload.NewService(d.ctx, name, d.service(d.plan.Services[name], w.Pod.Team), opts...)
		case plan.KindJob:
			d.jobs[name], err = workload.NewJob(d.ctx, name, d.job(d.plan.Jobs[name], w.Pod.Team), opts...)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// needs lists what a workload waits for, and is destroyed before.
func (d *deployment) needs(w plan.Workload) []pulumi.Resource {
	needs := d.namespace(w.Pod.NamespaceName())
	if w.Size.GPUs == 0 {
		return needs
	}
	if d.operator != nil {
		needs = append(needs, d.operator)
	}
	if d.sample != nil {
		// A workload that took the last GPU first would leave the sample waiting for ever.
		needs = append(needs, d.sample)
	}
	for _, name := range w.Pools {
		if pool, built := d.cluster.pools[name]; built {
			needs = append(needs, pool)
		}
	}
	return needs
}

func (d *deployment) service(s stackconfig.Service, team string) *workload.ServiceArgs {
	args := &workload.ServiceArgs{
		Target: d.cluster.target, Image: pulumi.String(s.Image), Registry: d.registry(s.Image), Command: s.Command, Args: s.Args, EnvFrom: s.EnvFrom,
		ServiceAccount: s.ServiceAccount, GPUs: s.GPUs, CPU: string(s.CPU), Memory: string(s.Memory), Mounts: d.mounts(s.Workload),
		Namespace: s.Namespace, Team: team, Pool: s.Pool, GPUType: s.GPUType, NodeSelector: s.NodeSelector,
		Replicas: s.Replicas, Port: s.Port, HealthPath: s.HealthPath, Expose: workload.Expose(s.Expose), AllowedCIDRs: s.AllowedCIDRs, CloudLabels: d.plan.Labels,
	}
	args.Env, args.SecretEnv = d.env("services", s.Workload)
	return args
}

func (d *deployment) job(j stackconfig.Job, team string) *workload.JobArgs {
	args := &workload.JobArgs{
		Target: d.cluster.target, Image: pulumi.String(j.Image), Registry: d.registry(j.Image), Command: j.Command, Args: j.Args, EnvFrom: j.EnvFrom,
		ServiceAccount: j.ServiceAccount, GPUs: j.GPUs, CPU: string(j.CPU), Memory: string(j.Memory), Mounts: d.mounts(j.Workload),
		Namespace: j.Namespace, Team: team, Pool: j.Pool, GPUType: j.GPUType, NodeSelector: j.NodeSelector,
		Nodes: j.Nodes, Retries: j.Retries, Timeout: j.Timeout, Wait: j.Wait, Rerun: string(j.Rerun),
	}
	args.Env, args.SecretEnv = d.env("jobs", j.Workload)
	return args
}

// env takes every variable for a secret where its top-level key holds one, since the program is told no more than that.
func (d *deployment) env(key string, w stackconfig.Workload) (plain, secret pulumi.StringMap) {
	values := pulumi.StringMap{}
	for name, value := range w.Env {
		values[name] = pulumi.String(value)
	}
	if d.plan.Secret[key] {
		return nil, values
	}
	return values, nil
}

func (d *deployment) mounts(w stackconfig.Workload) map[string]*workload.Volume {
	mounts := map[string]*workload.Volume{}
	for at, name := range w.Mounts {
		mounts[at] = d.volumes[name]
	}
	return mounts
}

func (d *deployment) registry(image string) *workload.Registry {
	host, login, ok := d.plan.RegistryFor(image)
	if !ok {
		return nil
	}
	return &workload.Registry{Host: host, Username: pulumi.String(login.Username), Password: pulumi.String(login.Password)}
}
