package doctor

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// apiServer serves a snapshot in pages of protobuf, as a real server does. Pages are encoded ahead of time.
type apiServer struct {
	pages map[string][][]byte
	// refused holds a status code by path.
	refused map[string]int
}

const (
	workloadsPath = "/apis/kueue.x-k8s.io/v1beta1/workloads"
	statusPath    = "/api/v1/namespaces/kube-system/configmaps/cluster-autoscaler-status"
)

func encoded(tb testing.TB, apiVersion, kind string, object runtime.Object) []byte {
	object.GetObjectKind().SetGroupVersionKind((&metav1.TypeMeta{APIVersion: apiVersion, Kind: kind}).GroupVersionKind())
	var b bytes.Buffer
	require.NoError(tb, protobuf.NewSerializer(nil, nil).Encode(object, &b))
	return b.Bytes()
}

func paged[T any](items []T, encode func(metav1.ListMeta, []T) []byte) [][]byte {
	const size = 500
	var pages [][]byte
	for start := 0; ; start += size {
		if start+size >= len(items) {
			return append(pages, encode(metav1.ListMeta{}, items[start:]))
		}
		pages = append(pages, encode(metav1.ListMeta{Continue: strconv.Itoa(len(pages) + 1)}, items[start:start+size]))
	}
}

func serve(tb testing.TB, s *stage, refused map[string]int) *rest.Config {
	api := apiServer{refused: refused, pages: map[string][][]byte{
		"/api/v1/nodes": paged(s.Nodes, func(m metav1.ListMeta, items []corev1.Node) []byte {
			return encoded(tb, "v1", "NodeList", &corev1.NodeList{ListMeta: m, Items: items})
		}),
		"/api/v1/pods": paged(s.Pods, func(m metav1.ListMeta, items []corev1.Pod) []byte {
			return encoded(tb, "v1", "PodList", &corev1.PodList{ListMeta: m, Items: items})
		}),
		"/api/v1/events": paged(s.Events, func(m metav1.ListMeta, items []corev1.Event) []byte {
			return encoded(tb, "v1", "EventList", &corev1.EventList{ListMeta: m, Items: items})
		}),
		"/apis/apps/v1/daemonsets": {encoded(tb, "apps/v1", "DaemonSetList", &appsv1.DaemonSetList{Items: s.DaemonSets})},
		"/apis/batch/v1/jobs":      {encoded(tb, "batch/v1", "JobList", &batchv1.JobList{Items: s.Jobs})},
	}}
	if s.AutoscalerStatus != "" {
		api.pages[statusPath] = [][]byte{encoded(tb, "v1", "ConfigMap", &corev1.ConfigMap{Data: map[string]string{"status": s.AutoscalerStatus}})}
	}
	if s.Workloads != nil {
		body, err := json.Marshal(map[string][]Workload{"items": s.Workloads})
		require.NoError(tb, err)
		api.pages[workloadsPath] = [][]byte{body}
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(tb, http.MethodGet, r.Method, "doctor only reads")
		pages, found := api.pages[r.URL.Path]
		switch code := api.refused[r.URL.Path]; {
		case code != 0:
			http.Error(w, "no\nno", code)
		case !found:
			http.NotFound(w, r)
		default:
			contentType, _, _ := strings.Cut(r.Header.Get("Accept"), ",")
			w.Header().Set("Content-Type", contentType)
			page, _ := strconv.Atoi(r.URL.Query().Get("continue"))
			_, _ = w.Write(pages[page])
		}
	}))
	tb.Cleanup(server.Close)
	return &rest.Config{Host: server.URL}
}

func TestReadTakesEveryPageAndKind(t *testing.T) {
	var s stage
	s.node("a", 1)
	for i := range 1001 {
		s.pending(fmt.Sprint("pod-", i), oneGPU)
	}
	s.event(onThePod, time.Minute, "NotTriggerScaleUp", inBackoff)
	s.daemonSet(driverApp)
	s.queuedJob(quotaUsed)
	s.status()

	got, err := Read(t.Context(), serve(t, &s, nil))
	require.NoError(t, err)
	require.Len(t, got.Pods, 1001)
	assert.Equal(t, "pod-1000", got.Pods[1000].Name)
	assert.Equal(t, []int{1, 1, 1, 1, 1}, []int{len(got.Nodes), len(got.Events), len(got.DaemonSets), len(got.Jobs), len(got.Workloads)})
	assert.Equal(t, quotaUsed, got.Workloads[0].Status.Conditions[0].Message, "read from the older version of Kueue's API")
	assert.Equal(t, s.AutoscalerStatus, got.AutoscalerStatus)
	assert.Empty(t, got.Denied)
}

func TestReadGoesOnWithoutWhatIsOptional(t *testing.T) {
	got, err := Read(t.Context(), serve(t, &stage{}, map[string]int{"/apis/batch/v1/jobs": http.StatusForbidden, statusPath: http.StatusForbidden}))
	require.NoError(t, err)
	assert.Equal(t, []string{"not allowed to read Jobs", "not allowed to read the ConfigMap kube-system/cluster-autoscaler-status"}, got.Denied)
}

func TestReadFailsInOneLine(t *testing.T) {
	closed := httptest.NewServer(http.NotFoundHandler())
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer silent.Close()
	refusing := func(path string, code int) *rest.Config { return serve(t, &stage{}, map[string]int{path: code}) }
	cases := map[string]*rest.Config{
		"not allowed to list pods in all namespaces": refusing("/api/v1/pods", http.StatusForbidden),
		"refused the credentials":                    refusing("/api/v1/nodes", http.StatusUnauthorized),
		"cannot read Jobs":                           refusing("/apis/batch/v1/jobs", http.StatusInternalServerError),
		"no answer in time":                          {Host: silent.URL, Timeout: 50 * time.Millisecond},
		"connection refused":                         {Host: closed.URL},
	}
	closed.Close()
	for want, config := range cases {
		t.Run(want, func(t *testing.T) {
			_, err := Read(t.Context(), config)
			require.ErrorContains(t, err, want)
			assert.Contains(t, err.Error(), config.Host)
			assert.NotContains(t, err.Error(), "\n")
		})
	}
}

func TestAFailingCredentialHelperRunsOnce(t *testing.T) {
	runs := filepath.Join(t.TempDir(), "runs")
	config := serve(t, &stage{}, nil)
	config.ExecProvider = &clientcmdapi.ExecConfig{
		APIVersion: "client.authentication.k8s.io/v1beta1", InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
		Command: "sh", Args: []string{"-c", `echo run >> "$0"; exit 1`, runs},
	}
	_, err := Read(t.Context(), config)
	require.ErrorContains(t, err, "getting credentials")
	log, err := os.ReadFile(runs)
	require.NoError(t, err)
	assert.Equal(t, "run\n", string(log))
}

// largeCluster has 1,000 full nodes and 5,000 pods of about 5 kB, of which 1,000 are pending with two events each.
// With unlike set, no two pending pods ask for the same, so each is tried against every node.
func largeCluster(unlike bool) *stage {
	var s stage
	for i := range 1000 {
		name, pool := fmt.Sprint("node-", i), fmt.Sprint("gpukube/pool=pool-", i%10)
		node := s.node(name, 4, pool)
		for j := range 100 {
			node.Labels[fmt.Sprint("feature.node.kubernetes.io/cpu-cpuid.FLAG", j)] = "true"
		}
		for j := range 4 {
			s.running(fmt.Sprint("run-", i, "-", j), name, oneGPU, "cpu=1", "memory=4Gi")
		}
		cpu := "cpu=1"
		if unlike {
			cpu = fmt.Sprintf("cpu=%dm", 1000+i)
		}
		pod := s.pending(fmt.Sprint("wait-", i), oneGPU, cpu, "memory=4Gi")
		s.event("Pod/ml/"+pod.Name, time.Minute, "FailedScheduling", pod.Status.Conditions[0].Message)
		s.event("Pod/ml/"+pod.Name, time.Minute, "NotTriggerScaleUp", noScaleUp+"10 max node group size reached")
	}
	for i := range s.Pods {
		s.Pods[i].Spec.Containers[0].Env = slices.Repeat([]corev1.EnvVar{{Name: "SETTING", Value: strings.Repeat("x", 100)}}, 40)
	}
	return &s
}

// BenchmarkDoctor reads and diagnoses 1,000 nodes and 5,000 pods over HTTP.
func BenchmarkDoctor(b *testing.B) {
	for _, name := range []string{"alike", "unlike"} {
		b.Run(name, func(b *testing.B) {
			config := serve(b, largeCluster(name == "unlike"), nil)
			for b.Loop() {
				snapshot, err := Read(b.Context(), config)
				require.NoError(b, err)
				report := Diagnose(snapshot, Options{Grace: DefaultGrace})
				require.Len(b, report.Findings, 1000)
				require.Equal(b, CausePoolAtMaximum, report.Findings[999].Cause)
			}
		})
	}
}
