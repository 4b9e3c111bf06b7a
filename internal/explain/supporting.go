package explain

import (
	"slices"
	"strings"
)

// removals says what it means when a supporting resource is deleted or replaced. The first row that has a
// prefix of the type counts.
var removals = []struct {
	types  []string
	impact Impact
	effect string
}{
	{[]string{
		// Whatever these mean for nodes or pods shows as a change of the pool or workload that uses them.
		"aws:ec2/launchTemplate:", "aws:ec2/placementGroup:", "aws:autoscaling/tag:", "aws:ec2/tag:", "gcp:compute/resourcePolicy:",
		"kubernetes:storage.k8s.io/v1:StorageClass", "kubernetes:core/v1:ResourceQuota", "rancher2:index/clusterSync:", "random:",
	}, None, ""},
	{[]string{"kubernetes:core/v1:Secret", "kubernetes:core/v1:ConfigMap"},
		Caution, "pods keep the values that they started with until they restart"},
	{[]string{"kubernetes:kueue.x-k8s.io/"},
		Caution, "running jobs go on, and queued ones wait while it is away"},
	{[]string{"kubernetes:apps/v1:DaemonSet"},
		Caution, "its pods stop, and new nodes lack what it installs"},
	{[]string{"kubernetes:policy/v1:PodDisruptionBudget"},
		Caution, "node drains do not spare its pods while it is away"},
	{[]string{
		"aws:iam/", "aws:eks/accessEntry:", "aws:eks/accessPolicyAssociation:", "aws:eks/podIdentityAssociation:",
		"gcp:projects/iAM", "gcp:storage/bucketIAM", "gcp:serviceaccount/", "gcp:artifactregistry/repositoryIam",
		"kubernetes:rbac.authorization.k8s.io/", "kubernetes:core/v1:ServiceAccount", "rancher2:index/cloudCredential:",
	}, Caution, "whoever relies on it loses that access"},
	{[]string{"gcp:projects/service:"},
		Caution, "the API is switched off unless disableOnDestroy is false"},
	{[]string{
		"aws:ec2/vpc", "aws:ec2/subnet:", "aws:ec2/route", "aws:ec2/natGateway:", "aws:ec2/internetGateway:", "aws:ec2/eip:",
		"aws:ec2/securityGroup", "aws:vpc/", "gcp:compute/network:", "gcp:compute/subnetwork:", "gcp:compute/router", "gcp:compute/firewall:",
	}, Disruption, "nodes that use it lose connections"},
	{[]string{"aws:eks/addon:"},
		Disruption, "pods that rely on it for network, DNS, identity or storage may fail"},
	{[]string{"aws:s3/bucket:", "aws:s3/bucketV2:", "aws:ebs/volume:", "aws:efs/fileSystem:", "aws:fsx/", "aws:kms/key:",
		"gcp:storage/bucket:", "gcp:compute/disk:", "gcp:filestore/"},
		Data, "what it holds is lost"},
}

func supporting(r *resource) []Change {
	s := r.subject()
	switch {
	case r.token == "pulumi:providers:kubernetes" && r.action == Replace:
		return s.says(Disruption, "%s: Pulumi takes it for another cluster, and replaces every object that it manages there.", r.happens())
	case !r.goes() || strings.HasPrefix(r.token, "pulumi:providers:"):
		return s.plainly(r)
	}
	for _, row := range removals {
		if !slices.ContainsFunc(row.types, func(prefix string) bool { return strings.HasPrefix(r.token, prefix) }) {
			continue
		}
		if row.impact == None {
			return s.plainly(r)
		}
		return s.says(row.impact, "%s; %s.", r.happens(), row.effect)
	}
	return s.says(Disruption, "%s; gpukube does not know this type, and assumes that something relies on it.", r.happens())
}
