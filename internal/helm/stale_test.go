package helm

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gpukube/gpukube/internal/kube"
)

func TestOnlyRecordsOfOurInterruptedOperationsAreCleared(t *testing.T) {
	revision := func(status, description string) record {
		var packed bytes.Buffer
		zipped := gzip.NewWriter(&packed)
		_, err := fmt.Fprintf(zipped, `{"info": {"description": %q}}`, description)
		require.NoError(t, err)
		require.NoError(t, zipped.Close())
		var rec record
		rec.Metadata.Name, rec.Metadata.Labels.Status = status, status
		rec.Data.Release = base64.StdEncoding.AppendEncode(nil, packed.Bytes())
		return rec
	}
	ours, theirs := revision("deployed", "ours"), revision("deployed", "Install complete")
	installing, upgrading, failed := revision("pending-install", ""), revision("pending-upgrade", ""), revision("failed", "timed out")
	for name, tc := range map[string]struct {
		records         []record
		creating, owned bool
		want            []string
	}{
		"a killed install":                    {[]record{installing}, true, false, []string{"pending-install"}},
		"an install that Pulumi did not hear": {[]record{ours}, true, false, []string{"deployed"}},
		"a killed upgrade":                    {[]record{ours, upgrading}, false, false, []string{"pending-upgrade"}},
		"a failure on our cluster":            {[]record{failed}, true, true, []string{"failed"}},
		"a failure on another's cluster":      {[]record{failed}, true, false, nil},
		"a failure that Pulumi knows of":      {[]record{failed}, false, true, nil},
		"another's release":                   {[]record{theirs}, true, false, nil},
		"another's release, being upgraded":   {[]record{upgrading, theirs}, true, false, nil},
	} {
		t.Run(name, func(t *testing.T) {
			r := recovery{access: kube.Access{Owned: tc.owned}, description: "ours"}
			assert.Equal(t, tc.want, r.staleNames(tc.records, tc.creating))
		})
	}
}
