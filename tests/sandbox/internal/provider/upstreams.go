package provider

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/gpukube/gpukube/tests/sandbox/internal/ovh"
	"github.com/gpukube/gpukube/tests/sandbox/internal/props"
	"github.com/gpukube/gpukube/tests/sandbox/internal/terraform"
)

// Versions holds the plugins that are stood in for, and the version of each.
var Versions = map[string]string{"gcp": "7.38.0", "aws": "6.83.4", "rancher2": "12.1.1", "ovh": "2.13.0"}

// resourceType judges the inputs of one type of resource.
type resourceType interface {
	NameKey() string
	Computed(key string) bool
	Validate(ctx context.Context, inputs props.Map) error
	Plan(ctx context.Context, outputs, inputs props.Map) (props.Plan, error)
}

// Upstreams starts each Terraform provider once for each configuration, since a start takes seconds.
type Upstreams struct {
	// Plugins is the folder that conda installs Terraform providers in, and Dir one for their sockets.
	Plugins, Dir string

	started sync.Map
}

func (u *Upstreams) find(plugin string, config props.Map, token string) (resourceType, error) {
	name, settings := plugin, props.Map{}
	// The stack's own project, region and server are kept, so that a missing one fails as it would for real.
	switch plugin {
	case "ovh":
		return ovh.Find(token)
	case "gcp":
		name, settings = "google", props.Map{"accessToken": "none", "project": config["project"], "region": config["region"], "zone": config["zone"]}
	case "aws":
		settings = props.Map{
			"region": config["region"], "accessKey": "none", "secretKey": "none", "maxRetries": 1.0,
			"skipCredentialsValidation": true, "skipRequestingAccountId": true, "skipMetadataApiCheck": "true",
		}
	case "rancher2":
		if config["apiUrl"] == nil {
			return nil, errors.New("rancher2:apiUrl is not set")
		}
		// In bootstrap mode it does not log in to the server.
		settings = props.Map{"apiUrl": config["apiUrl"], "bootstrap": true}
	}
	start, _ := u.started.LoadOrStore(fmt.Sprint(name, settings), sync.OnceValues(func() (*terraform.Provider, error) {
		binaries, err := filepath.Glob(filepath.Join(u.Plugins, "*", "*", name, "*", "*", "terraform-provider-*"))
		if err != nil || len(binaries) != 1 {
			return nil, errors.Join(fmt.Errorf("found %d copies of terraform-provider-%s in %s", len(binaries), name, u.Plugins), err)
		}
		return terraform.Start(binaries[0], u.Dir, settings)
	}))
	upstream, err := start.(func() (*terraform.Provider, error))()
	if err != nil {
		return nil, err
	}
	return upstream.Type(token)
}
