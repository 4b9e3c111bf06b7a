package eks

import (
	"fmt"
	"slices"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/pool"
	"github.com/gpukube/gpukube/internal/problem"
)

// subnetsIn lists the subnets of some zones, less the barred ones. Where every zone is required, one
// without a subnet is an error; otherwise it is passed over.
func (b *builder) subnetsIn(vpc network, path string, zones, barred []string, required bool) pulumi.StringArrayInput {
	have := ordered.Keys(vpc.subnets)
	pick := func(id func(string) string) (pulumi.StringArray, error) {
		var picked pulumi.StringArray
		for _, zone := range zones {
			i := slices.IndexFunc(have, func(other string) bool { return id(other) == id(zone) })
			switch {
			case slices.Contains(barred, id(zone)):
			case i >= 0:
				picked = append(picked, vpc.subnets[have[i]])
			case required:
				return nil, fmt.Errorf("%s: the cluster has no subnet in %s (%s in this account); use %s", path, zone, id(zone), problem.Or(have))
			}
		}
		if len(picked) == 0 {
			return nil, fmt.Errorf("%s: the cluster has no subnet in %s; add one to eks.subnets", path, problem.Or(zones))
		}
		return picked, nil
	}
	if !slices.ContainsFunc(slices.Concat(zones, have), pool.IsZoneName) {
		if picked, err := pick(func(id string) string { return id }); err == nil {
			return picked
		}
	}
	// Which zone a name stands for differs by account, so only the account can say.
	return aws.GetAvailabilityZonesOutput(b.ctx, aws.GetAvailabilityZonesOutputArgs{}, pulumi.Parent(b.parent)).
		ApplyT(func(known aws.GetAvailabilityZonesResult) (pulumi.StringArrayOutput, error) {
			picked, err := pick(func(zone string) string {
				if i := slices.Index(known.Names, zone); i >= 0 {
					return known.ZoneIds[i]
				}
				return zone
			})
			return picked.ToStringArrayOutput(), err
		}).(pulumi.StringArrayOutput)
}
