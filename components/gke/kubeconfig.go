package gke

import (
	"github.com/pulumi/pulumi-gcp/sdk/v7/go/gcp/container"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/internal/component"
	"github.com/gpukube/gpukube/internal/kube"
)

// connect fills in how to reach the cluster. Its provider waits for what any pod needs, and is
// destroyed before it.
func (b *builder) connect(controlPlane *container.Cluster, after []pulumi.Resource) (err error) {
	c := b.parent
	c.Name, c.Endpoint = controlPlane.Name, pulumi.Sprintf("https://%s", controlPlane.Endpoint)
	c.Kubeconfig = kube.Kubeconfig(c.Name, c.Endpoint, controlPlane.MasterAuth.ClusterCaCertificate().Elem(), func(string) kube.Exec {
		return kube.Exec{Command: "gke-gcloud-auth-plugin", ProvideClusterInfo: true, InstallHint: "Run: gcloud components install gke-gcloud-auth-plugin"}
	})
	c.Provider, err = kube.NewProvider(b.ctx, b.name, kube.Access{Kubeconfig: c.Kubeconfig, Identity: controlPlane.ID(), Owned: true},
		pulumi.Parent(c), component.After(after...))
	return err
}
