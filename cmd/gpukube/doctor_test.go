package main

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// doctorKubeconfig serves a node with one GPU and five pods in "ml" that want two. The context "locked" is refused.
func doctorKubeconfig(t *testing.T) string {
	var pods []string
	for i := range 5 {
		pods = append(pods, fmt.Sprintf(`{"metadata": {"namespace": "ml", "name": "train-%d"}, "status": {"phase": "Pending"},
			"spec": {"containers": [{"resources": {"limits": {"nvidia.com/gpu": "2"}, "requests": {"nvidia.com/gpu": "2"}}}]}}`, i))
	}
	lists := map[string]string{
		"/api/v1/nodes": `{"apiVersion": "v1", "kind": "NodeList", "items": [{
			"metadata": {"name": "a", "labels": {"gpukube/pool": "main", "gpukube/gpu": "l4"}},
			"status": {"allocatable": {"nvidia.com/gpu": "1"}, "conditions": [{"type": "Ready", "status": "True"}]}}]}`,
		"/api/v1/pods":   `{"apiVersion": "v1", "kind": "PodList", "items": [` + strings.Join(pods, ",") + `]}`,
		"/api/v1/events": `{"apiVersion": "v1", "kind": "EventList"}`,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch body, ok := lists[r.URL.Path]; {
		case strings.HasPrefix(r.URL.Path, "/locked/"):
			w.WriteHeader(http.StatusForbidden)
		case !ok:
			w.WriteHeader(http.StatusNotFound)
		default:
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write([]byte(body))
		}
	}))
	t.Cleanup(server.Close)

	path := filepath.Join(t.TempDir(), "kubeconfig")
	require.NoError(t, os.WriteFile(path, fmt.Appendf(nil, `{"apiVersion": "v1", "kind": "Config", "current-context": "open",
		"clusters": [{"name": "open", "cluster": {"server": %q}}, {"name": "locked", "cluster": {"server": %q}}],
		"contexts": [{"name": "open", "context": {"cluster": "open"}}, {"name": "locked", "context": {"cluster": "locked"}}]}`,
		server.URL, server.URL+"/locked"), 0o600))
	return path
}

func TestDoctorCommand(t *testing.T) {
	const table = `POOL  GPU  USABLE NODES  RESOURCE        TOTAL  IN USE
main  l4   1 of 1        nvidia.com/gpu  1      0
`
	kubeconfig := doctorKubeconfig(t)
	for name, tc := range map[string]struct {
		args           []string
		status         int
		stdout, stderr string
	}{
		"pods with one cause are shown together": {nil, 1, table + `
Problem (too-large): pod ml/train-0
  The pod asks for 2 nvidia.com/gpu, more than one node has.
    - the most that a pod can have on 1 node of pool main is 1
  Fix: A pod's GPUs come from one node: ask for fewer, spread the job over nodes, or use a pool with more gpusPerNode.
  The same for pod ml/train-1, pod ml/train-2, pod ml/train-3 and 1 more (--json lists all).

1 problem found.
`, ""},
		"a healthy namespace": {[]string{"-n", "other"}, 0, table + "\nNo problems found.\n", ""},
		"JSON lists all":      {[]string{"--json"}, 1, `"name": "train-4"`, ""},
		"a denied read":       {[]string{"--context", "locked"}, 1, "", "gpukube: not allowed to list"},
		"an unknown context":  {[]string{"--context", "nope"}, 1, "", `context "nope" does not exist`},
		"an argument":         {[]string{"pods"}, 2, "", "unknown command"},
		"a negative grace":    {[]string{"--grace=-1m"}, 2, "", "cannot be negative"},
	} {
		t.Run(name, func(t *testing.T) {
			var stdout, stderr bytes.Buffer
			assert.Equal(t, tc.status, run(append([]string{"doctor", "--kubeconfig", kubeconfig}, tc.args...), nil, &stdout, &stderr))
			assert.Contains(t, stdout.String(), tc.stdout)
			assert.Contains(t, stderr.String(), tc.stderr)
			assert.Equal(t, tc.stdout == "", stdout.Len() == 0, stdout.String())
			assert.Equal(t, tc.stderr == "", stderr.Len() == 0, stderr.String())
			if tc.status == 1 {
				assert.LessOrEqual(t, strings.Count(stderr.String(), "\n"), 1)
			}
		})
	}
}

func TestDoctorCompletesContexts(t *testing.T) {
	var stdout, stderr bytes.Buffer
	require.Zero(t, run([]string{"__complete", "doctor", "--kubeconfig", doctorKubeconfig(t), "--context", ""}, nil, &stdout, &stderr))
	assert.Equal(t, "locked\nopen\n:4\n", stdout.String())
}
