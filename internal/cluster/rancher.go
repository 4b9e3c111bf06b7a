package cluster

import (
	"regexp"
	"strings"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/pool"
	"github.com/gpukube/gpukube/internal/problem"
)

// ControlPlaneMachine has the 8 GiB that an RKE2 server with etcd is advised to have.
const ControlPlaneMachine = "t3.large"

// Rancher is what is asked of Rancher alone. Of values that another resource may produce, it says
// whether they are given.
type Rancher struct {
	Zone                             string
	ControlPlaneNodes                int
	Credential, AccessKey, SecretKey bool
	VPC, Subnet, AMI, SecurityGroups bool
}

var zoneLetter = regexp.MustCompile(`^[a-z]$`)

// ZoneLetter is the zone as Rancher takes it: the last letter of its name.
func (r Rancher) ZoneLetter(region string) string {
	return strings.TrimPrefix(strings.ToLower(strings.TrimSpace(r.Zone)), region)
}

// Resolve checks a Rancher cluster.
func (r Rancher) Resolve(l *problem.List, spec Spec) Cluster {
	site := pool.Site{Platform: catalog.PlatformOf(gpu.RKE2)}
	site.Region = region(l, spec.LocationKey, strings.TrimSpace(spec.Location), awsRegion, site.Platform)
	if site.Region != "" && !zoneLetter.MatchString(r.ZoneLetter(site.Region)) {
		l.Errorf("rancher.zone", "%q is not a zone of %s; name the subnet's zone, such as %sa", r.Zone, site.Region, site.Region)
	}
	for key, given := range ordered.All(map[string]bool{"vpcId": r.VPC, "subnetId": r.Subnet, "ami": r.AMI, "securityGroups": r.SecurityGroups}) {
		if !given {
			l.Errorf("rancher."+key, "is missing; Rancher needs it for every node, see docs/rancher.md")
		}
	}
	switch {
	case r.Credential && (r.AccessKey || r.SecretKey):
		l.Errorf("rancher.cloudCredentialId", "is given beside accessKey or secretKey; keep the credential or the keys")
	case !r.Credential && (!r.AccessKey || !r.SecretKey):
		l.Errorf("rancher.cloudCredentialId", "is missing; give it, or both accessKey and secretKey as secrets")
	}
	if n := r.ControlPlaneNodes; n < 0 || n > 7 || n != 0 && n%2 == 0 {
		l.Errorf("rancher.controlPlaneNodes", "%d nodes give etcd no sound majority; use 1, 3, 5 or 7", n)
	}
	return resolve(l, spec, site)
}
