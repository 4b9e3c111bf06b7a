package gke

import (
	"cmp"
	"strings"
	"time"

	"github.com/pulumi/pulumi-gcp/sdk/v7/go/gcp/container"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/component"
	"github.com/gpukube/gpukube/internal/pool"
)

// setByGKE lists what GKE changes behind the provider's back. The first and the last would replace the
// pool, and the others would show as a change on every run.
var setByGKE = []string{"initialNodeCount", "nodeConfig.kubeletConfig", "nodeConfig.resourceLabels", "nodeConfig.ephemeralStorageLocalSsdConfig"}

// pool builds a pool's node pools. They are auto-named, so a replacement exists before the old one goes.
func (b *builder) pool(p pool.Pool, controlPlane *container.Cluster, nodes identity, after ...pulumi.Resource) (pulumi.Resource, error) {
	return component.Group(b.ctx, poolToken, b.name+"-"+p.Name, b.parent, func(parent pulumi.ResourceOption) error {
		for _, g := range p.Groups {
			surge, unavailable := 1, 0
			if p.Reserved() {
				// A full reservation has no spare node to surge onto.
				surge, unavailable = 0, 1
			}
			args := &container.NodePoolArgs{
				Cluster:          controlPlane.ID(),
				InitialNodeCount: pulumi.Int(nodesPerZone(g, len(p.Zones))),
				// The plain limits would apply in each zone.
				Autoscaling: &container.NodePoolAutoscalingArgs{
					TotalMinNodeCount: pulumi.Int(g.Min), TotalMaxNodeCount: pulumi.Int(g.Max), LocationPolicy: pulumi.String("ANY"),
				},
				Management: &container.NodePoolManagementArgs{AutoRepair: pulumi.Bool(true), AutoUpgrade: pulumi.Bool(true)},
				UpgradeSettings: &container.NodePoolUpgradeSettingsArgs{
					Strategy: pulumi.String("SURGE"), MaxSurge: pulumi.Int(surge), MaxUnavailable: pulumi.Int(unavailable),
				},
				NodeConfig: b.nodeConfig(p, g, nodes),
			}
			if len(p.Zones) > 0 {
				args.NodeLocations = pulumi.ToStringArray(p.Zones)
			}
			// Reserved machines lie where they lie, and would not match a placement policy of ours.
			if p.Interconnect && !p.Reserved() {
				args.PlacementPolicy = &container.NodePoolPlacementPolicyArgs{Type: pulumi.String("COMPACT")}
			}
			if _, err := container.NewNodePool(b.ctx, g.Name, args, parent, component.After(after...), pulumi.IgnoreChanges(setByGKE), component.Timeout(2*time.Hour)); err != nil {
				return err
			}
		}
		return nil
	})
}

// nodesPerZone starts a group at its minimum, or as near as GKE can with the same number in every zone.
func nodesPerZone(g pool.Group, zones int) int {
	zones = max(zones, 1)
	return min((g.Min+zones-1)/zones, g.Max/zones)
}

func (b *builder) nodeConfig(p pool.Pool, g pool.Group, nodes identity) *container.NodePoolNodeConfigArgs {
	config := &container.NodePoolNodeConfigArgs{
		MachineType:            pulumi.String(p.MachineType),
		ImageType:              pulumi.String("COS_CONTAINERD"),
		DiskType:               pulumi.String(b.plan.Platform.DiskTypeFor(p.MachineType)),
		DiskSizeGb:             pulumi.Int(p.DiskSizeGB),
		Spot:                   pulumi.Bool(g.Capacity == gpu.Spot),
		Labels:                 pulumi.ToStringMap(p.Labels),
		ServiceAccount:         nodes.email,
		OauthScopes:            scopes,
		WorkloadMetadataConfig: &container.NodePoolNodeConfigWorkloadMetadataConfigArgs{Mode: pulumi.String("GKE_METADATA")},
	}
	if p.GPUsPerNode == 0 {
		return config
	}
	// GKE installs its driver from the device plugin's DaemonSet, which the operator's pools opt out of.
	driver := "INSTALLATION_DISABLED"
	if b.args.CloudDriver {
		driver = "LATEST"
	}
	config.GuestAccelerators = container.NodePoolNodeConfigGuestAcceleratorArray{container.NodePoolNodeConfigGuestAcceleratorArgs{
		Type:                        pulumi.String(cmp.Or(p.Card.Accelerator, accelerator(p.GPUType))),
		Count:                       pulumi.Int(p.GPUsPerNode),
		GpuDriverInstallationConfig: &container.NodePoolNodeConfigGuestAcceleratorGpuDriverInstallationConfigArgs{GpuDriverVersion: pulumi.String(driver)},
	}}
	var taints container.NodePoolNodeConfigTaintArray
	for _, t := range p.Taints {
		taints = append(taints, container.NodePoolNodeConfigTaintArgs{Key: pulumi.String(t.Key), Value: pulumi.String(t.Value), Effect: pulumi.String(pool.CloudEffect(t.Effect))})
	}
	config.Taints = taints
	if count := p.Machine.LocalSSDs; count > 0 {
		config.EphemeralStorageLocalSsdConfig = &container.NodePoolNodeConfigEphemeralStorageLocalSsdConfigArgs{LocalSsdCount: pulumi.Int(count)}
	}
	if p.Reserved() {
		config.ReservationAffinity = &container.NodePoolNodeConfigReservationAffinityArgs{
			ConsumeReservationType: pulumi.String("SPECIFIC_RESERVATION"),
			Key:                    pulumi.String("compute.googleapis.com/reservation-name"),
			Values:                 pulumi.ToStringArray([]string{p.Reservation}),
		}
	}
	if p.Interconnect {
		config.Gvnic = &container.NodePoolNodeConfigGvnicArgs{Enabled: pulumi.Bool(true)}
	}
	return config
}

// accelerator is GKE's name for a card that the catalog has none for.
func accelerator(card gpu.Type) string {
	return "nvidia-" + strings.TrimPrefix(pool.TypeValue(card), "nvidia-")
}
