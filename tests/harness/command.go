package harness

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// run returns a command's standard output. Its error holds what the command printed.
func run(cmd *exec.Cmd) (string, error) {
	output, err := cmd.Output()
	if exit := new(exec.ExitError); errors.As(err, &exit) {
		err = fmt.Errorf("%s: %w\n%s%s", strings.Join(cmd.Args, " "), err, output, exit.Stderr)
	}
	return string(output), err
}

// tool prepares a command of the sandbox. Outside one, the same name would be the user's own pulumi or
// kubectl, with the user's own credentials.
func tool(t testing.TB, name string, args ...string) *exec.Cmd {
	t.Helper()
	if os.Getenv("SANDBOX_DIR") == "" {
		t.Fatalf("%s may run only after harness.Enter has returned true", name)
	}
	return exec.Command(name, args...)
}

// Patience is how long Eventually waits.
const Patience = 5 * time.Minute

// Eventually calls check until it returns nil, and fails the test with its last error after Patience.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			t.Fatalf("after %s: %v", Patience, err)
		}
		time.Sleep(300 * time.Millisecond)
	}
}
