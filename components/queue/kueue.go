package queue

import (
	"encoding/json"
	"slices"
	"time"

	appsv1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/apps/v1"
	metav1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/meta/v1"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/component"
	"github.com/gpukube/gpukube/internal/helm"
	"github.com/gpukube/gpukube/internal/kube"
	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/team"
	"github.com/gpukube/gpukube/internal/untyped"
)

// configuration is Kueue's own. It replaces the chart's as a whole, so it restates the ports that the
// chart's probes and Services expect.
type configuration struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Health     struct {
		Address string `json:"healthProbeBindAddress"`
	} `json:"health"`
	Metrics struct {
		Address string `json:"bindAddress"`
	} `json:"metrics"`
	Webhook struct {
		Port int `json:"port"`
	} `json:"webhook"`
	LeaderElection struct {
		Elect bool   `json:"leaderElect"`
		Name  string `json:"resourceName"`
	} `json:"leaderElection"`
	WaitForPodsReady struct {
		Timeout         string `json:"timeout"`
		RecoveryTimeout string `json:"recoveryTimeout"`
		Requeuing       struct {
			BaseSeconds int `json:"backoffBaseSeconds"`
			MaxSeconds  int `json:"backoffMaxSeconds"`
		} `json:"requeuingStrategy"`
	} `json:"waitForPodsReady"`
	// Namespaces also limits Kueue's webhooks, so that an outage of Kueue stops no pod elsewhere.
	Namespaces   labelSelector `json:"managedJobsNamespaceSelector"`
	Integrations struct {
		Frameworks []string `json:"frameworks"`
	} `json:"integrations"`
}

type values struct {
	Config struct {
		Text string `json:"controllerManagerConfigYaml"`
	} `json:"managerConfig"`
	Controller struct {
		Manager struct {
			Resources struct {
				Requests struct {
					CPU string `json:"cpu"`
				} `json:"requests"`
			} `json:"resources"`
		} `json:"manager"`
	} `json:"controllerManager"`
}

func (b *builder) kueue() (pulumi.Resource, error) {
	a := b.args
	c := configuration{APIVersion: "config.kueue.x-k8s.io/v1beta2", Kind: "Configuration", Namespaces: namespaces(slices.Concat(ordered.Keys(a.Teams), a.Namespaces)...)}
	c.Health.Address, c.Metrics.Address, c.Webhook.Port = ":8081", ":8443", 9443
	c.LeaderElection.Elect, c.LeaderElection.Name = true, "gpukube.kueue.x-k8s.io"
	ready := &c.WaitForPodsReady
	ready.Timeout = team.StartTimeout(a.Target, a.StartTimeout).String()
	// The short time would also stop a notebook whose container restarts, so only ranks bring it in.
	if ready.RecoveryTimeout = ready.Timeout; a.MultiNode || len(a.Namespaces) > 0 {
		ready.RecoveryTimeout = team.RecoveryTimeout.String()
	}
	ready.Requeuing.BaseSeconds, ready.Requeuing.MaxSeconds = 10, 300
	// Whatever a member makes ends in pods, so with these nothing slips past the quota. They stay without
	// teams: Kueue is updated before the last team's namespace goes, and must still take its finalizers off.
	c.Integrations.Frameworks = []string{"batch/job", "pod", "deployment", "statefulset"}
	text, err := json.Marshal(c)
	if err != nil {
		return nil, err
	}
	var v values
	// The chart's 500m would not fit on the one small system node, and a first team would add a second.
	v.Config.Text, v.Controller.Manager.Resources.Requests.CPU = string(text), "100m"

	namespace, err := kube.Namespace(b.ctx, b.name+"-"+team.Namespace, kube.Meta{Name: team.Namespace}, a.Target.Owned, pulumi.Parent(b.parent))
	if err != nil {
		return nil, err
	}
	release, err := helm.Install(b.ctx, b.name+"-kueue", helm.Release{
		Chart: catalog.Kueue, Mirror: a.ChartRepository, Namespace: team.Namespace, Values: untyped.Map(v), Provider: kube.ProviderOf(b.parent),
		// While Helm deletes the roles that these two aggregate, Kubernetes can write the two back. An
		// uninstall that waited for them to go would time out.
		Unawaited: true, StrayRoles: []string{"kueue-batch-admin-role", "kueue-batch-user-role"},
	}, pulumi.Parent(b.parent), component.After(namespace))
	if err != nil {
		return nil, err
	}
	// So this waits for the controller instead, anew for each change of the release. Its webhooks refuse
	// every queue until it is ready.
	return appsv1.NewDeploymentPatch(b.ctx, b.name+"-kueue", &appsv1.DeploymentPatchArgs{Metadata: &metav1.ObjectMetaPatchArgs{
		Name: pulumi.String("kueue-controller-manager"), Namespace: pulumi.String(team.Namespace),
		Annotations: pulumi.StringMap{"gpukube/awaited": pulumi.String(component.Name(63, catalog.Kueue.Version, v.Config.Text))},
	}}, pulumi.Parent(b.parent), component.After(release), component.Timeout(15*time.Minute))
}
