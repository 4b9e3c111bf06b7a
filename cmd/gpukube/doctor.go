package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // kubeconfigs with auth-provider: oidc
	"k8s.io/client-go/tools/clientcmd"

	"github.com/gpukube/gpukube/internal/doctor"
)

func newDoctorCommand() *cobra.Command {
	var (
		kubeconfig, kubeContext string
		asJSON                  bool
		timeout                 time.Duration
		opts                    doctor.Options
	)
	clientConfig := func() clientcmd.ClientConfig {
		rules := clientcmd.NewDefaultClientConfigLoadingRules()
		rules.ExplicitPath = kubeconfig
		rules.MigrationRules = nil // these would move files in the user's home
		return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: kubeContext})
	}
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Say why a GPU pod is pending or a node has no GPUs",
		Long: `Doctor reads a live cluster, made by gpukube or not, and changes nothing. It counts the GPUs of each
pool, and for each pending GPU pod and each node without its GPUs it names the first cause, with the
evidence and the fix.

It exits 0 if the cluster is healthy, and 1 if it has a problem or cannot be read. A pod that waits for
a node on its way or for its turn in a queue is shown, and is not a problem.`,
		Example: `  gpukube doctor
  gpukube doctor --context prod -n research
  gpukube doctor --json | jq '.findings[] | [.object.name, .cause]'`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if opts.Grace < 0 || timeout < 0 {
				return usageErrorf("--grace and --request-timeout cannot be negative")
			}
			config, err := clientConfig().ClientConfig()
			if clientcmd.IsEmptyConfig(err) {
				return errors.New("no cluster to read: give --kubeconfig or --context, or set KUBECONFIG")
			} else if err != nil {
				return err
			}
			config.Timeout = timeout
			snapshot, err := doctor.Read(cmd.Context(), config)
			if err != nil {
				return err
			}

			report, out := doctor.Diagnose(snapshot, opts), cmd.OutOrStdout()
			if asJSON {
				err = writeJSON(out, report)
			} else {
				_, err = io.WriteString(out, diagnosisText(report, paletteFor(out)))
			}
			if err == nil && !report.Healthy {
				return errFound
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&kubeconfig, "kubeconfig", "", "kubeconfig `file` (default $KUBECONFIG, then ~/.kube/config)")
	flags.StringVar(&kubeContext, "context", "", "kubeconfig context (default the current one)")
	flags.StringVarP(&opts.Namespace, "namespace", "n", "", "diagnose the pods and jobs of this namespace only (default all)")
	flags.BoolVar(&asJSON, "json", false, "print JSON")
	flags.DurationVar(&opts.Grace, "grace", doctor.DefaultGrace, "how long a node may take to arrive, and then to offer its GPUs")
	flags.DurationVar(&timeout, "request-timeout", 10*time.Second, "how long to wait for each answer of the API server; 0 for no limit")

	contexts := func(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
		config, _ := clientConfig().RawConfig()
		return slices.Sorted(maps.Keys(config.Contexts)), cobra.ShellCompDirectiveNoFileComp
	}
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("context", contexts))
	for _, name := range []string{"namespace", "grace", "request-timeout"} {
		cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.NoFileCompletions))
	}
	return cmd
}

func diagnosisText(report doctor.Report, colours palette) string {
	var b strings.Builder
	b.WriteString(gpuUsageTable(report.Pools))

	problems := 0
	for _, group := range alikeFindings(report.Findings) {
		f := group[0]
		heading, action := colours.warn("Waiting"), "Next"
		if f.Severity == doctor.Problem {
			heading, action = colours.bad("Problem"), "Fix"
			problems++
		}
		fmt.Fprintf(&b, "\n%s (%s): %s\n  %s\n", heading, f.Cause, colours.bold(f.Object.String()), f.Summary)
		for _, evidence := range f.Evidence {
			fmt.Fprintf(&b, "    - %s\n", evidence)
		}
		fmt.Fprintf(&b, "  %s: %s\n", action, f.Fix)
		if len(group) > 1 {
			fmt.Fprintf(&b, "  The same for %s.\n", findingObjects(group[1:]))
		}
	}

	b.WriteString("\n")
	for _, line := range report.NotChecked {
		fmt.Fprintf(&b, "%s %s\n", colours.warn("Not checked:"), line)
	}
	switch problems {
	case 0:
		fmt.Fprintln(&b, colours.good("No problems found."))
	case 1:
		fmt.Fprintln(&b, colours.bad("1 problem found."))
	default:
		fmt.Fprintln(&b, colours.bad(fmt.Sprintf("%d problems found.", problems)))
	}
	return b.String()
}

func gpuUsageTable(pools []doctor.Pool) string {
	if len(pools) == 0 {
		return "No GPU node is running; pools that are scaled to zero do not show.\n"
	}
	var b strings.Builder
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "POOL\tGPU\tUSABLE NODES\tRESOURCE\tTOTAL\tIN USE")
	for _, pool := range pools {
		lead := fmt.Sprintf("%s\t%s\t%d of %d", pool.Name, cmp.Or(pool.GPUType, "-"), pool.UsableNodes, pool.Nodes)
		if len(pool.GPUs) == 0 {
			_, _ = fmt.Fprintf(table, "%s\t-\t0\t0\n", lead)
		}
		for _, usage := range pool.GPUs {
			_, _ = fmt.Fprintf(table, "%s\t%s\t%d\t%d\n", lead, usage.Resource, usage.Total, usage.InUse)
			lead = "\t\t"
		}
	}
	_ = table.Flush()
	return b.String()
}

// alikeFindings joins findings that say the same, as those for the pods of one job do, and keeps their order.
func alikeFindings(findings []doctor.Finding) [][]doctor.Finding {
	var groups [][]doctor.Finding
	index := map[[3]string]int{}
	for _, f := range findings {
		key := [3]string{string(f.Severity), f.Summary, f.Fix}
		i, seen := index[key]
		if !seen {
			i, index[key] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], f)
	}
	return groups
}

func findingObjects(findings []doctor.Finding) string {
	const limit = 3
	var names []string
	for _, f := range findings[:min(limit, len(findings))] {
		names = append(names, f.Object.String())
	}
	if len(findings) > limit {
		return fmt.Sprintf("%s and %d more (--json lists all)", strings.Join(names, ", "), len(findings)-limit)
	}
	return strings.Join(names, ", ")
}
