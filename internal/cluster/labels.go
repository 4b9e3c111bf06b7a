package cluster

import (
	"regexp"
	"strings"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/problem"
)

// mostLabels leaves room under the clouds' limits, 50 on AWS and 64 on Google Cloud, for their tags and ours.
const mostLabels = 40

// labelRules leave out the comma on AWS too, which separates the tags that Rancher is sent.
var labelRules = map[gpu.Platform]struct {
	key, value *regexp.Regexp
	fix        string
}{
	gpu.GKE: {
		regexp.MustCompile(`^[\p{Ll}\p{Lo}][\p{Ll}\p{Lo}\p{N}_-]{0,62}$`), regexp.MustCompile(`^[\p{Ll}\p{Lo}\p{N}_-]{0,63}$`),
		"use up to 63 lower-case letters, digits, _ and -, and start a key with a letter",
	},
	gpu.EKS: {
		regexp.MustCompile(`^[\p{L}\p{N} _.:/=+@-]{1,128}$`), regexp.MustCompile(`^[\p{L}\p{N} _.:/=+@-]{0,256}$`),
		"use letters, digits, spaces and _ . : / = + - @, up to 128 in a key and 256 in a value",
	},
}

// CheckLabels reports labels or tags that the cloud would refuse on its resources.
func CheckLabels(l *problem.List, labels map[string]string, platform catalog.Platform) {
	if len(labels) > mostLabels {
		l.Errorf("labels", "%d labels are more than the limit of %d; remove some", len(labels), mostLabels)
	}
	rule := labelRules[platform.Vendor]
	for key, value := range ordered.All(labels) {
		switch path := "labels." + key; {
		case !rule.key.MatchString(key):
			l.Errorf(path, "%s refuses the key %q; %s", platform.Title, key, rule.fix)
		case !rule.value.MatchString(value):
			l.Errorf(path, "%s refuses the value %q; %s", platform.Title, value, rule.fix)
		case strings.HasPrefix(strings.ToLower(key), "aws:") || strings.HasPrefix(key, "goog-"):
			l.Errorf(path, "the start of this key is reserved by the cloud; choose another")
		}
	}
}
