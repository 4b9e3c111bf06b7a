// Package session is one run of the sandbox: a server that holds the cloud, and the command that runs beside it.
package session

import (
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
	"k8s.io/klog/v2"

	"github.com/gpukube/gpukube/tests/sandbox/internal/charts"
	"github.com/gpukube/gpukube/tests/sandbox/internal/cloud"
	"github.com/gpukube/gpukube/tests/sandbox/internal/cluster"
	"github.com/gpukube/gpukube/tests/sandbox/internal/machines"
	"github.com/gpukube/gpukube/tests/sandbox/internal/provider"
)

// The run has its network to itself, so the addresses can be fixed.
const (
	serverAddress  = "127.0.0.1:8879"
	currentCluster = "127.0.0.1:6443"
)

// Folders says where a run finds its programs and data.
type Folders struct {
	// Home holds what the install script installed.
	Home string
	// Run is empty, and private to this run.
	Run string
	// Data holds the catalog's CSV files.
	Data string
}

type session struct {
	Folders
	cloud       *cloud.Cloud
	credentials *cluster.Credentials
	upstreams   *provider.Upstreams
}

// Run sets the sandbox up and runs a command in it. It must be called inside namespaces of its own, whose
// end stops the servers that it leaves running.
func Run(folders Folders, command []string) error {
	s := &session{Folders: folders, upstreams: &provider.Upstreams{Plugins: filepath.Join(folders.Home, "conda", "plugins"), Dir: folders.Run}}
	logFile, err := os.Create(filepath.Join(s.Run, "sandbox.log"))
	if err != nil {
		return err
	}
	log.SetOutput(logFile)
	klog.LogToStderr(false)
	klog.SetOutput(logFile)
	data, err := machines.Load(os.DirFS(s.Data))
	if err != nil {
		return fmt.Errorf("read the catalog in %s: %w", s.Data, err)
	}
	if s.credentials, err = cluster.NewCredentials(s.Run); err != nil {
		return err
	}
	s.cloud = cloud.New(s.Run, data, s.credentials)
	for _, step := range []func() error{raiseLoopback, s.setEnvironment, s.installTools, s.listen} {
		if err := step(); err != nil {
			return err
		}
	}

	// Ctrl-C is for the command, which may need the cluster to wind down.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd.Run()
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	request, err := unix.NewIfreq("lo")
	if err == nil {
		request.SetUint16(unix.IFF_UP | unix.IFF_RUNNING)
		err = unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
	}
	return errors.Join(err, unix.Close(socket))
}

func (s *session) listen() error {
	repository, err := s.chartRepository()
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.Handle("GET /", repository)
	mux.HandleFunc("POST /control", s.serveControl)
	mux.HandleFunc("POST /plugin", s.servePlugin)
	mux.HandleFunc("POST /credential", s.serveCredential)
	server, err1 := net.Listen("tcp", serverAddress)
	front, err2 := net.Listen("tcp", currentCluster)
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	go func() { log.Print(http.Serve(server, mux)) }()
	go s.forwardToCurrent(front)
	return nil
}

func (s *session) chartRepository() (http.Handler, error) {
	dir := filepath.Join(s.Run, "charts")
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, err
	}
	sources := []string{filepath.Join(s.Home, "charts")}
	if given := os.Getenv("SANDBOX_CHARTS"); given != "" {
		given, err := filepath.Abs(given)
		if err != nil {
			return nil, err
		}
		sources = append([]string{given}, sources...)
	}
	placeholders, err := charts.Build(dir, sources...)
	if err != nil {
		return nil, fmt.Errorf("gather the charts: %w", err)
	}
	if len(placeholders) > 0 {
		fmt.Fprintf(os.Stderr, "sandbox: serving placeholders for the charts that SANDBOX_CHARTS lacks: %s\n", strings.Join(placeholders, ", "))
	}
	index, files := sync.OnceValue(func() error { return charts.Index(dir) }), http.FileServer(http.Dir(dir))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := index(); err != nil {
			fail(w, err)
			return
		}
		files.ServeHTTP(w, r)
	}), nil
}
