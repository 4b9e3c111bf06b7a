package stacks

import (
	"fmt"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/internal/component"
	"github.com/gpukube/gpukube/internal/cost"
	"github.com/gpukube/gpukube/internal/plan"
	"github.com/gpukube/gpukube/internal/problem"
)

// checkQuotas compares what the pools need with the account's limits, while the resources are registered.
// It returns a function that waits for the answers. No answer stops a deployment.
func checkQuotas(ctx *pulumi.Context, p *plan.Plan, on cloud) (wait func()) {
	var lookups sync.WaitGroup
	for _, q := range p.Quotas {
		lookups.Go(func() {
			if on.limit == nil {
				_ = component.Report(ctx, judge(q, 0, fmt.Errorf("the provider for %s cannot look it up", p.Cluster.Platform.Title)))
				return
			}
			limit, err := on.limit(ctx, p, q)
			_ = component.Report(ctx, judge(q, limit, err))
		})
	}
	return lookups.Wait
}

func judge(q cost.Quota, limit float64, err error) problem.List {
	var l problem.List
	need := fmt.Sprintf("%s in %s: the pools need %s at their maximums", q.Title(), q.Where(), q.Amount())
	switch {
	case err != nil:
		l.Notef("quota", "%s; not checked (%s)", need, strings.Join(strings.Fields(err.Error()), " "))
	case limit >= 0 && limit < float64(q.Needed):
		fix := "ask the cloud for more, or lower maxNodes"
		if strings.HasPrefix(q.Name, "PREEMPTIBLE_") && limit == 0 {
			fix = "spot nodes use the on-demand quota until you ask for this one"
		}
		l.Warnf("quota", "%s, and the limit is %g; %s", need, limit, fix)
	case limit < 0:
		l.Notef("quota", "%s, and there is no limit", need)
	default:
		l.Notef("quota", "%s, within the limit of %g, which the account's other machines share", need, limit)
	}
	return l
}
