package control

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"

	"github.com/gpukube/gpukube/tests/sandbox/internal/cloud"
	"github.com/gpukube/gpukube/tests/sandbox/internal/cluster"
)

var drivers = map[string]cluster.Driver{
	"ready": cluster.DriverManaged, "image": cluster.DriverInImage, "installer": cluster.DriverFromInstaller, "operator": cluster.DriverFromOperator,
}

func addNode(c *cloud.Cloud) *cobra.Command {
	var (
		group  cluster.Group
		taints []string
		driver string
	)
	cmd := command("add-node NAME", "Add nodes that belong to no pool, as a cluster made elsewhere has", 1, func(args []string) error {
		var known bool
		if group.Driver, known = drivers[driver]; !known {
			return fmt.Errorf("--driver takes ready, image, installer or operator, not %q", driver)
		}
		for _, text := range taints {
			pair, effect, _ := strings.Cut(text, ":")
			key, value, _ := strings.Cut(pair, "=")
			group.Taints = append(group.Taints, corev1.Taint{Key: key, Value: value, Effect: corev1.TaintEffect(effect)})
		}
		if group.Nodes < 1 || group.CPUs < 1 || group.MemoryGiB <= 0 || group.GPUs < 0 {
			return fmt.Errorf("--count, --cpus and --memory-gib must be above 0, and --gpus not below")
		}
		group.Name = args[0]
		return c.AddNodes(group)
	})
	flags := cmd.Flags()
	flags.IntVar(&group.Nodes, "count", 1, "how many nodes")
	flags.IntVar(&group.GPUs, "gpus", 1, "GPUs of each")
	flags.StringVar(&group.GPU, "gpu", "T4", "the card, as machines.csv names it; decides the MIG profiles")
	flags.IntVar(&group.CPUs, "cpus", 8, "CPUs of each")
	flags.Float64Var(&group.MemoryGiB, "memory-gib", 32, "memory of each")
	flags.StringToStringVar(&group.Labels, "label", nil, "KEY=VALUE; may be repeated")
	flags.StringArrayVar(&taints, "taint", nil, "KEY=VALUE:EFFECT; may be repeated")
	flags.StringVar(&driver, "driver", "ready", "ready (offers its GPUs at once), or where the driver comes from: image, installer or operator")
	return cmd
}
