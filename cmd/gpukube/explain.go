package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/gpukube/gpukube/internal/explain"
)

func newExplainCommand() *cobra.Command {
	var asJSON, asMarkdown bool
	var failOn string
	levels := []string{string(explain.Caution), string(explain.Disruption), string(explain.Data)}
	cmd := &cobra.Command{
		Use:   "explain [FILE]",
		Short: "Say what a Pulumi preview does to pools, workloads and data",
		Long: `Explain reads the output of "pulumi preview --json", from FILE or standard input, and says which
pools lose their nodes, which workloads restart and which data is at risk. It repeats names, versions
and sizes, and no other value from the preview.

It exits 1 if the preview failed or is incomplete, or if a change reaches the level of --fail-on.`,
		Example: `  pulumi preview --refresh --json | gpukube explain
  gpukube explain preview.json --markdown > comment.md
  gpukube explain preview.json --fail-on disruption`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions([]string{"json"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("fail-on") && !slices.Contains(levels, failOn) {
				return usageErrorf("--fail-on: %q is not one of %s", failOn, strings.Join(levels, ", "))
			}
			if asJSON && asMarkdown {
				return usageErrorf("choose one of --json and --markdown")
			}
			out := cmd.OutOrStdout()
			report, err := explainPreview(cmd.InOrStdin(), args)
			switch {
			case err != nil && asMarkdown:
				_, _ = io.WriteString(out, explain.FailureMarkdown(err))
			case err != nil:
			case asJSON:
				err = writeJSON(out, report)
			case asMarkdown:
				_, err = io.WriteString(out, report.Markdown())
			default:
				_, err = io.WriteString(out, explanationText(report, paletteFor(out)))
			}
			if err == nil && failOn != "" && report.Impact.AtLeast(explain.Impact(failOn)) {
				return errFound
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().BoolVar(&asMarkdown, "markdown", false, "print a pull-request comment")
	cmd.Flags().StringVar(&failOn, "fail-on", "", "exit 1 on a change of this `level` or a worse one: "+strings.Join(levels, ", "))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("fail-on", cobra.FixedCompletions(levels, cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

func explainPreview(stdin io.Reader, args []string) (*explain.Report, error) {
	if len(args) == 0 || args[0] == "-" {
		if file, ok := stdin.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
			return nil, usageErrorf("name a file, or pipe a preview in: pulumi preview --json | gpukube explain")
		}
		return explain.Explain(stdin)
	}
	file, err := os.Open(args[0])
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return explain.Explain(file)
}

func explanationText(report *explain.Report, colours palette) string {
	paint := map[explain.Impact]func(string) string{
		explain.Data: colours.bad, explain.Disruption: colours.bad, explain.Caution: colours.warn, explain.None: colours.good,
	}
	var b strings.Builder
	for _, section := range report.Sections() {
		fmt.Fprintln(&b, paint[section.Impact](section.Title))
		for _, line := range section.Lines {
			if line.Kind == "" {
				fmt.Fprintf(&b, "  %s\n", line.Effect)
			} else {
				fmt.Fprintf(&b, "  %s %s %s\n", line.Kind, colours.bold(line.Name), line.Effect)
			}
		}
		fmt.Fprintln(&b)
	}
	fmt.Fprintln(&b, strings.TrimSpace(paint[report.Impact](report.Headline())+" "+report.Counts.String()))
	return b.String()
}
