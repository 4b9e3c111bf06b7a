// Command sandbox is the offline cloud behind tests/sandbox/run. With `serve` it holds a run; under the
// names that a run links it as, it is the control command, a Pulumi provider or a credential helper.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/gpukube/gpukube/tests/sandbox/internal/session"
)

func main() {
	var err error
	if args := os.Args[1:]; len(args) > 4 && args[0] == "serve" {
		err = session.Run(session.Folders{Home: args[1], Run: args[2], Data: args[3]}, args[4:])
	} else {
		err = session.Call(filepath.Base(os.Args[0]), args)
	}
	// The user's command has spoken for itself, so only its status is passed on.
	if exit, ok := err.(*exec.ExitError); ok { //nolint:errorlint // A wrapped one is of a command of ours.
		if status := exit.Sys().(syscall.WaitStatus); status.Signaled() {
			os.Exit(128 + int(status.Signal()))
		}
		os.Exit(exit.ExitCode())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "sandbox:", err)
		os.Exit(1)
	}
}
