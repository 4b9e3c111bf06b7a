// Package helm makes Helm releases. It registers them by their token, since the SDK's helm/v3 package
// would add 484,000 lines to every user's build.
package helm

import (
	"cmp"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/kube"
	"github.com/gpukube/gpukube/internal/untyped"
)

const token = "kubernetes:helm.sh/v3:Release"

// timeoutSeconds allows for a system node that must first be added. It also bounds hooks and uninstalls.
const timeoutSeconds = 900

// Release is a chart to install, under the chart's own name.
type Release struct {
	Chart catalog.Chart
	// Mirror replaces the chart's repository.
	Mirror    string
	Namespace string
	Values    pulumi.Map
	// UpgradesCRDs says that a hook of the chart upgrades its CRDs, so that new fields must not be
	// validated against the old ones.
	UpgradesCRDs bool
	// Unawaited has Helm wait neither for the pods nor, on uninstall, for the objects to go.
	Unawaited bool
	// StrayRoles names ClusterRoles that an uninstall may leave behind without Helm's labels, and that
	// would then fail the next install.
	StrayRoles []string
	// Provider is the provider that the release is made through.
	Provider pulumi.ProviderResource
}

type inputs struct {
	Name       string `json:"name"`
	Namespace  string `json:"namespace"`
	Chart      string `json:"chart"`
	Version    string `json:"version"`
	Repository struct {
		URL string `json:"repo"`
	} `json:"repositoryOpts,omitzero"`
	Values            pulumi.Map `json:"values"`
	Timeout           int        `json:"timeout"`
	MaxHistory        int        `json:"maxHistory"`
	Description       string     `json:"description"`
	DisableValidation bool       `json:"disableOpenapiValidation,omitzero"`
	SkipAwait         bool       `json:"skipAwait,omitzero"`
	// Compat is what the SDK sends with every release.
	Compat string `json:"compat"`
}

// Install registers a release.
func Install(ctx *pulumi.Context, name string, release Release, opts ...pulumi.ResourceOption) (pulumi.Resource, error) {
	in := inputs{
		Name: release.Chart.Name, Namespace: release.Namespace, Chart: release.Chart.Name, Version: release.Chart.Version,
		Values: release.Values, Timeout: timeoutSeconds, MaxHistory: 10, DisableValidation: release.UpgradesCRDs, SkipAwait: release.Unawaited, Compat: "true",
		Description: "gpukube " + ctx.Project() + "/" + ctx.Stack() + "/" + name,
	}
	if repository := strings.TrimSuffix(cmp.Or(release.Mirror, release.Chart.Repository), "/"); strings.HasPrefix(repository, "oci://") {
		in.Chart = repository + "/" + in.Chart
	} else {
		in.Repository.URL = repository
	}
	opts = append(opts, pulumi.Provider(release.Provider), pulumi.IgnoreChanges([]string{"description"}))
	if provider, ok := release.Provider.(*kube.Provider); ok {
		hooks, err := recovery{provider.Access, in.Namespace, in.Name, in.Description, release.StrayRoles}.hooks(ctx, name)
		if err != nil {
			return nil, err
		}
		opts = append(opts, hooks)
	}
	var state struct{ pulumi.CustomResourceState }
	return &state, ctx.RegisterResource(token, name, untyped.Map(in), &state, opts...)
}
