package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const previewOfADeletedPool = `{"changeSummary": {"delete": 1}, "steps": [
	{"op": "delete", "urn": "urn:pulumi:dev::gpukube::gcp:container/nodePool:NodePool::gpu-main-sp",
	 "oldState": {"custom": true, "inputs": {"nodeConfig": {"labels": {"gpukube/pool": "main"}}}}}]}`

func TestExplainCommand(t *testing.T) {
	const (
		unchanged = `{"changeSummary": {"same": 1}, "steps": [{"op": "same", "urn": "urn:pulumi:dev::gpukube::pulumi:pulumi:Stack::dev"}]}`
		failed    = `{"changeSummary": {"same": 1}, "diagnostics": [{"severity": "error"}]}`
		text      = "Disruption\n  Pool main loses all its spot nodes: their group is deleted, and every pod on them stops.\n\n" +
			"This change can stop running pods. Resources: 1 to delete.\n"
	)
	file := filepath.Join(t.TempDir(), "preview.json")
	require.NoError(t, os.WriteFile(file, []byte(previewOfADeletedPool), 0o600))

	for name, tc := range map[string]struct {
		args           []string
		stdin          string
		status         int
		stdout, stderr string
	}{
		"standard input":           {nil, previewOfADeletedPool, 0, text, ""},
		"a dash":                   {[]string{"-"}, previewOfADeletedPool, 0, text, ""},
		"a file":                   {[]string{file}, "", 0, text, ""},
		"no changes":               {[]string{"--fail-on", "caution"}, unchanged, 0, "No changes.\n", ""},
		"JSON":                     {[]string{file, "--json"}, "", 0, `"impact": "disruption"`, ""},
		"failing still prints":     {[]string{file, "--markdown", "--fail-on", "disruption"}, "", 1, "<!-- gpukube-explain -->\n", ""},
		"below the level":          {[]string{file, "--fail-on", "data"}, "", 0, text, ""},
		"a failed preview":         {nil, failed, 1, "", "the preview failed"},
		"a failed preview comment": {[]string{"--markdown"}, failed, 1, "The effect of this change is not known", "the preview failed"},
		"a missing file":           {[]string{file + ".gone"}, "", 1, "", "no such file"},
		"an unknown level":         {[]string{file, "--fail-on", "danger"}, "", 2, "", `"danger" is not one of caution, disruption, data`},
		"an empty level":           {[]string{file, "--fail-on="}, "", 2, "", "is not one of"},
		"two formats":              {[]string{file, "--json", "--markdown"}, "", 2, "", "choose one of"},
	} {
		t.Run(name, func(t *testing.T) {
			var stdout, stderr bytes.Buffer
			assert.Equal(t, tc.status, run(append([]string{"explain"}, tc.args...), strings.NewReader(tc.stdin), &stdout, &stderr))
			assert.Contains(t, stdout.String(), tc.stdout)
			assert.Contains(t, stderr.String(), tc.stderr)
			assert.Equal(t, tc.stdout == "", stdout.Len() == 0, stdout.String())
			assert.Equal(t, tc.stderr == "", stderr.Len() == 0, stderr.String())
		})
	}
}
