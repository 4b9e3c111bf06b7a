package reference

import (
	"fmt"
	"strings"

	"github.com/gpukube/gpukube/internal/stackconfig"
)

var providerMeanings = map[string]string{
	"gcp:project":    "The Google Cloud project's ID. It is required on GKE.",
	"gcp:zone":       "The zone of a zonal GKE cluster. GKE needs this or gcp:region.",
	"gcp:region":     "The region of a regional GKE cluster, which is built where gcp:zone is left out.",
	"aws:region":     "The region. It is required on EKS.",
	"aws:profile":    "The AWS profile to sign in with. The kubeconfig repeats it.",
	"aws:assumeRole": "A role to assume, as {roleArn: ARN}. The kubeconfig repeats it. A role with an externalId goes in a profile.",
}

// providerKeys lists the providers' keys that gpukube reads too.
func providerKeys() ([]key, error) {
	var keys []key
	for _, name := range stackconfig.Keys() {
		if strings.HasPrefix(name, stackconfig.Namespace+":") {
			continue
		}
		if providerMeanings[name] == "" {
			return nil, fmt.Errorf("%s is read but not described; add it to providerMeanings", name)
		}
		keys = append(keys, key{Name: name, Meaning: providerMeanings[name]})
	}
	return keys, nil
}
