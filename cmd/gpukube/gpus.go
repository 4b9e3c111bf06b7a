package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/plan"
	"github.com/gpukube/gpukube/internal/problem"
)

// gpuQuery is the flags of gpukube gpus.
type gpuQuery struct{ cloud, region, card string }

// gpuOffer is one machine in one region.
type gpuOffer struct {
	Cloud          gpu.Platform `json:"cloud"`
	Region         string       `json:"region"`
	GPUType        gpu.Type     `json:"gpuType"`
	MemoryGB       int          `json:"memoryGb"`
	GPUsPerNode    int          `json:"gpusPerNode"`
	MachineType    string       `json:"machineType"`
	Zones          []string     `json:"zones"`
	GPUHourUSD     catalog.USD  `json:"gpuHourUsd"`
	SpotGPUHourUSD catalog.USD  `json:"spotGpuHourUsd"`
	Note           string       `json:"note"`
}

var gpuClouds = []string{plan.GKE, plan.EKS, plan.OVH}

func newGPUsCommand() *cobra.Command {
	var query gpuQuery
	var asJSON bool
	command := &cobra.Command{
		Use:   "gpus",
		Short: "Compare GPUs by memory, machine, zones and price",
		Long: `Compare GPUs by memory, machine, zones and the list price of one GPU for an hour, its share of the
machine included.

Each GPU is shown on its smallest machine, in each cloud's main region. With --gpu it is shown in every
region that sells it, and with --region as well, on every machine.`,
		Example: `  gpukube gpus --cloud eks --region eu-central-1
  gpukube gpus --gpu H100 --json`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			offers, err := query.offers()
			if err != nil {
				return err
			}
			out := command.OutOrStdout()
			if asJSON {
				return writeJSON(out, struct {
					Version int        `json:"version"`
					Catalog string     `json:"catalog"`
					GPUs    []gpuOffer `json:"gpus"`
				}{1, catalog.Date, orEmpty(offers)})
			}
			_, err = fmt.Fprintf(out, "%s\n\nFrom the catalog of %s.\n", cmp.Or(offerTable(offers).text(paletteFor(out)), "No such GPU is sold there."), catalog.Date)
			return err
		},
	}
	flags := command.Flags()
	flags.StringVar(&query.cloud, "cloud", "", problem.Or(gpuClouds))
	flags.StringVar(&query.region, "region", "", "a region, such as us-central1 or us-east-1")
	flags.StringVar(&query.card, "gpu", "", "a GPU, such as L4 or A100")
	flags.BoolVar(&asJSON, "json", false, "print JSON")
	for flag, choices := range map[string]func() []string{"cloud": func() []string { return gpuClouds }, "region": allRegions, "gpu": allCards} {
		_ = command.RegisterFlagCompletionFunc(flag, func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return choices(), cobra.ShellCompDirectiveNoFileComp
		})
	}
	return command
}

func allRegions() []string { return regionsOf(gpuClouds) }

func regionsOf(clouds []string) []string {
	var regions []string
	for _, cloud := range clouds {
		regions = append(regions, catalog.PlatformOf(gpu.Platform(cloud)).AllZones().Regions()...)
	}
	return regions
}

func allCards() []string {
	var names []string
	for _, card := range catalog.GPUs {
		names = append(names, string(card.Type))
	}
	return names
}

func (q gpuQuery) offers() ([]gpuOffer, error) {
	clouds, cards := gpuClouds, catalog.GPUs
	if q.cloud != "" {
		cloud, _ := plan.FindCloud(q.cloud)
		if clouds = []string{cloud}; !slices.Contains(gpuClouds, cloud) {
			return nil, usageErrorf("--cloud: %q sells no GPUs in the catalog; %s", q.cloud, problem.Suggest(q.cloud, gpuClouds))
		}
	}
	if q.card != "" {
		if cards = catalog.GPUsNamed(q.card); len(cards) == 0 {
			return nil, usageErrorf("--gpu: %q is not a GPU that gpukube knows; %s", q.card, problem.Suggest(q.card, allCards()))
		}
	}
	if q.region != "" {
		region, known := problem.Match(q.region, regionsOf(clouds))
		if !known {
			return nil, usageErrorf("--region: the catalog has no GPU in %q; %s", q.region, problem.Suggest(q.region, regionsOf(clouds)))
		}
		q.region = region
	}
	var offers []gpuOffer
	for _, card := range cards {
		for _, cloud := range clouds {
			offers = append(offers, q.offersOf(catalog.PlatformOf(gpu.Platform(cloud)), card)...)
		}
	}
	return offers, nil
}

func (q gpuQuery) offersOf(platform catalog.Platform, card catalog.GPU) []gpuOffer {
	machines := platform.Defaults(card.Type)
	if machines = machines[:min(len(machines), 1)]; q.card != "" && q.region != "" {
		machines = platform.Machines(func(m catalog.Machine) bool { return m.GPU == card.Type && m.Usable() })
	}
	var offers []gpuOffer
	for _, m := range machines {
		selling := platform.Selling(m)
		regions := selling.Regions()
		if q.region != "" || q.card == "" && slices.Contains(regions, platform.MainRegion) {
			regions = slices.DeleteFunc(regions, func(region string) bool { return region != cmp.Or(q.region, platform.MainRegion) })
		} else if q.card == "" {
			regions = regions[:min(len(regions), 1)]
		}
		for _, region := range regions {
			offer := gpuOffer{
				platform.Name, region, card.Type, card.MemoryGB, m.GPUs, m.Name, orEmpty(selling.In(region)),
				platform.Hourly(region, m, false) / catalog.USD(m.GPUs), platform.Hourly(region, m, true) / catalog.USD(m.GPUs),
				map[catalog.Offer]string{catalog.OnlySpot: "spot only", catalog.OnlySpotOrReserved: "spot or reserved only"}[m.Offer],
			}
			if end, ok := platform.Retired[card.Type]; ok {
				offer.Note = "retires " + end.Date
			}
			offers = append(offers, offer)
		}
	}
	return offers
}

func offerTable(offers []gpuOffer) table {
	t := table{{"GPU", "MEMORY", "CLOUD", "REGION", "MACHINE", "GPUS", "GPU-HOUR", "SPOT", "ZONES", "NOTE"}}
	for _, o := range offers {
		zones := strings.ReplaceAll(strings.Join(o.Zones, " "), o.Region+"-", "")
		t = append(t, []string{
			string(o.GPUType), fmt.Sprintf("%d GB", o.MemoryGB), string(o.Cloud), o.Region, o.MachineType, fmt.Sprint(o.GPUsPerNode),
			o.GPUHourUSD.String(), o.SpotGPUHourUSD.String(), zones, o.Note,
		})
	}
	return t
}
