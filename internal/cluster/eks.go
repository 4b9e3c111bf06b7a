package cluster

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/pool"
	"github.com/gpukube/gpukube/internal/problem"
)

// EKS is what is asked of EKS alone.
type EKS struct {
	// Subnets lists the zones in which the user's own VPC has a subnet.
	Subnets             []string
	NATPerZone          bool
	AdminRoleARNs       []string
	PermissionsBoundary string
}

var (
	awsRegion = regexp.MustCompile(`^[a-z]{2}(-[a-z]+)+-[0-9]+$`)
	policyARN = regexp.MustCompile(`^arn:aws[a-z-]*:iam::([0-9]{12}|aws):policy/\S+$`)
	// PrincipalARN matches the ARN of an IAM role or user.
	PrincipalARN = regexp.MustCompile(`^arn:aws[a-z-]*:iam::[0-9]{12}:(role|user)/\S+$`)
)

// Resolve checks an EKS cluster.
func (e EKS) Resolve(l *problem.List, spec Spec) Cluster {
	site := pool.Site{Platform: catalog.PlatformOf(gpu.EKS), Subnets: pool.Tidy(e.Subnets)}
	site.Region = region(l, spec.LocationKey, strings.TrimSpace(spec.Location), awsRegion, site.Platform)
	if site.Region != "" {
		e.checkSubnets(l, site, spec.LocationKey)
	}
	for i, arn := range e.AdminRoleARNs {
		if !PrincipalARN.MatchString(arn) {
			l.Errorf(fmt.Sprintf("eks.adminRoleArns[%d]", i), "%q is not a role's ARN; write one such as arn:aws:iam::123456789012:role/admin", arn)
		}
	}
	if e.PermissionsBoundary != "" && !policyARN.MatchString(e.PermissionsBoundary) {
		l.Errorf("eks.permissionsBoundary", "%q is not a policy's ARN; write one such as arn:aws:iam::123456789012:policy/boundary", e.PermissionsBoundary)
	}
	c := resolve(l, spec, site)
	c.Network = network(l, spec, 16, "eks.subnets", len(e.Subnets) > 0)
	return c
}

func (e EKS) checkSubnets(l *problem.List, site pool.Site, regionKey string) {
	if len(e.Subnets) == 0 {
		if len(site.Platform.AllZones().DefaultsIn(site.Region)) < 2 {
			l.Errorf(regionKey, "the catalog does not know the zones of %s; give your own eks.subnets there, or choose another region: %s",
				site.Region, problem.Suggest(site.Region, site.Platform.AllZones().Regions()))
		}
		return
	}
	for _, zone := range site.Subnets {
		if !site.InRegion(zone) {
			l.Errorf("eks.subnets."+zone, "%q is not a zone of %s; use a name such as %sa, or a zone ID", zone, site.Region, site.Region)
		}
	}
	usable := slices.DeleteFunc(slices.Clone(site.Subnets), func(zone string) bool { return slices.Contains(catalog.NoEKSControlPlane, zone) })
	if len(usable) < 2 {
		l.Errorf("eks.subnets", "EKS needs subnets in two zones, not counting %s; add one", problem.And(catalog.NoEKSControlPlane))
	}
	if e.NATPerZone {
		l.Errorf("eks.natPerZone", "applies to a VPC that gpukube makes, but eks.subnets gives your own; remove it")
	}
}

// SubnetZones lists the IDs of the zones in which a VPC of ours has subnets: the region's, whatever the
// pools, and any further zone that a pool names.
func (c Cluster) SubnetZones() []string {
	zones := c.Platform.AllZones().DefaultsIn(c.Region)
	for _, p := range c.Pools {
		zones = append(zones, slices.DeleteFunc(slices.Clone(p.Zones), pool.IsZoneName)...)
	}
	return pool.Tidy(zones)
}
