// Package control is the `sandbox` command, with which users and tests play the cloud's part.
package control

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/gpukube/gpukube/tests/sandbox/internal/cloud"
	"github.com/gpukube/gpukube/tests/sandbox/internal/cluster"
)

// Run carries out one command line.
func Run(c *cloud.Cloud, args []string, out io.Writer) error {
	root := &cobra.Command{
		Use: "sandbox", Short: "Play the cloud's part in a running sandbox",
		SilenceErrors: true, SilenceUsage: true, CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.AddCommand(resources(c), addNode(c), faults(c),
		command("scale POOL NODES", "Resize a node group, as an autoscaler would", 2, func(args []string) error {
			nodes, err := wholeNumber(args[1])
			if err != nil {
				return err
			}
			return c.Scale(args[0], nodes)
		}),
		command("pods run|complete|fail|unready|manual MATCH", "Set the fate of pods, by KEY=VALUE or a part of NAMESPACE/NAME", 2, func(args []string) error {
			if !slices.Contains(cluster.Fates, cluster.Fate(args[0])) {
				return fmt.Errorf("%q is not one of %v", args[0], cluster.Fates)
			}
			c.Pods.Add(cluster.Fate(args[0]), args[1])
			return nil
		}),
		command("quota ID|'*' VALUE", "Set what a quota look-up answers", 2, func(args []string) error {
			value, err := strconv.ParseFloat(args[1], 64)
			if err != nil {
				return fmt.Errorf("%q is not a number", args[1])
			}
			c.SetQuota(args[0], value)
			return nil
		}),
		command("subnet ID ZONE", "Say which AWS zone holds a subnet that no stack made", 2, func(args []string) error {
			c.PlaceSubnet(args[0], args[1])
			return nil
		}),
		command("clear", "Remove every fault and every fate set by the pods command", 0, func([]string) error { return c.ClearFaults() }),
		command("delete-cluster", "Delete the cluster and its pools behind Pulumi's back", 0, func([]string) error { return c.DeleteCluster() }),
	)
	root.SetArgs(append([]string{}, args...)) // Given nil, cobra would read this process's own.
	root.SetOut(out)
	return root.Execute()
}

func command(use, short string, argCount int, run func(args []string) error) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, RunE: func(cmd *cobra.Command, args []string) error {
		if len(args) != argCount {
			return fmt.Errorf("usage: %s", cmd.UseLine())
		}
		return run(args)
	}}
}

func wholeNumber(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 {
		return 0, fmt.Errorf("%q is not a number of nodes", text)
	}
	return n, nil
}

func resources(c *cloud.Cloud) *cobra.Command {
	var (
		cmd    *cobra.Command
		asJSON bool
	)
	cmd = command("resources", "List what exists in the cloud", 0, func([]string) error {
		if asJSON {
			return json.NewEncoder(cmd.OutOrStdout()).Encode(c.Resources())
		}
		table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		for _, r := range c.Resources() {
			if _, err := fmt.Fprintf(table, "%s\t%s\n", r.Type, r.ID); err != nil {
				return err
			}
		}
		return table.Flush()
	})
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func faults(c *cloud.Cloud) *cobra.Command {
	simple := func(kind cloud.FaultKind, operand, short string) *cobra.Command {
		return command(string(kind)+" "+operand, short, 1, func(args []string) error { return c.Inject(kind, args[0], 0) })
	}
	cmd := command("fault", "Make the cloud misbehave", 0, func([]string) error { return fmt.Errorf("name a fault; see sandbox fault --help") })
	cmd.AddCommand(
		simple(cloud.PoolQuota, "POOL", "Refuse the next create of the pool for lack of quota"),
		simple(cloud.PoolError, "POOL", "Let the next create of the OVHcloud pool end in ERROR"),
		simple(cloud.Deny, "LOOKUP", "Deny the look-ups whose token contains LOOKUP, such as quota"),
		command("shortage POOL NODES", "Give the pool at most this many nodes, whatever its size", 2, func(args []string) error {
			nodes, err := wholeNumber(args[1])
			if err != nil {
				return err
			}
			return c.Inject(cloud.Shortage, args[0], nodes)
		}),
	)
	return cmd
}
