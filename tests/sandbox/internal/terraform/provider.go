// Package terraform asks the Terraform providers that Pulumi's own wrap to validate and to plan, so that
// refused inputs and forced replacements are their verdicts. It never lets them apply.
package terraform

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os/exec"
	"strings"
	"syscall"

	tf "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/vendored/tfplugin5"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/gpukube/gpukube/tests/sandbox/internal/props"
)

// Provider is a running, configured Terraform provider.
type Provider struct {
	client tf.ProviderClient
	// types holds upstream's names by their folded form.
	types   map[string]string
	schemas map[string]*tf.Schema
}

// Start runs a provider in a network namespace of its own, where it can reach nothing but a socket in dir.
// It runs until the sandbox ends.
func Start(binary, dir string, settings props.Map) (*Provider, error) {
	cmd := exec.Command(binary)
	cmd.Env = []string{
		// The plugin protocol's fixed greeting, and no secret.
		"TF_PLUGIN_MAGIC_COOKIE=d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
		"PLUGIN_PROTOCOL_VERSIONS=5", "AWS_EC2_METADATA_DISABLED=true", "HOME=/nonexistent", "TMPDIR=" + dir,
		// An unusable proxy fails a request at once, where a network error would be retried for minutes.
		"HTTPS_PROXY=http://127.0.0.1:99999",
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET, Setpgid: true}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p, err := connect(stdout, settings)
	if err != nil {
		return nil, errors.Join(err, cmd.Process.Kill())
	}
	return p, nil
}

func connect(stdout io.Reader, settings props.Map) (*Provider, error) {
	line, err := bufio.NewReader(stdout).ReadString('\n')
	greeting := strings.Split(line, "|")
	if err != nil || len(greeting) < 4 {
		return nil, errors.Join(fmt.Errorf("the upstream provider greeted with %q", line), err)
	}
	conn, err := grpc.NewClient("unix://"+greeting[3],
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)))
	if err != nil {
		return nil, err
	}
	client, ctx := tf.NewProviderClient(conn), context.Background()
	schema, err := client.GetSchema(ctx, &tf.GetProviderSchema_Request{})
	if err != nil {
		return nil, err
	}
	p := &Provider{client: client, types: map[string]string{}, schemas: schema.GetResourceSchemas()}
	for name := range p.schemas {
		_, bare, _ := strings.Cut(name, "_")
		p.types[fold(bare)] = name
	}
	own, err := newType(client, "", schema.GetProvider().GetBlock())
	if err != nil {
		return nil, err
	}
	config, _, err := own.encode(settings)
	if err != nil {
		return nil, err
	}
	resp, err := client.Configure(ctx, &tf.Configure_Request{TerraformVersion: "1.9.0", Config: config})
	return p, errors.Join(err, failures(resp.GetDiagnostics()))
}

// Type finds the upstream type for a token: aws:eks/cluster:Cluster is aws_eks_cluster.
func (p *Provider) Type(token string) (*Type, error) {
	if parts := strings.Split(token, ":"); len(parts) == 3 {
		module, _, _ := strings.Cut(parts[1], "/")
		for _, prefix := range []string{module, strings.TrimSuffix(module, "s"), "service", "", "vpc", module + "group"} {
			if name, ok := p.types[fold(prefix+parts[2])]; ok {
				return newType(p.client, name, p.schemas[name].GetBlock())
			}
		}
	}
	return nil, fmt.Errorf("the sandbox knows no upstream resource for %s", token)
}

func failures(diagnostics []*tf.Diagnostic) error {
	var errs []error
	for _, d := range diagnostics {
		if d.GetSeverity() == tf.Diagnostic_ERROR {
			errs = append(errs, fmt.Errorf("upstream: %s: %s", d.GetSummary(), d.GetDetail()))
		}
	}
	return errors.Join(errs...)
}
