package main

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpukube/gpukube/internal/plan"
	"github.com/gpukube/gpukube/internal/problem"
	"github.com/gpukube/gpukube/internal/stackconfig"
)

func newPlanCommand() *cobra.Command {
	var stack string
	var asJSON bool
	command := &cobra.Command{
		Use:   "plan [FILE | -s STACK]",
		Short: "Check a stack file, and show its pools, cost and quota",
		Long: `Check a stack file as pulumi preview would, and show what it builds, what that costs and which
quotas it needs. It takes no credentials, passphrase or network.

It exits 0, or 1 where the config has an error, or 2 for a wrong call.`,
		Example: `  gpukube plan -s dev
  gpukube plan Pulumi.prod.yaml --json | jq .monthlyUsd.max`,
		Args: cobra.MaximumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return []string{"yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt
		},
		RunE: func(command *cobra.Command, args []string) error {
			file, err := stackFile(args, stack)
			if err != nil {
				return err
			}
			source, err := stackconfig.ReadFile(file)
			if err != nil {
				return usageError{err}
			}
			p, out := plan.New(source), command.OutOrStdout()
			if asJSON {
				err = writeJSON(out, newPlanJSON(p))
			} else {
				_, err = io.WriteString(out, planText(p, paletteFor(out)))
			}
			if err == nil && p.Problems.Failed() {
				return errFound
			}
			return err
		},
	}
	command.Flags().StringVarP(&stack, "stack", "s", "", "read Pulumi.STACK.yaml in the current folder")
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	_ = command.RegisterFlagCompletionFunc("stack", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return stacksHere(), cobra.ShellCompDirectiveNoFileComp
	})
	return command
}

func stacksHere() []string {
	files, _ := filepath.Glob("Pulumi.*.yaml")
	for i, file := range files {
		files[i] = strings.TrimSuffix(strings.TrimPrefix(file, "Pulumi."), ".yaml")
	}
	return files
}

func stackFile(args []string, stack string) (string, error) {
	switch here := stacksHere(); {
	case len(args) == 1 && stack != "":
		return "", usageErrorf("give a file or --stack, not both")
	case len(args) == 1:
		return args[0], nil
	case stack == "" && len(here) != 1:
		return "", usageErrorf("name a stack file, or a stack of this folder with -s (%s)", cmp.Or(problem.Or(here), "it has none"))
	case stack == "":
		stack = here[0]
	}
	// A stack's full name starts with its organization and project, which its file's name does not.
	return fmt.Sprintf("Pulumi.%s.yaml", stack[strings.LastIndex(stack, "/")+1:]), nil
}
