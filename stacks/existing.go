package stacks

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/internal/kube"
	"github.com/gpukube/gpukube/internal/plan"
)

func init() { clouds[plan.Existing] = cloud{build: joinExisting} }

// joinExisting looks the context up itself. The provider would take a missing one for an unreachable
// cluster, and let the preview pass.
func joinExisting(ctx *pulumi.Context, p *plan.Plan) (cluster, error) {
	given := string(p.Existing.Kubeconfig)
	texts, err := readKubeconfigs(given)
	if err != nil {
		return cluster{}, fmt.Errorf("existing.kubeconfig: %w", err)
	}
	name, server, err := kube.Find(p.Existing.Context, texts...)
	if err != nil {
		return cluster{}, fmt.Errorf("existing.context: %w", err)
	}
	access := kube.Access{Context: p.Existing.Context, Identity: pulumi.String(server)}
	// Where kubectl's own files are used, they hold other clusters' credentials too, so none is exported.
	c := cluster{target: p.Target, name: pulumi.String(name), endpoint: pulumi.String(server), kubeconfig: kube.Secret(pulumi.String(""))}
	if given != "" {
		// A path stays a path, since the file may name certificates beside it.
		access.Kubeconfig, c.kubeconfig = kube.Secret(pulumi.String(expandHome(given))), kube.Secret(pulumi.String(texts[0]))
	}
	c.provider, err = kube.NewProvider(ctx, plan.Component, access)
	return c, err
}

func readKubeconfigs(given string) ([]string, error) {
	if kube.IsText(given) {
		return []string{given}, nil
	}
	if given != "" {
		text, err := os.ReadFile(expandHome(given))
		if unread, ok := errors.AsType[*fs.PathError](err); ok {
			// The path is left out: it may be a secret that only fails to look like a kubeconfig.
			return nil, fmt.Errorf("%w; give a path from the project's folder, or the kubeconfig's text", unread.Err)
		}
		return []string{string(text)}, err
	}
	var texts []string
	for _, path := range filepath.SplitList(cmp.Or(os.Getenv("KUBECONFIG"), expandHome("~/.kube/config"))) {
		text, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		texts = append(texts, string(text))
	}
	return texts, nil
}

func expandHome(path string) string {
	rest, ok := strings.CutPrefix(path, "~/")
	if home, err := os.UserHomeDir(); ok && err == nil {
		return filepath.Join(home, rest)
	}
	return path
}
