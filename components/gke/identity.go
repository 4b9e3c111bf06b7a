package gke

import (
	"path"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-gcp/sdk/v7/go/gcp/container"
	"github.com/pulumi/pulumi-gcp/sdk/v7/go/gcp/organizations"
	"github.com/pulumi/pulumi-gcp/sdk/v7/go/gcp/projects"
	"github.com/pulumi/pulumi-gcp/sdk/v7/go/gcp/serviceaccount"
	"github.com/pulumi/pulumi-gcp/sdk/v7/go/gcp/storage"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/internal/component"
	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/team"
)

// scopes leaves it to IAM to limit the nodes.
var scopes = pulumi.ToStringArray([]string{"https://www.googleapis.com/auth/cloud-platform"})

// nodeRoles lets nodes write their logs and metrics, and pull from the project's registries.
var nodeRoles = []string{"roles/container.defaultNodeServiceAccount", "roles/stackdriver.resourceMetadata.writer", "roles/artifactregistry.reader"}

// identity is the account that the nodes run as.
type identity struct {
	email, project pulumi.StringOutput
	roles          []pulumi.Resource
}

func (b *builder) nodeIdentity() (identity, error) {
	account, err := serviceaccount.NewAccount(b.ctx, b.name+"-nodes", &serviceaccount.AccountArgs{
		AccountId:   pulumi.String(component.StackName(b.ctx, 30, b.name+"-nodes")),
		DisplayName: pulumi.String("Nodes of a gpukube cluster"),
	}, pulumi.Parent(b.parent), pulumi.IgnoreChanges([]string{"accountId"}))
	if err != nil {
		return identity{}, err
	}
	nodes := identity{email: account.Email, project: account.Project}
	for _, role := range nodeRoles {
		member, err := projects.NewIAMMember(b.ctx, b.name+"-nodes-"+path.Base(role), &projects.IAMMemberArgs{
			Project: account.Project, Role: pulumi.String(role), Member: pulumi.Sprintf("serviceAccount:%s", account.Email),
		}, pulumi.Parent(b.parent))
		if err != nil {
			return identity{}, err
		}
		nodes.roles = append(nodes.roles, member)
	}
	return nodes, nil
}

func workloadPool(project pulumi.StringOutput) pulumi.StringOutput {
	return pulumi.Sprintf("%s.svc.id.goog", project)
}

// grantAccess lets members reach the cluster and pods their buckets. It returns what pods must wait for.
func (b *builder) grantAccess(controlPlane *container.Cluster) ([]pulumi.Resource, error) {
	var members []string
	for _, t := range b.args.Teams {
		for _, text := range t.Members {
			members = append(members, principal(team.ParseMember(text)))
		}
	}
	slices.Sort(members)
	for _, member := range slices.Compact(members) {
		// This role fetches a kubeconfig, and allows nothing inside the cluster.
		if _, err := projects.NewIAMMember(b.ctx, component.Name(60, b.name+"-member-"+member), &projects.IAMMemberArgs{
			Project: controlPlane.Project, Role: pulumi.String("roles/container.clusterViewer"), Member: pulumi.String(member),
		}, pulumi.Parent(b.parent)); err != nil {
			return nil, err
		}
	}
	return b.grantBuckets(controlPlane)
}

func principal(member team.Member) string {
	switch {
	case member.Group:
		return "group:" + member.Name
	case strings.HasSuffix(member.Name, ".gserviceaccount.com"):
		return "serviceAccount:" + member.Name
	}
	return "user:" + member.Name
}

func (b *builder) grantBuckets(controlPlane *container.Cluster) ([]pulumi.Resource, error) {
	if len(b.args.Buckets) == 0 {
		return nil, nil
	}
	// The pool of identities exists only once a cluster of the project uses it, and the project comes from ours.
	number := organizations.LookupProjectOutput(b.ctx, organizations.LookupProjectOutputArgs{ProjectId: controlPlane.Project}, pulumi.Parent(b.parent)).Number()
	var grants []pulumi.Resource
	for name, access := range ordered.All(b.args.Buckets) {
		role := "roles/storage.objectUser"
		if access.ReadOnly {
			role = "roles/storage.objectViewer"
		}
		for _, account := range slices.Compact(slices.Sorted(slices.Values(access.ServiceAccounts))) {
			namespace, accountName, _ := strings.Cut(account, "/")
			grant, err := storage.NewBucketIAMMember(b.ctx, component.Name(60, b.name+"-bucket-"+name+"-"+accountName, name, account), &storage.BucketIAMMemberArgs{
				Bucket: access.Bucket,
				Role:   pulumi.String(role),
				Member: pulumi.Sprintf("principal://iam.googleapis.com/projects/%s/locations/global/workloadIdentityPools/%s/subject/ns/%s/sa/%s",
					number, workloadPool(controlPlane.Project), namespace, accountName),
			}, pulumi.Parent(b.parent))
			if err != nil {
				return nil, err
			}
			grants = append(grants, grant)
		}
	}
	return grants, nil
}
