package cluster

import (
	"errors"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

// kueue is the real Kueue controller, run in place of the container of its release's pod.
type kueue struct {
	process *process
	// config is the rendered configuration that process was started with.
	config string
	// answers is true once its readiness probe, which covers the webhooks, has passed.
	answers bool
}

const kueueProbePort = 8081

func isKueue(pod *corev1.Pod) bool {
	return pod.Labels["app.kubernetes.io/name"] == "kueue" && pod.Labels["control-plane"] == "controller-manager"
}

func (k *kueue) stop() {
	if k.process != nil {
		k.process.stop()
	}
	*k = kueue{}
}

func (c *Cluster) syncKueue() error {
	k, all := &c.queueing, c.seen.pods.list()
	i := slices.IndexFunc(all, func(pod *corev1.Pod) bool {
		return isKueue(pod) && pod.Spec.NodeName != "" && pod.DeletionTimestamp == nil
	})
	if i < 0 {
		k.stop()
		return nil
	}
	namespace, release := all[i].Namespace, strings.TrimSuffix(all[i].Spec.ServiceAccountName, "-controller-manager")
	// The visibility server would need aggregation certificates. Registered and not served, its APIs would
	// break discovery, and with it the deletion of namespaces.
	for _, version := range []string{"v1beta1", "v1beta2"} {
		if err := unlessStale(c.remove(apiServices, "", version+".visibility.kueue.x-k8s.io")); err != nil {
			return err
		}
	}
	rendered, err := get[corev1.ConfigMap](c, configMaps, namespace, release+"-manager-config")
	if err != nil {
		return unlessStale(err)
	}
	if config := rendered.Data["controller_manager_config.yaml"]; k.process == nil || config != k.config {
		k.stop()
		if err := c.startKueue(namespace, release, config); err != nil {
			return err
		}
	}
	if err := k.process.failure(); err != nil {
		k.stop() // The next pass starts it again, as a kubelet would.
		return err
	}
	if k.answers {
		return nil
	}
	time.AfterFunc(200*time.Millisecond, c.Wake)
	k.answers = probe("http://" + c.port(kueueProbePort) + "/readyz")
	return c.mountCertificates(namespace, release+"-webhook-server-cert")
}

func (c *Cluster) startKueue(namespace, release, rendered string) error {
	service, err := get[corev1.Service](c, services, namespace, release+"-webhook-service")
	if err != nil {
		return err
	}
	config, err := hostConfig(rendered, map[string]fields{
		"webhook":        {"host": service.Spec.ClusterIP, "port": service.Spec.Ports[0].Port, "certDir": c.certDir()},
		"health":         {"healthProbeBindAddress": c.port(kueueProbePort)},
		"metrics":        {"bindAddress": "0"},
		"leaderElection": {"leaderElect": false},
		"featureGates":   {"VisibilityOnDemand": false},
	}, namespace)
	if err != nil {
		return err
	}
	file := filepath.Join(c.dir, "kueue.yaml")
	if err := errors.Join(os.RemoveAll(c.certDir()), os.Mkdir(c.certDir(), 0o700), os.WriteFile(file, config, 0o600)); err != nil {
		return err
	}
	if c.queueing.process, err = startProcess(c.ctx, c.dir, "kueue", "--config", file); err != nil {
		return err
	}
	c.queueing.config = rendered
	return nil
}

// hostConfig changes only what a rendered configuration says about running in a pod, and keeps every
// setting that bears on admission.
func hostConfig(rendered string, overrides map[string]fields, namespace string) ([]byte, error) {
	config := fields{}
	if err := yaml.Unmarshal([]byte(rendered), &config); err != nil {
		return nil, err
	}
	config["namespace"] = namespace
	for name, override := range overrides {
		section, _, err := unstructured.NestedMap(config, name)
		if err != nil {
			return nil, err
		}
		merged := fields{}
		maps.Copy(merged, section)
		maps.Copy(merged, override)
		config[name] = merged
	}
	return yaml.Marshal(config)
}

func (c *Cluster) certDir() string { return filepath.Join(c.dir, "kueue-certs") }

// mountCertificates does what a Secret volume would: Kueue writes its certificate to the Secret, then waits for the files.
func (c *Cluster) mountCertificates(namespace, name string) error {
	secret, err := get[corev1.Secret](c, secrets, namespace, name)
	if err != nil {
		return unlessStale(err)
	}
	// Kueue goes on once the certificate is there, so the key comes first.
	for _, file := range []string{"tls.key", "tls.crt"} {
		path := filepath.Join(c.certDir(), file)
		if _, err := os.Stat(path); err != nil && len(secret.Data[file]) > 0 {
			if err := os.WriteFile(path, secret.Data[file], 0o600); err != nil {
				return err
			}
		}
	}
	return nil
}

func probe(url string) bool {
	resp, err := (&http.Client{Timeout: time.Second}).Get(url)
	return err == nil && resp.Body.Close() == nil && resp.StatusCode == http.StatusOK
}
