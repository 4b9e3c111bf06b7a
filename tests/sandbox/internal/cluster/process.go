package cluster

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// process is a server that runs in the background and logs to a file.
type process struct {
	name, log string
	kill      context.CancelFunc
	exited    chan struct{}
}

func startProcess(ctx context.Context, dir, name string, args ...string) (*process, error) {
	log, err := os.Create(filepath.Join(dir, name+".log"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }() // The child has its own copy.
	ctx, kill := context.WithCancel(ctx)
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Stdout, cmd.Stderr = log, log
	// These servers are short-lived, so memory is cheaper than collecting it.
	cmd.Env = append(os.Environ(), "GOGC=200", "HOME="+dir, "KUBECONFIG="+filepath.Join(dir, "kubeconfig"))
	// A group of its own keeps the terminal's Ctrl-C for the user's command.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		kill()
		return nil, err
	}
	p := &process{name: name, log: log.Name(), kill: kill, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // The log says more than the exit status does.
		close(p.exited)
	}()
	return p, nil
}

func (p *process) stop() {
	p.kill()
	<-p.exited
}

// failure returns the end of the log once the process has exited, and nil while it runs.
func (p *process) failure() error {
	select {
	case <-p.exited:
	default:
		return nil
	}
	text, err := os.ReadFile(p.log)
	if err != nil {
		return err
	}
	return fmt.Errorf("%s exited: %s", p.name, text[max(0, len(text)-1500):])
}
