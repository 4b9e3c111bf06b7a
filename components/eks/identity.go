package eks

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	awseks "github.com/pulumi/pulumi-aws/sdk/v6/go/aws/eks"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/iam"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/internal/component"
	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/team"
	"github.com/gpukube/gpukube/internal/untyped"
)

// podsService is who assumes a role on behalf of a service account under Pod Identity.
const podsService = "pods.eks.amazonaws.com"

// longestRoleName leaves room in IAM's 64 characters for Pulumi's suffix.
const longestRoleName = 56

type policy struct {
	Version   string      `json:"Version"`
	Statement []statement `json:"Statement"`
}

type statement struct {
	Effect    string               `json:"Effect"`
	Action    []string             `json:"Action"`
	Principal map[string]string    `json:"Principal,omitzero"`
	Resource  []pulumi.StringInput `json:"Resource,omitzero"`
	Condition pulumi.Input         `json:"Condition,omitzero"`
}

func document(statements ...statement) pulumi.StringOutput {
	return untyped.Map(policy{"2012-10-17", statements}).ToMapOutput().ApplyT(func(tree map[string]any) (string, error) {
		text, err := json.Marshal(tree)
		return string(text), err
	}).(pulumi.StringOutput)
}

func allow(actions []string, resources ...pulumi.StringInput) statement {
	return statement{Effect: "Allow", Action: actions, Resource: resources}
}

func (b *builder) partition() string {
	switch region := b.plan.Region; {
	case strings.HasPrefix(region, "cn-"):
		return "aws-cn"
	case strings.HasPrefix(region, "us-gov-"):
		return "aws-us-gov"
	}
	return "aws"
}

// role makes a role that a service may assume, and returns it with the attachments of its managed policies.
func (b *builder) role(name, service string, managed ...string) (*iam.Role, []pulumi.Resource, error) {
	trust := statement{Effect: "Allow", Action: []string{"sts:AssumeRole", "sts:TagSession"}, Principal: map[string]string{"Service": service}}
	role, err := iam.NewRole(b.ctx, name, &iam.RoleArgs{
		AssumeRolePolicy: document(trust), PermissionsBoundary: component.Optional(b.args.PermissionsBoundary), Tags: b.tags(nil),
	}, pulumi.Parent(b.parent))
	if err != nil {
		return nil, nil, err
	}
	var attachments []pulumi.Resource
	for _, policy := range managed {
		attachment, err := iam.NewRolePolicyAttachment(b.ctx, name+"-"+path.Base(policy), &iam.RolePolicyAttachmentArgs{
			Role: role.Name, PolicyArn: pulumi.String("arn:" + b.partition() + ":iam::aws:policy/" + policy),
		}, pulumi.Parent(b.parent))
		if err != nil {
			return nil, nil, err
		}
		attachments = append(attachments, attachment)
	}
	return role, attachments, nil
}

// podRole lets the pods of one service account do what the statements allow. Credentials are injected
// when a pod is created, so its pods must wait for what this returns.
func (b *builder) podRole(name, namespace, account string, statements ...statement) (pulumi.Resource, error) {
	role, _, err := b.role(name, podsService)
	if err != nil {
		return nil, err
	}
	allowed, err := iam.NewRolePolicy(b.ctx, name, &iam.RolePolicyArgs{Role: role.Name, Policy: document(statements...)}, pulumi.Parent(b.parent))
	if err != nil {
		return nil, err
	}
	return awseks.NewPodIdentityAssociation(b.ctx, name, &awseks.PodIdentityAssociationArgs{
		ClusterName: b.cluster.Name, Namespace: pulumi.String(namespace), ServiceAccount: pulumi.String(account), RoleArn: role.Arn, Tags: b.tags(nil),
	}, pulumi.Parent(b.parent), component.After(allowed))
}

// grantAccess lets admins and members reach the cluster and pods their buckets. It returns what must be
// there before, and stay until after, anything in the cluster.
func (b *builder) grantAccess() ([]pulumi.Resource, error) {
	needed, err := b.grantBuckets()
	if err != nil {
		return nil, err
	}
	if b.args.PrivateEndpoint {
		rule, err := b.openPrivateEndpoint()
		if err != nil {
			return nil, err
		}
		needed = append(needed, rule)
	}
	// EKS takes one entry for each principal, whatever it is to how many teams.
	groups := map[string][]string{}
	for _, arn := range b.args.AdminRoleARNs {
		groups[arn] = nil
	}
	for name, t := range ordered.All(b.args.Teams) {
		for _, arn := range t.Members {
			groups[arn] = slices.Compact(append(groups[arn], team.EKSGroup(name)))
		}
	}
	// The role that creates the cluster gets its entry from EKS, and a second one would be refused.
	delete(groups, b.args.AssumeRoleARN)
	for arn, names := range ordered.All(groups) {
		name := component.Name(60, b.name+"-access-"+path.Base(arn), arn)
		// Every entry is in one group that is bound to nothing, since an empty list would keep the old groups.
		entry, err := awseks.NewAccessEntry(b.ctx, name, &awseks.AccessEntryArgs{
			ClusterName: b.cluster.Name, PrincipalArn: pulumi.String(arn), KubernetesGroups: pulumi.ToStringArray(append(names, "gpukube:access")), Tags: b.tags(nil),
		}, pulumi.Parent(b.parent))
		if err != nil {
			return nil, err
		}
		if !slices.Contains(b.args.AdminRoleARNs, arn) {
			continue
		}
		admin, err := awseks.NewAccessPolicyAssociation(b.ctx, name, &awseks.AccessPolicyAssociationArgs{
			ClusterName:  b.cluster.Name,
			PrincipalArn: entry.PrincipalArn,
			PolicyArn:    pulumi.String("arn:" + b.partition() + ":eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy"),
			AccessScope:  &awseks.AccessPolicyAssociationAccessScopeArgs{Type: pulumi.String("cluster")},
		}, pulumi.Parent(b.parent))
		if err != nil {
			return nil, err
		}
		needed = append(needed, admin)
	}
	return needed, nil
}

// grantBuckets gives each service account one role, for its own buckets alone.
func (b *builder) grantBuckets() ([]pulumi.Resource, error) {
	statements := map[string][]statement{}
	for _, access := range ordered.All(b.args.Buckets) {
		bucket, actions := pulumi.Sprintf("arn:%s:s3:::%s", b.partition(), access.Bucket), []string{"s3:GetObject"}
		if !access.ReadOnly {
			actions = append(actions, "s3:PutObject", "s3:AbortMultipartUpload", "s3:DeleteObject")
		}
		for _, account := range access.ServiceAccounts {
			statements[account] = append(statements[account], allow([]string{"s3:ListBucket"}, bucket), allow(actions, pulumi.Sprintf("%s/*", bucket)))
		}
	}
	var grants []pulumi.Resource
	for account, allowed := range ordered.All(statements) {
		namespace, name, _ := strings.Cut(account, "/")
		grant, err := b.podRole(component.Name(longestRoleName, b.name+"-buckets-"+name, namespace), namespace, name, allowed...)
		if err != nil {
			return nil, err
		}
		grants = append(grants, grant)
	}
	return grants, nil
}
