package eks

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/internal/component"
	"github.com/gpukube/gpukube/internal/kube"
)

// connect fills in how to reach the cluster. Its provider waits for what any pod needs, and is
// destroyed before it.
func (b *builder) connect(after []pulumi.Resource) (err error) {
	c := b.parent
	c.Name, c.Endpoint = b.cluster.Name, b.cluster.Endpoint
	c.Kubeconfig = kube.Kubeconfig(c.Name, c.Endpoint, b.cluster.CertificateAuthority.Data().Elem(), func(name string) kube.Exec {
		args := []string{"--region", b.plan.Region, "eks", "get-token", "--cluster-name", name, "--output", "json"}
		if b.args.Profile != "" {
			// A flag, since keys in the environment would outrank AWS_PROFILE.
			args = append(args, "--profile", b.args.Profile)
		}
		if b.args.AssumeRoleARN != "" {
			args = append(args, "--role-arn", b.args.AssumeRoleARN)
		}
		return kube.Exec{Command: "aws", Args: args, InstallHint: "Install the AWS CLI: https://aws.amazon.com/cli/"}
	})
	// A cluster that is made anew under the same name has the same ARN.
	identity := pulumi.Sprintf("%s %s", b.cluster.Arn, b.cluster.CreatedAt)
	c.Provider, err = kube.NewProvider(b.ctx, b.name, kube.Access{Kubeconfig: c.Kubeconfig, Identity: identity, Owned: true},
		pulumi.Parent(c), component.After(after...))
	return err
}
