// Package stacks is the gpukube program: it turns a stack's config into a cluster, the operator and the
// workloads.
//
// The build tags gke, eks, ovh, rancher and existing each leave out the SDKs that the named cloud does
// not need, which shortens the first build.
package stacks

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/component"
	"github.com/gpukube/gpukube/internal/cost"
	"github.com/gpukube/gpukube/internal/plan"
	"github.com/gpukube/gpukube/internal/stackconfig"
)

// cluster is what every cloud's component offers.
type cluster struct {
	target                     gpu.Target
	provider                   pulumi.ProviderResource
	pools                      map[string]pulumi.Resource
	name, endpoint, kubeconfig pulumi.StringInput
}

// cloud is how the program builds on one cloud.
type cloud struct {
	build func(*pulumi.Context, *plan.Plan) (cluster, error)
	// limit looks one of the account's quotas up. It is nil where the cloud's provider cannot.
	limit func(*pulumi.Context, *plan.Plan, cost.Quota) (float64, error)
}

// clouds is filled by each cloud's own file, which a build tag may leave out.
var clouds = map[string]cloud{}

// Run is the whole program, for pulumi.Run.
func Run(ctx *pulumi.Context) error {
	source, err := readConfig(ctx)
	if err != nil {
		return err
	}
	p := plan.New(source)
	if err := component.Report(ctx, p.Problems); err != nil {
		return err
	}
	on, built := clouds[p.Cloud]
	if !built {
		return fmt.Errorf("cloud: this program was built without %s; add it to -tags in GOFLAGS, or remove that flag", p.Cloud)
	}
	if p.Cloud != plan.Existing {
		_ = ctx.Log.Info(p.Cost.String(), nil)
	}
	defer checkQuotas(ctx, p, on)()

	// The components repeat the plan's checks.
	ctx = component.Quiet(ctx)
	c, err := on.build(ctx, p)
	if err != nil {
		return err
	}
	d := &deployment{ctx: ctx, plan: p, cluster: c}
	if err := d.deploy(); err != nil {
		return err
	}
	d.export()
	return nil
}

// readConfig also takes the keys that Pulumi passed in the environment, since a context cannot list its
// keys, and a misspelt one would go unnoticed.
func readConfig(ctx *pulumi.Context) (stackconfig.Source, error) {
	source := stackconfig.Source{Project: ctx.Project(), Values: map[string]string{}, Secret: map[string]bool{}}
	if all := os.Getenv(pulumi.EnvConfig); all != "" {
		if err := json.Unmarshal([]byte(all), &source.Values); err != nil {
			return source, fmt.Errorf("read $%s: %w", pulumi.EnvConfig, err)
		}
	}
	for _, key := range stackconfig.Keys() {
		if value, ok := ctx.GetConfig(key); ok {
			source.Values[key] = value
		}
	}
	for key := range source.Values {
		source.Secret[key] = ctx.IsConfigSecret(key)
	}
	return source, nil
}
