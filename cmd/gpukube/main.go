// Command gpukube checks and prices a stack file, compares GPUs, explains a preview and diagnoses a
// live cluster. It imports no provider SDK, so it installs and starts quickly.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// errFound ends a command with status 1 after the command has printed what it found.
var errFound = errors.New("found a problem")

// usageError is a wrong call, as opposed to a wrong stack or cluster.
type usageError struct{ error }

func usageErrorf(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() {
	os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:   "gpukube",
		Short: "Check, price and diagnose GPU Kubernetes clusters",
		Example: `  gpukube plan -s dev        check Pulumi.dev.yaml, and show its cost and quota
  gpukube gpus --cloud gke   compare the GPUs that GKE sells
  gpukube doctor             say why a GPU pod is pending`,
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(newPlanCommand(), newGPUsCommand(), newExplainCommand(), newDoctorCommand())
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	// Whatever cobra refuses before a command starts is a wrong call.
	started := false
	root.PersistentPreRun = func(*cobra.Command, []string) { started = true }
	called, err := root.ExecuteC()
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errFound):
		return 1
	case !started || errors.As(err, &usageError{}):
		_, _ = fmt.Fprintf(stderr, "gpukube: %v\nRun '%s --help' for usage.\n", err, called.CommandPath())
		return 2
	}
	_, _ = fmt.Fprintf(stderr, "gpukube: %v\n", err)
	return 1
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
