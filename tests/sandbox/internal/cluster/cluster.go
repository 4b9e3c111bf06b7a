// Package cluster runs a real Kubernetes control plane and models what surrounds one in a cloud: nodes,
// their devices, the fate of pods, load balancers and disks.
package cluster

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/clientcmd"
	clientapi "k8s.io/client-go/tools/clientcmd/api"
)

//go:embed kwok.yaml
var kwokStages []byte

// patience bounds every wait. It is long because many sandboxes may share few cores.
const patience = 3 * time.Minute

// Cluster is one control plane. It costs nothing until Start is called.
type Cluster struct {
	// Host is the API server's address; it listens on port 443.
	Host string
	// Kubeconfig reaches this cluster, and no later one, as an administrator.
	Kubeconfig []byte

	number      int
	dir         string
	credentials *Credentials
	rules       *PodRules
	ctx         context.Context
	stop        context.CancelFunc
	start       func() error
	api         *dynamic.DynamicClient
	seen        caches
	changed     chan struct{}

	mu       sync.Mutex
	groups   map[string][]Group // by the cloud resource that owns them
	drivers  map[string]bool    // CSI drivers that are installed
	drained  map[string]bool    // nodes that were removed, and so their pods must be
	queueing kueue
}

// New prepares the run's nth cluster, counting from 1, with its files under dir.
func New(dir string, number int, credentials *Credentials, rules *PodRules) (*Cluster, error) {
	if number > maxClusters {
		return nil, fmt.Errorf("a sandbox holds at most %d clusters in one run", maxClusters)
	}
	c := &Cluster{
		Host: address(number).String(), number: number, dir: filepath.Join(dir, "cluster-"+strconv.Itoa(number)),
		credentials: credentials, rules: rules, changed: make(chan struct{}, 1),
		groups: map[string][]Group{}, drivers: map[string]bool{}, drained: map[string]bool{},
	}
	c.ctx, c.stop = context.WithCancel(context.Background())
	c.start = sync.OnceValue(c.boot)
	var err error
	c.Kubeconfig, err = credentials.Kubeconfig(c.Host, &clientapi.AuthInfo{Token: credentials.Token})
	return c, err
}

// Start returns once the cluster can run pods. Only the first call does any work.
func (c *Cluster) Start() error { return c.start() }

// Stop ends the cluster for good: its address refuses connections from then on.
func (c *Cluster) Stop() { c.stop() }

func (c *Cluster) boot() error {
	kubeconfig, stages := filepath.Join(c.dir, "kubeconfig"), filepath.Join(c.dir, "kwok.yaml")
	if err := errors.Join(os.MkdirAll(c.dir, 0o700), os.WriteFile(kubeconfig, c.Kubeconfig, 0o600), os.WriteFile(stages, kwokStages, 0o600)); err != nil {
		return err
	}
	config, err := clientcmd.RESTConfigFromKubeConfig(c.Kubeconfig)
	if err != nil {
		return err
	}
	config.QPS = -1
	if c.api, err = dynamic.NewForConfig(config); err != nil {
		return err
	}

	store, peer := "http://"+c.port(2379), "http://"+c.port(2380)
	err = c.launch(func(context.Context) error { return dial(c.port(2379)) }, []string{
		"etcd", "--data-dir", filepath.Join(c.dir, "etcd"), "--listen-client-urls", store, "--advertise-client-urls", store,
		"--listen-peer-urls", peer, "--heartbeat-interval", "20", "--election-timeout", "100",
	})
	if err != nil {
		return err
	}
	err = c.launch(c.exists(services, "default", "kubernetes"), []string{
		"kube-apiserver", "--etcd-servers", store, "--bind-address", c.Host, "--advertise-address", c.Host, "--secure-port", "443",
		"--tls-cert-file", c.credentials.certFile, "--tls-private-key-file", c.credentials.keyFile,
		"--token-auth-file", c.credentials.tokenFile, "--authorization-mode", "RBAC", "--allow-privileged",
		"--service-account-issuer", "sandbox", "--service-account-key-file", c.credentials.keyFile,
		"--service-account-signing-key-file", c.credentials.keyFile,
		// Services get loopback addresses, so that a webhook's server can listen on its Service's own.
		"--service-cluster-ip-range", fmt.Sprintf("127.%d.0.0/16", c.number), "--endpoint-reconciler-type", "none",
		// conda-forge's etcd is too old for streamed lists.
		"--feature-gates", "WatchList=false",
		"--enable-priority-and-fairness=false", "--disable-admission-plugins", "TaintNodesByCondition",
	})
	if err != nil {
		return err
	}
	client := []string{"--kubeconfig", kubeconfig, "--leader-elect=false", "--secure-port", "0", "--kube-api-qps", "500", "--kube-api-burst", "500"}
	err = c.launch(c.exists(serviceAccounts, "default", "default"),
		append([]string{"kube-controller-manager", "--pvclaimbinder-sync-period", "2s"}, client...),
		append([]string{"kube-scheduler"}, client...),
		[]string{"kwok", "--kubeconfig", kubeconfig, "--config", stages, "--manage-all-nodes", "--node-lease-duration-seconds", "40"},
	)
	if err != nil {
		return err
	}
	return c.startModel()
}

// launch starts servers and waits until ready succeeds or one of them exits.
func (c *Cluster) launch(ready func(context.Context) error, commands ...[]string) error {
	var started []*process
	for _, command := range commands {
		p, err := startProcess(c.ctx, c.dir, command[0], command[1:]...)
		if err != nil {
			return err
		}
		started = append(started, p)
	}
	var last error
	err := wait.PollUntilContextTimeout(c.ctx, 100*time.Millisecond, patience, false, func(ctx context.Context) (bool, error) {
		for _, p := range started {
			if err := p.failure(); err != nil {
				return false, err
			}
		}
		last = ready(ctx)
		return last == nil, nil
	})
	if err != nil {
		return fmt.Errorf("start %s: %w", commands[0][0], errors.Join(err, last))
	}
	return nil
}

func (c *Cluster) port(number int) string { return net.JoinHostPort(c.Host, strconv.Itoa(number)) }

func dial(address string) error {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return err
	}
	return conn.Close()
}
