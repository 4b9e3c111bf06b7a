package session

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/sys/unix"
	clientapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/gpukube/gpukube/tests/sandbox/internal/provider"
)

const kubernetesPlugin = "4.32.0"

// ambient matches the variables that carry the user's credentials, or would point a tool elsewhere.
var ambient = regexp.MustCompile(`^(AWS|GOOGLE|GCLOUD|GCP|CLOUDSDK|OVH|RANCHER|PULUMI|HELM|KUBERNETES|KUBE)_|(?i)^(https?|all|no)_proxy$`)

func (s *session) setEnvironment() error {
	var errs []error
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); ambient.MatchString(name) {
			errs = append(errs, os.Unsetenv(name))
		}
	}
	in := func(name string) string { return filepath.Join(s.Run, name) }
	for name, value := range map[string]string{
		"PATH":    strings.Join([]string{in("bin"), filepath.Join(s.Home, "conda", "bin"), os.Getenv("PATH")}, ":"),
		"GOPROXY": "off",

		"SANDBOX_DIR": s.Run, "SANDBOX_CHART_REPOSITORY": "http://" + serverAddress,
		"KUBECONFIG": in("kubeconfig"), "KUBECACHEDIR": in("kube"),
		"HELM_CACHE_HOME": in("helm"), "HELM_CONFIG_HOME": in("helm"), "HELM_DATA_HOME": in("helm"),

		"PULUMI_HOME": in("pulumi"), "PULUMI_BACKEND_URL": "file://" + in("state"), "PULUMI_CONFIG_PASSPHRASE": "",
		"PULUMI_SKIP_UPDATE_CHECK": "true", "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION": "true",
	} {
		errs = append(errs, os.Setenv(name, value))
	}
	return errors.Join(errs...)
}

// installTools fills the run's folder with the commands, plugins and kubeconfig that the environment points to.
func (s *session) installTools() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	bin := filepath.Join(s.Run, "bin")
	installed := func(name string) string { return filepath.Join(s.Home, "bin", name) }
	errs := []error{os.Mkdir(bin, 0o700), os.Mkdir(filepath.Join(s.Run, "state"), 0o700)}
	link := func(target, dir, name string) {
		errs = append(errs, os.MkdirAll(dir, 0o700), os.Symlink(target, filepath.Join(dir, name)))
	}
	script := func(name, body string) {
		errs = append(errs, os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+body+"\n"), 0o700))
	}
	plugin := func(target, name, version string) {
		link(target, filepath.Join(s.Run, "pulumi", "plugins", "resource-"+name+"-v"+version), PluginPrefix+name)
	}

	for name, version := range provider.Versions {
		plugin(self, name, version)
	}
	plugin(installed("pulumi-resource-kubernetes"), "kubernetes", kubernetesPlugin)
	link(self, bin, "sandbox")
	link(self, bin, CredentialHelper)
	link(installed("kwok"), bin, "kwok")
	link(installed("kueue"), bin, "kueue")
	// The clouds' credential helpers, which a stack's kubeconfig calls, hand out the local token.
	for _, helper := range []string{"aws", "gke-gcloud-auth-plugin"} {
		script(helper, "echo '"+s.execCredential()+"'")
	}
	// This language host predates the engine's way of passing runtime.options.binary, so SANDBOX_BINARY stands in for it.
	link(installed("pulumi-language-go"), bin, "language-host")
	script("pulumi-language-go", `exec "$SANDBOX_DIR/bin/language-host" ${SANDBOX_BINARY:+-binary "$SANDBOX_BINARY"} "$@"`)
	// Pulumi looks for the language host beside its real path, which a link would give away.
	script("pulumi", "")
	errs = append(errs, unix.Mount(installed("pulumi"), filepath.Join(bin, "pulumi"), "", unix.MS_BIND, ""))

	// Asking for the token is what starts the cluster, so a run that only previews never pays for one.
	kubeconfig, err := s.credentials.Kubeconfig(currentCluster, &clientapi.AuthInfo{Exec: &clientapi.ExecConfig{
		APIVersion: credentialVersion, Command: filepath.Join(bin, CredentialHelper), InteractiveMode: clientapi.NeverExecInteractiveMode,
	}})
	return errors.Join(append(errs, err, os.WriteFile(filepath.Join(s.Run, "kubeconfig"), kubeconfig, 0o600))...)
}
