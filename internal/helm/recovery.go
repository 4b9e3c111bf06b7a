package helm

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/internals"

	"github.com/gpukube/gpukube/internal/kube"
)

// recovery clears the record that Helm leaves in a cluster when an update is killed, and that fails every
// later one with "cannot re-use a name" or "another operation is in progress". With the record gone, Helm
// takes over the objects that the killed run made.
//
// It goes through kubectl, since a Kubernetes client would lengthen every user's build for a rare event.
type recovery struct {
	access                          kube.Access
	namespace, release, description string
	strayRoles                      []string
}

func (r recovery) hooks(ctx *pulumi.Context, name string) (pulumi.ResourceOption, error) {
	hook, err := ctx.RegisterResourceHook(name+"-recovery", func(args *pulumi.ResourceHookArgs) error {
		cleared, err := r.clear(ctx.Context(), len(args.OldOutputs) == 0)
		switch {
		case err != nil && !errors.Is(err, exec.ErrNotFound):
			// Helm goes ahead all the same, since nearly always there is nothing to clear.
			return ctx.Log.Warn(fmt.Sprintf("could not look for an interrupted install of %s: %v", r.release, err), nil)
		case cleared:
			return ctx.Log.Info("resuming the interrupted install or upgrade of "+r.release, nil)
		}
		return nil
	}, nil)
	return pulumi.ResourceHooks(&pulumi.ResourceHookBinding{BeforeCreate: []*pulumi.ResourceHook{hook}, BeforeUpdate: []*pulumi.ResourceHook{hook}}), err
}

// record is the Secret in which Helm keeps one revision of a release.
type record struct {
	Metadata struct {
		Name   string `json:"name"`
		Labels struct {
			Status string `json:"status"`
		} `json:"labels"`
	} `json:"metadata"`
	Data struct {
		Release []byte `json:"release"`
	} `json:"data"`
}

// stale reports whether a record is of an operation that never ended, or of an install that ended
// without Pulumi hearing of it.
func (r recovery) stale(rec record, creating bool) bool {
	if strings.HasPrefix(rec.Metadata.Labels.Status, "pending-") {
		return true
	}
	packed, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(rec.Data.Release)))
	var release struct {
		Info struct {
			Description string `json:"description"`
		} `json:"info"`
	}
	if !creating || err != nil || json.NewDecoder(packed).Decode(&release) != nil {
		return false
	}
	// A failed install has Helm's error for a description, so only a cluster of our own shows whose it is.
	return release.Info.Description == r.description || rec.Metadata.Labels.Status == "failed" && r.access.Owned
}

// staleNames lists the records to delete. A release that Pulumi is about to create and that has a sound
// record is somebody else's, and so is whatever operation is under way on it.
func (r recovery) staleNames(records []record, creating bool) []string {
	var names []string
	for _, rec := range records {
		if r.stale(rec, creating) {
			names = append(names, rec.Metadata.Name)
		} else if creating {
			return nil
		}
	}
	return names
}

func (r recovery) clear(ctx context.Context, creating bool) (bool, error) {
	for _, role := range r.strayRoles {
		if !creating {
			break
		}
		if _, err := r.kubectl(ctx, "delete", "clusterroles", "--field-selector=metadata.name="+role, "--selector=!app.kubernetes.io/name"); err != nil {
			return false, err
		}
	}
	out, err := r.kubectl(ctx, "get", "secrets", "--output=json", "--selector=owner=helm,name="+r.release)
	if err != nil {
		return false, err
	}
	var list struct {
		Items []record `json:"items"`
	}
	if err := json.Unmarshal(out, &list); err != nil {
		return false, err
	}
	stale := r.staleNames(list.Items, creating)
	if len(stale) == 0 {
		return false, nil
	}
	_, err = r.kubectl(ctx, append([]string{"delete", "secrets"}, stale...)...)
	return err == nil, err
}

func (r recovery) kubectl(ctx context.Context, args ...string) ([]byte, error) {
	args = append(args, "--namespace="+r.namespace, "--context="+r.access.Context, "--request-timeout=30s")
	if r.access.Kubeconfig != nil {
		known, err := internals.UnsafeAwaitOutput(ctx, r.access.Kubeconfig.ToStringOutput())
		if err != nil {
			return nil, err
		}
		path, _ := known.Value.(string)
		if kube.IsText(path) {
			file, err := os.CreateTemp("", "kubeconfig")
			if err != nil {
				return nil, err
			}
			defer func() { _ = os.Remove(file.Name()) }()
			_, err = file.WriteString(path)
			if err := errors.Join(err, file.Close()); err != nil {
				return nil, err
			}
			path = file.Name()
		}
		if path == "" {
			return nil, errors.New("the kubeconfig is empty")
		}
		args = append(args, "--kubeconfig="+path)
	}
	var complaint strings.Builder
	command := exec.CommandContext(ctx, "kubectl", args...)
	command.Stderr = &complaint
	out, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("kubectl: %w: %s", err, strings.TrimSpace(complaint.String()))
	}
	return out, nil
}
