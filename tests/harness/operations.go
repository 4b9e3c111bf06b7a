package harness

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/stretchr/testify/require"
)

// operation is a pulumi command that runs the engine.
type operation struct {
	cmd    *exec.Cmd
	log    string
	output bytes.Buffer
}

func (s *Stack) operation(args ...string) *operation {
	s.t.Helper()
	op := &operation{log: filepath.Join(s.t.TempDir(), "events.json")}
	op.cmd = s.command(append(args, "--event-log", op.log)...)
	op.cmd.Stdout, op.cmd.Stderr = &op.output, &op.output
	return op
}

func (s *Stack) result(op *operation) Result {
	s.t.Helper()
	log, err := os.ReadFile(op.log)
	if !errors.Is(err, fs.ErrNotExist) { // Pulumi may stop before the engine starts.
		require.NoError(s.t, err)
	}
	result, err := parseEvents(log)
	require.NoError(s.t, err)
	result.Output = op.output.String()
	return result
}

func (s *Stack) try(command string, flags []string, more ...string) (Result, error) {
	s.t.Helper()
	op := s.operation(append(append([]string{command}, more...), flags...)...)
	err := op.cmd.Run()
	if err != nil {
		err = fmt.Errorf("pulumi %s: %w\n%s", command, err, &op.output)
	}
	return s.result(op), err
}

func (s *Stack) must(result Result, err error) Result {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
	return result
}

// TryPreview runs pulumi preview. The error of each Try method holds all that Pulumi printed.
func (s *Stack) TryPreview(flags ...string) (Result, error) { return s.try("preview", flags) }

// TryUp runs pulumi up, without a preview first.
func (s *Stack) TryUp(flags ...string) (Result, error) {
	return s.try("up", flags, "--yes", "--skip-preview")
}

// TryRefresh runs pulumi refresh, without a preview first.
func (s *Stack) TryRefresh(flags ...string) (Result, error) {
	return s.try("refresh", flags, "--yes", "--skip-preview")
}

// TryDestroy runs pulumi destroy, without a preview first.
func (s *Stack) TryDestroy(flags ...string) (Result, error) {
	return s.try("destroy", flags, "--yes", "--skip-preview")
}

// Preview is TryPreview that must succeed.
func (s *Stack) Preview(flags ...string) Result { s.t.Helper(); return s.must(s.TryPreview(flags...)) }

// Up is TryUp that must succeed.
func (s *Stack) Up(flags ...string) Result { s.t.Helper(); return s.must(s.TryUp(flags...)) }

// Refresh is TryRefresh that must succeed.
func (s *Stack) Refresh(flags ...string) Result { s.t.Helper(); return s.must(s.TryRefresh(flags...)) }

// Destroy is TryDestroy that must succeed.
func (s *Stack) Destroy(flags ...string) Result { s.t.Helper(); return s.must(s.TryDestroy(flags...)) }

// PreviewJSON is Preview that also returns what pulumi preview --json prints.
func (s *Stack) PreviewJSON(flags ...string) (Result, string) {
	s.t.Helper()
	var digest strings.Builder
	op := s.operation(append([]string{"preview", "--json"}, flags...)...)
	op.cmd.Stdout = &digest
	err := op.cmd.Run()
	result := s.result(op)
	require.NoError(s.t, err, "pulumi preview: %s%s", result.Output, strings.Join(result.Messages("error"), "\n"))
	return result, digest.String()
}

// ExpectNoChanges fails the test, with the differences, unless a preview is empty.
func (s *Stack) ExpectNoChanges(flags ...string) {
	s.t.Helper()
	s.must(s.try("preview", flags, "--expect-no-changes", "--diff"))
}

// KillUp starts pulumi up and, once reached returns nil, kills it and its plugins without warning. The
// stack stays locked, as a user would find it: Pulumi("cancel", "--yes") unlocks it.
func (s *Stack) KillUp(reached func() error) Result {
	s.t.Helper()
	op := s.operation("up", "--yes", "--skip-preview")
	// Each plugin has a process group of its own, so only a session holds them all.
	setsid, err := exec.LookPath("setsid")
	require.NoError(s.t, err)
	op.cmd.Path, op.cmd.Args = setsid, append([]string{setsid}, op.cmd.Args...)
	require.NoError(s.t, op.cmd.Start())
	ended := make(chan error, 1)
	go func() { ended <- op.cmd.Wait() }()
	Eventually(s.t, func() error {
		select {
		case err := <-ended:
			s.t.Fatalf("pulumi up ended before it could be killed (%v):\n%s", err, &op.output)
		default:
		}
		return reached()
	})
	// The engine goes first, or it would record its plugins' deaths.
	require.NoError(s.t, op.cmd.Process.Kill())
	require.NoError(s.t, killSession(op.cmd.Process.Pid))
	<-ended
	return s.result(op)
}

func killSession(leader int) error {
	entries, err := os.ReadDir("/proc")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		pid, notProcess := strconv.Atoi(entry.Name())
		stat, gone := os.ReadFile(filepath.Join("/proc", entry.Name(), "stat"))
		if notProcess != nil || gone != nil {
			continue
		}
		// After the command's name come its state, parent, group and session.
		if fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])); len(fields) < 4 || fields[3] != strconv.Itoa(leader) {
			continue
		}
		process, err := os.FindProcess(pid)
		if err == nil {
			err = process.Kill()
		}
		if err != nil && !errors.Is(err, os.ErrProcessDone) {
			return err
		}
	}
	return nil
}
