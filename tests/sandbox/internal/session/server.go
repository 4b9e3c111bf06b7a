package session

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"math"
	"net"
	"net/http"

	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"

	"github.com/gpukube/gpukube/tests/sandbox/internal/control"
	"github.com/gpukube/gpukube/tests/sandbox/internal/provider"
)

const credentialVersion = "client.authentication.k8s.io/v1beta1"

func fail(w http.ResponseWriter, err error) {
	http.Error(w, err.Error(), http.StatusInternalServerError)
}

func reply(w http.ResponseWriter, text string) {
	if _, err := io.WriteString(w, text); err != nil {
		log.Print(err)
	}
}

func (s *session) serveControl(w http.ResponseWriter, r *http.Request) {
	var (
		args []string
		out  bytes.Buffer
	)
	err := json.NewDecoder(r.Body).Decode(&args)
	if err == nil {
		err = control.Run(s.cloud, args, &out)
	}
	if err != nil {
		fail(w, err)
		return
	}
	reply(w, out.String())
}

// servePlugin runs a provider for as long as the plugin's process holds the request open, and tells it the port.
func (s *session) servePlugin(w http.ResponseWriter, r *http.Request) {
	name, err := io.ReadAll(r.Body)
	if err != nil {
		fail(w, err)
		return
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		fail(w, err)
		return
	}
	server := grpc.NewServer(grpc.MaxRecvMsgSize(math.MaxInt32))
	rpc.RegisterResourceProviderServer(server, provider.New(string(name), s.cloud, s.upstreams))
	defer server.Stop()
	go func() { _ = server.Serve(listener) }() // It ends only when stopped.
	reply(w, fmt.Sprintln(listener.Addr().(*net.TCPAddr).Port))
	if err := http.NewResponseController(w).Flush(); err == nil {
		<-r.Context().Done()
	}
}

func (s *session) serveCredential(w http.ResponseWriter, _ *http.Request) {
	if _, err := s.startCurrent(); err != nil {
		fail(w, err)
		return
	}
	reply(w, s.execCredential())
}

func (s *session) execCredential() string {
	return fmt.Sprintf(`{"apiVersion":%q,"kind":"ExecCredential","status":{"token":%q}}`, credentialVersion, s.credentials.Token)
}

// startCurrent returns the address of the cluster that the context "sandbox" shows, once it is up.
func (s *session) startCurrent() (string, error) {
	current, err := s.cloud.Current()
	if err != nil {
		return "", err
	}
	return net.JoinHostPort(current.Host, "443"), current.Start()
}

// forwardToCurrent keeps one address pointing at the newest cluster, while each cluster has its own.
func (s *session) forwardToCurrent(front net.Listener) {
	for {
		client, err := front.Accept()
		if err != nil {
			log.Print(err)
			return
		}
		go func() {
			if err := s.forward(client); err != nil {
				log.Print(err)
			}
		}()
	}
}

func (s *session) forward(client net.Conn) error {
	defer func() { _ = client.Close() }()
	address, err := s.startCurrent()
	if err != nil {
		return err
	}
	server, err := net.Dial("tcp", address)
	if err != nil {
		return err
	}
	// Either side hanging up is the normal end of a connection.
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
	return nil
}
