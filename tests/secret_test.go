//go:build sandbox

package tests

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/gpukube/gpukube/tests/harness"
)

// foundNowhere searches for each secret in clear, and in base64 wherever it may stand in a longer text.
func foundNowhere(t *testing.T, secrets []string, texts ...string) {
	t.Helper()
	for _, secret := range secrets {
		forms := []string{secret}
		for skip := range 3 {
			part := secret[skip:]
			forms = append(forms, base64.StdEncoding.EncodeToString([]byte(part[:len(part)/3*3])))
		}
		for i, text := range texts {
			for _, form := range forms {
				if at := strings.Index(text, form); at >= 0 {
					t.Errorf("text %d shows %s: ...%s", i, secret, text[max(at-600, 0):at+len(form)])
				}
			}
		}
	}
}

func containerVariables(pod corev1.PodSpec) map[string]corev1.EnvVar {
	all := map[string]corev1.EnvVar{}
	for _, variable := range pod.Containers[0].Env {
		all[variable.Name] = variable
	}
	return all
}

// secretEnvironment is what a pod's variables are once the kubelet has read their Secret.
func secretEnvironment(t *testing.T, pod corev1.Pod) map[string]string {
	values := map[string]string{}
	secrets := harness.List[corev1.Secret](t, "secrets", pod.Namespace, "")
	for name, variable := range containerVariables(pod.Spec) {
		require.NotNil(t, variable.ValueFrom, "%s stands in the pod's spec", name)
		from := variable.ValueFrom.SecretKeyRef
		i := slices.IndexFunc(secrets, func(s corev1.Secret) bool { return s.Name == from.Name })
		require.GreaterOrEqual(t, i, 0, "there is no Secret %s", from.Name)
		values[name] = string(secrets[i].Data[from.Key])
	}
	return values
}

func TestSecretsArriveAsTypedAndShowNowhere(t *testing.T) {
	t.Parallel()
	if !harness.Enter(t) {
		return
	}
	harness.AddNode(t, "gpu", "--gpus=2")
	kubeconfig := harness.Kubectl(t, "config", "view", "--raw") + "# planted-kubeconfig\n"
	stack := harness.NewStack(t, `
config:
  gpukube:cloud: existing
  gpukube:sample: none
  gpukube:registries: {registry.example: {username: robot}}
  gpukube:services:
    chat: {image: "registry.example/chat:1", env: {LEVEL: debug}}
  gpukube:jobs:
    fetch: {image: "registry.example/fetch:1"}
    public: {image: "busybox:1", gpus: 0}
`)
	typed := map[string]string{"TOKEN": "planted-token $(HOME) $$ \"é\"\nline", "PIN": "90071992547409931", "JSON": `{"key": "planted-json"}`, "FLAG": "true"}
	for name, value := range typed {
		stack.SetSecret("services.chat.env."+name, value)
	}
	for path, value := range map[string]string{
		"jobs.fetch.env.TOKEN": "planted-job-token", `registries["registry.example"].password`: "planted-password", "existing.kubeconfig": kubeconfig,
		"operator.values.toolkit.installDir": "/planted-helm-value", "operator.values.validator.version": "7310731073",
	} {
		stack.SetSecret(path, value)
	}
	planted := []string{"planted-", typed["PIN"], "7310731073", "planted-token", "planted-password", "planted-job-token", "planted-helm-value"}
	// Pulumi masks a whole secret in what it prints, and not its parts or its encodings.
	preview, up := stack.Preview("--diff"), stack.Up("--diff")
	foundNowhere(t, planted, preview.Output, up.Output, stack.State().Raw, stack.Pulumi("stack", "output", "--json"),
		harness.Kubectl(t, "get", "pods,deployments,jobs", "--namespace=default", "-o=json"))

	chat, fetch := workloadPod(t, "default", "chat"), workloadPod(t, "default", "fetch")
	want := maps.Clone(typed)
	want["LEVEL"] = "debug"
	assert.Equal(t, want, secretEnvironment(t, chat))
	assert.Equal(t, map[string]string{"TOKEN": "planted-job-token"}, secretEnvironment(t, fetch))
	assert.Equal(t, "/planted-helm-value", renderedPolicy(t).Text("toolkit.installDir"))
	assert.Equal(t, "7310731073", renderedPolicy(t).Text("validator.version"))
	assert.Equal(t, kubeconfig, stack.Outputs().Text("kubeconfig"))
	assert.Empty(t, workloadPod(t, "default", "public").Spec.ImagePullSecrets)
	require.Len(t, chat.Spec.ImagePullSecrets, 1)
	var docker struct {
		Auths map[string]struct{ Auth []byte }
	}
	require.NoError(t, json.Unmarshal(harness.Get[corev1.Secret](t, "secret", "default", chat.Spec.ImagePullSecrets[0].Name).Data[corev1.DockerConfigJsonKey], &docker))
	assert.Equal(t, "robot:planted-password", string(docker.Auths["registry.example"].Auth))

	refresh := stack.Refresh("--diff")
	foundNowhere(t, planted, refresh.Output, stack.State().Raw)
	stack.ExpectNoChanges()

	// New values restart the service, and leave the job alone.
	stack.SetSecret("services.chat.env.TOKEN", "planted-token-2")
	stack.SetSecret("jobs.fetch.env.TOKEN", "planted-job-token-2")
	stack.SetSecret(`registries["registry.example"].password`, "planted-password-2")
	rotated := stack.Up("--diff")
	foundNowhere(t, planted, rotated.Output, stack.State().Raw)
	assert.Equal(t, "planted-token-2", secretEnvironment(t, workloadPod(t, "default", "chat"))["TOKEN"])
	assert.NotEqual(t, chat.UID, workloadPod(t, "default", "chat").UID)
	assert.Equal(t, fetch.UID, workloadPod(t, "default", "fetch").UID)
	assert.Equal(t, "planted-job-token-2", secretEnvironment(t, fetch)["TOKEN"])
}
