package harness

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// Stack is a Pulumi stack of the program that the test entered the sandbox with. A method without Try in
// its name fails the test where Pulumi fails.
type Stack struct {
	// Name is the stack's name, and Dir its project folder, which holds Pulumi.yaml and the stack's file.
	Name, Dir string

	t testing.TB
}

// NewStack makes the stack "test" from the text of a stack file.
func NewStack(t testing.TB, text string) *Stack {
	t.Helper()
	return NewNamedStack(t, "test", text)
}

// LoadStack makes the stack "test" from a stack file, whose path is relative to the repository's root.
func LoadStack(t testing.TB, path string) *Stack {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(Root(t), path))
	require.NoError(t, err)
	return NewStack(t, string(text))
}

// NewNamedStack makes a stack from the text of a stack file, and points its chartRepository at the sandbox.
func NewNamedStack(t testing.TB, name, text string) *Stack {
	t.Helper()
	s := &Stack{Name: name, Dir: t.TempDir(), t: t}
	project, err := os.ReadFile(filepath.Join(os.Getenv(programVariable), "Pulumi.yaml"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(s.Dir, "Pulumi.yaml"), project, 0o600))
	require.NoError(t, os.WriteFile(s.File(), []byte(text), 0o600))
	s.Pulumi("stack", "init")
	s.Set("chartRepository", os.Getenv("SANDBOX_CHART_REPOSITORY"))
	return s
}

// For returns the same stack for use in a subtest, which its failures then fail.
func (s *Stack) For(t testing.TB) *Stack { return &Stack{Name: s.Name, Dir: s.Dir, t: t} }

// File returns the path of the stack's file.
func (s *Stack) File() string { return filepath.Join(s.Dir, "Pulumi."+s.Name+".yaml") }

func (s *Stack) command(args ...string) *exec.Cmd {
	s.t.Helper()
	cmd := tool(s.t, "pulumi", append([]string{"--non-interactive", "--color=never", "--stack=" + s.Name}, args...)...)
	cmd.Dir = s.Dir
	cmd.Env = append(cmd.Environ(),
		"PULUMI_DEBUG_COMMANDS=true", // Allows --event-log.
		"GOGC=400")                   // Every process here is short-lived.
	return cmd
}

// TryPulumi runs any pulumi command on the stack and returns its standard output.
func (s *Stack) TryPulumi(args ...string) (string, error) {
	s.t.Helper()
	return run(s.command(args...))
}

// Pulumi is TryPulumi for a command that must succeed.
func (s *Stack) Pulumi(args ...string) string {
	s.t.Helper()
	output, err := s.TryPulumi(args...)
	require.NoError(s.t, err)
	return output
}

// Set sets a config value by its path, such as gpuPools.main.maxNodes or gcp:project.
func (s *Stack) Set(path, value string) {
	s.t.Helper()
	s.Pulumi("config", "set", "--path", "--plaintext", "--", path, value)
}

// SetSecret sets a secret config value by its path.
func (s *Stack) SetSecret(path, value string) {
	s.t.Helper()
	s.Pulumi("config", "set", "--path", "--secret", "--", path, value)
}

// Remove removes a config value by its path.
func (s *Stack) Remove(path string) {
	s.t.Helper()
	s.Pulumi("config", "rm", "--path", path)
}

// Outputs returns the stack's outputs, with secrets in clear.
func (s *Stack) Outputs() Properties {
	s.t.Helper()
	var outputs Properties
	require.NoError(s.t, json.Unmarshal([]byte(s.Pulumi("stack", "output", "--json", "--show-secrets")), &outputs))
	return outputs
}
