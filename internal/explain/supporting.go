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
		// Whatever these mean for nodes or pods shows as a change of the pool, volume, add-on or workload that uses them.
		"aws:ec2/launchTemplate:", "aws:ec2/placementGroup:", "aws:ec2/securityGroup:", "gcp:compute/firewall:",
		"kubernetes:storage.k8s.io/v1:StorageClass", "kubernetes:core/v1:PersistentVolume", "kubernetes:core/v1:ResourceQuota",
		"kubernetes:core/v1:ServiceAccount", "kubernetes:apps/v1:DeploymentPatch",
	}, None, ""},
	{[]string{"kubernetes:core/v1:NamespacePatch"},
		Caution, "the namespace stays with all that is in it, and loses gpukube's labels"},
	{[]string{"kubernetes:kueue.x-k8s.io/"},
		Caution, "running jobs go on and may hold the update up until they end, and queued ones do not start without it"},
	{[]string{"kubernetes:apps/v1:DaemonSet"},
		Caution, "its pods stop, and new nodes lack what it installs"},
	{[]string{"kubernetes:policy/v1:PodDisruptionBudget"},
		Caution, "node drains do not spare its pods while it is away"},
	{[]string{
		"aws:iam/", "aws:eks/accessEntry:", "aws:eks/accessPolicyAssociation:", "aws:eks/podIdentityAssociation:", "aws:ec2/securityGroupRule:",
		"gcp:projects/iAMMember:", "gcp:storage/bucketIAMMember:", "gcp:serviceaccount/account:",
		"kubernetes:rbac.authorization.k8s.io/", "rancher2:index/cloudCredential:",
	}, Caution, "whoever relies on it loses that access"},
	{[]string{
		"aws:ec2/vpc", "aws:ec2/subnet:", "aws:ec2/route", "aws:ec2/natGateway:", "aws:ec2/internetGateway:", "aws:ec2/eip:",
		"gcp:compute/network:", "gcp:compute/subnetwork:", "gcp:compute/router",
	}, Disruption, "nodes that use it lose connections"},
	{[]string{"aws:eks/addon:"},
		Disruption, "pods that rely on it for network, DNS, identity or storage may fail"},
}

// updates says what it means when one input of a supporting resource changes in place. A type is given by its end.
var updates = []struct {
	kind, input string
	impact      Impact
	effect      string
}{
	{":ClusterQueue", "spec", Caution, "jobs that run above a team's guarantee can be preempted for another team's"},
	{":RoleBinding", "subjects", Caution, "whoever is no longer a member loses that access"},
	{":AccessEntry", "kubernetesGroups", Caution, "its principal's teams change"},
	{":RolePolicy", "policy", Caution, "the pods that use the role gain or lose access"},
	{":Route", "natGatewayId", Disruption, "open connections from its zone to the internet break"},
}

func supporting(r *resource) []Change {
	s := r.subject()
	switch {
	case r.token == "pulumi:providers:kubernetes" && r.action == Replace:
		return s.says(Disruption, "%s: Pulumi takes it for another cluster, and replaces every object that it manages there.", r.happens())
	case r.action == Update:
		for _, row := range updates {
			if strings.HasSuffix(r.token, row.kind) && r.changes(row.input) {
				return s.says(row.impact, "%s; %s.", r.happens(), row.effect)
			}
		}
		return s.plainly(r)
	case r.action == Create || strings.HasPrefix(r.token, "pulumi:providers:"):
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
