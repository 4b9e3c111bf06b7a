package queue

import (
	rbacv1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/rbac/v1"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/component"
	"github.com/gpukube/gpukube/internal/kube"
	"github.com/gpukube/gpukube/internal/team"
)

const rbacGroup = "rbac.authorization.k8s.io"

func (b *builder) team(name string, t gpu.Team, flavors []flavor) error {
	parent, child := pulumi.Parent(b.parent), "team-"+name
	queue, err := b.clusterQueue(name, []string{name}, t.GPUs, t.Borrow, flavors)
	if err != nil {
		return err
	}
	// A queue cannot be deleted while it has jobs, so the namespace with the members' jobs goes first.
	// The baseline standard keeps members' pods off the nodes' own files, and so from other teams' data.
	namespace, err := kube.Namespace(b.ctx, b.name+"-"+child, kube.Meta{Name: name, Labels: map[string]string{kube.PodSecurity: "baseline"}},
		b.args.Target.Owned, parent, component.After(queue))
	if err != nil {
		return err
	}
	local, err := register(b, child, "LocalQueue", metadata{team.Queue, name}, localQueueSpec{name}, namespace)
	if err != nil || len(t.Members) == 0 {
		return err
	}
	// Members are let in only while the queue is there to catch what they submit.
	opts, meta := []pulumi.ResourceOption{parent, component.After(local)}, kube.Meta{Name: "gpukube-queue-viewer", Namespace: name}
	if _, err := rbacv1.NewRole(b.ctx, b.name+"-"+child, &rbacv1.RoleArgs{
		Metadata: meta.Args(),
		Rules: rbacv1.PolicyRuleArray{rbacv1.PolicyRuleArgs{
			ApiGroups: pulumi.ToStringArray([]string{"kueue.x-k8s.io"}),
			Resources: pulumi.ToStringArray([]string{"workloads", "localqueues"}),
			Verbs:     pulumi.ToStringArray([]string{"get", "list", "watch"}),
		}},
	}, opts...); err != nil {
		return err
	}
	for _, role := range []struct{ binding, kind, name string }{{"members", "ClusterRole", "edit"}, {"viewers", "Role", meta.Name}} {
		if _, err := rbacv1.NewRoleBinding(b.ctx, b.name+"-"+role.binding+"-"+name, &rbacv1.RoleBindingArgs{
			Metadata: kube.Meta{Name: "gpukube-" + role.binding, Namespace: name}.Args(),
			RoleRef:  rbacv1.RoleRefArgs{ApiGroup: pulumi.String(rbacGroup), Kind: pulumi.String(role.kind), Name: pulumi.String(role.name)},
			Subjects: b.subjects(name, t),
		}, opts...); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) subjects(name string, t gpu.Team) rbacv1.SubjectArray {
	members := t.Members
	if b.args.Target.Platform == gpu.EKS {
		members = []string{"group:" + team.EKSGroup(name)}
	}
	var subjects rbacv1.SubjectArray
	for _, text := range members {
		member, kind := team.ParseMember(text), "User"
		if member.Group {
			kind = "Group"
		}
		subjects = append(subjects, rbacv1.SubjectArgs{ApiGroup: pulumi.String(rbacGroup), Kind: pulumi.String(kind), Name: pulumi.String(member.Name)})
	}
	return subjects
}
