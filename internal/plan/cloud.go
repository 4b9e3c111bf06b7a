package plan

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/cluster"
	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/pool"
	"github.com/gpukube/gpukube/internal/problem"
	"github.com/gpukube/gpukube/internal/recipe"
)

// The values of the key cloud, each of which is also the key of that cloud's block.
const (
	GKE      = "gke"
	EKS      = "eks"
	OVH      = "ovh"
	Rancher  = "rancher"
	Existing = "existing"
)

// Clouds lists them.
var Clouds = []string{GKE, EKS, OVH, Rancher, Existing}

// Component names the stack's cluster, operator and queues. It is part of every URN below them.
const Component = "gpu"

// FindCloud reads a cloud's name, or its vendor's.
func FindCloud(name string) (string, bool) {
	return problem.Match(cmp.Or(map[string]string{"gcp": GKE, "aws": EKS, "ovhcloud": OVH}[problem.Fold(name)], name), Clouds)
}

func (p *Plan) chooseCloud() bool {
	cloud, known := FindCloud(p.Cloud)
	switch {
	case p.Cloud == "":
		p.Problems.Errorf("cloud", "is missing; run pulumi config set gpukube:cloud with %s", problem.Or(Clouds))
	case !known:
		p.Problems.Errorf("cloud", "%q is not a cloud that gpukube knows; %s", p.Cloud, problem.Suggest(p.Cloud, Clouds))
	}
	p.Cloud = cloud
	for _, other := range Clouds {
		if known && other != cloud && p.Given[other] {
			p.Problems.Errorf(other, "is a block for another cloud, and cloud is %s; remove it, or set cloud to %s", cloud, other)
		}
	}
	return known
}

// OperatorOn reports whether the operator is installed.
func (p *Plan) OperatorOn() bool { return p.Operator.Enabled == nil || *p.Operator.Enabled }

// GKELocation is the zone of a zonal cluster, or the region of a regional one.
func (p *Plan) GKELocation() string { return cmp.Or(p.Account.GCPZone, p.Account.GCPRegion) }

func (p *Plan) resolveCluster() {
	l := &p.Problems
	spec := cluster.Spec{
		Component: Component, Name: p.ClusterName, KubernetesVersion: p.KubernetesVersion, NetworkCIDR: p.NetworkCIDR,
		AllowedCIDRs: p.AllowedCIDRs, PrivateEndpoint: p.PrivateEndpoint, Labels: p.Labels, SystemPool: p.SystemPool, GPUPools: p.GPUPools,
	}
	switch p.Cloud {
	case GKE:
		spec.Location, spec.LocationKey = p.GKELocation(), p.checkGoogleAccount()
		p.Cluster = cluster.GKE{
			Network: p.GKE.Network != "", Subnetwork: p.GKE.Subnetwork != "", PodRange: p.GKE.PodRange, ServiceRange: p.GKE.ServiceRange,
			MasterCIDR: p.GKE.MasterCIDR, CloudDriver: !p.OperatorOn(),
		}.Resolve(l, spec)
	case EKS:
		spec.Location, spec.LocationKey = p.Account.AWSRegion, "aws:region"
		p.checkAWSAccount()
		p.Cluster = cluster.EKS{
			Subnets: ordered.Keys(p.EKS.Subnets), NATPerZone: p.EKS.NATPerZone, AdminRoleARNs: p.EKS.AdminRoleARNs, PermissionsBoundary: p.EKS.PermissionsBoundary,
		}.Resolve(l, spec)
	case OVH:
		spec.Location, spec.LocationKey = p.OVH.Region, "ovh.region"
		p.Cluster = cluster.OVH{ProjectID: p.OVH.ProjectID, Joined: p.OVH.ClusterID != "", DeletionProtection: p.DeletionProtection}.Resolve(l, spec)
	case Rancher:
		r := p.Rancher
		spec.Location, spec.LocationKey = r.Region, "rancher.region"
		p.Cluster = cluster.Rancher{
			Zone: r.Zone, ControlPlaneNodes: r.ControlPlaneNodes, Credential: r.CloudCredentialID != "", AccessKey: r.AccessKey != "", SecretKey: r.SecretKey != "",
			VPC: r.VPCID != "", Subnet: r.SubnetID != "", AMI: r.AMI != "", SecurityGroups: len(r.SecurityGroups) > 0,
		}.Resolve(l, spec)
		p.requireSecret("rancher", "rancher.secretKey", r.SecretKey != "")
	case Existing:
		p.describeExisting()
	}
	p.Target = p.Cluster.Target()
}

var (
	projectID = regexp.MustCompile(`^([a-z0-9.-]+:)?[a-z][a-z0-9-]{4,28}[a-z0-9]$`)
	subnetID  = regexp.MustCompile(`^subnet-[0-9a-z]+$`)
)

// checkGoogleAccount returns the key that gives the cluster's location.
func (p *Plan) checkGoogleAccount() string {
	l, a := &p.Problems, p.Account
	switch {
	case a.GCPProject == "":
		l.Errorf("gcp:project", "is missing; run pulumi config set gcp:project YOUR-PROJECT-ID")
	case !projectID.MatchString(a.GCPProject) && !p.Secret["gcp:project"]:
		l.Errorf("gcp:project", "%q is not a project's ID; take it from the first column of gcloud projects list", a.GCPProject)
	}
	switch {
	case a.GCPZone == "" && strings.Count(a.GCPRegion, "-") > 1:
		l.Errorf("gcp:region", "%s is a zone; set it as gcp:zone, or name a region such as us-central1", a.GCPRegion)
	case a.GCPZone != "" && strings.Count(a.GCPZone, "-") == 1:
		l.Errorf("gcp:zone", "%s is not a zone; name one such as us-central1-a, or set gcp:region for a regional cluster", a.GCPZone)
	case a.GCPZone != "" && a.GCPRegion != "" && !strings.HasPrefix(a.GCPZone, a.GCPRegion+"-"):
		l.Errorf("gcp:zone", "%s is not in gcp:region (%s); remove one of the two", a.GCPZone, a.GCPRegion)
	}
	if a.GCPZone == "" && a.GCPRegion != "" {
		return "gcp:region"
	}
	return "gcp:zone"
}

func (p *Plan) checkAWSAccount() {
	if p.Account.AWSRole.ExternalID != "" {
		p.Problems.Errorf("aws:assumeRole", "has an externalId, which aws eks get-token cannot pass on; put the role in a profile, and set aws:profile")
	}
	for zone, id := range ordered.All(p.EKS.Subnets) {
		if !subnetID.MatchString(id) {
			p.Problems.Errorf("eks.subnets."+zone, "%q is not a subnet's ID; write one such as subnet-0123456789abcdef0", id)
		}
	}
}

// requireSecret warns of a credential that stands in the stack file in clear.
func (p *Plan) requireSecret(top, path string, given bool) {
	if given && !p.Secret[top] {
		p.Problems.Warnf(path, "stands in the stack file in clear; set it with pulumi config set --secret --path")
	}
}

func (p *Plan) describeExisting() {
	l, e := &p.Problems, p.Existing
	if e.Kubeconfig == "" && e.Context == "" {
		l.Errorf("existing.context", "is missing; name a context or a kubeconfig, since gpukube never deploys to whichever cluster is current")
	}
	p.requireSecret("existing", "existing.kubeconfig", strings.Contains(string(e.Kubeconfig), "\n"))
	for _, key := range []string{"systemPool", "clusterName", "networkCidr", "allowedCidrs", "privateEndpoint", "labels", "deletionProtection"} {
		if p.Given[key] {
			l.Errorf(key, "has no effect on an existing cluster; remove it")
		}
	}
	platforms := []gpu.Platform{gpu.GKE, gpu.EKS, gpu.RKE2, gpu.OVH, gpu.Generic}
	name, known := problem.Match(cmp.Or(e.Platform, gpu.Generic), platforms)
	if !known {
		l.Errorf("existing.platform", "%q is not a platform; %s", e.Platform, problem.Suggest(e.Platform, platforms))
	}
	p.Cluster = cluster.Cluster{Layout: pool.Describe(l, catalog.PlatformOf(name), p.GPUPools), Joined: true}
	if p.KubernetesVersion != "" {
		p.Cluster.Version.Minor, p.Cluster.VersionNamed = cluster.Minor(l, p.KubernetesVersion), true
	}
}

// OperatorRequest is what the stack asks of the operator.
func (p *Plan) OperatorRequest() recipe.Request {
	return recipe.Request{Version: p.Operator.Version, Values: p.Operator.Values, HasNFD: p.Existing.NodeFeatureDiscovery}
}

func (p *Plan) checkOperator() {
	l := &p.Problems
	recipe.CheckRepository(l, p.ChartRepository)
	switch {
	case p.OperatorOn():
		recipe.Resolve(l, p.Target, p.OperatorRequest())
	case p.Operator.Version != "" || len(p.Operator.Values) > 0:
		l.Errorf("operator.enabled", "is false, so version and values would go unused; remove them, or turn the operator on")
	case p.Cloud != GKE && p.Cloud != Existing:
		l.Warnf("operator.enabled", "false leaves %s without a device plugin, so nodes offer no GPU until you install one; set sample to none until then", p.Cluster.Platform.Title)
		for _, each := range p.Cluster.Pools {
			if each.Shared() {
				l.Errorf(each.Path()+".sharing", "needs the operator's device plugin; turn the operator on, or remove sharing")
			}
		}
	}
}
