package recipe

import (
	"fmt"
	"maps"
	"slices"

	"golang.org/x/mod/semver"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/pool"
)

// Values are the chart values that gpukube sets.
type Values struct {
	Operator struct {
		// UpgradeCRD runs a hook on each upgrade, since Helm itself leaves old CRDs in place.
		UpgradeCRD bool `json:"upgradeCRD"`
	} `json:"operator"`
	Driver struct {
		Enabled bool   `json:"enabled"`
		Version string `json:"version,omitzero"`
	} `json:"driver"`
	Toolkit struct {
		Enabled    bool     `json:"enabled"`
		InstallDir string   `json:"installDir,omitzero"`
		Env        []envVar `json:"env,omitzero"`
	} `json:"toolkit"`
	DevicePlugin struct {
		Enabled bool         `json:"enabled"`
		Config  pluginConfig `json:"config,omitzero"`
	} `json:"devicePlugin"`
	HostPaths struct {
		DriverInstallDir string `json:"driverInstallDir"`
	} `json:"hostPaths,omitzero"`
	MIG struct {
		Strategy string `json:"strategy"`
	} `json:"mig,omitzero"`
	MIGManager environment `json:"migManager,omitzero"`
	Validator  struct {
		CUDA environment `json:"cuda"`
	} `json:"validator,omitzero"`
	DaemonSets tolerant `json:"daemonsets"`
	NFD        struct {
		Enabled bool `json:"enabled"`
	} `json:"nfd"`
	Discovery struct {
		Worker tolerant `json:"worker"`
		// PostDeleteCleanup would strip the labels from all nodes, also those of another installation.
		PostDeleteCleanup bool `json:"postDeleteCleanup"`
	} `json:"node-feature-discovery"`
}

type envVar struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type environment struct {
	Env []envVar `json:"env"`
}

type tolerant struct {
	Tolerations []pool.Toleration `json:"tolerations"`
}

// pluginConfig names no default entry, so that a pool without the label keeps whole cards.
type pluginConfig struct {
	Create bool              `json:"create"`
	Name   string            `json:"name"`
	Data   map[string]string `json:"data"`
}

const timeSlicing = `version: v1
sharing:
  timeSlicing:
    failRequestsGreaterThanOne: true
    resources:
      - name: nvidia.com/gpu
        replicas: %d
`

func values(target gpu.Target, version string, hasNFD bool) Values {
	var v Values
	v.Operator.UpgradeCRD, v.NFD.Enabled = true, !hasNFD
	v.Driver.Enabled, v.Toolkit.Enabled, v.DevicePlugin.Enabled = true, true, true
	switch target.Platform {
	case gpu.GKE:
		v.Driver.Enabled, v.DevicePlugin.Enabled = false, !GKEOwnsPlugin(target)
		v.HostPaths.DriverInstallDir, v.Toolkit.InstallDir = GKEDriverDir, GKEDriverDir
		// Otherwise the toolkit writes a wrong CNI directory for containerd 2, and pods get no network.
		v.Toolkit.Env = []envVar{{"RUNTIME_CONFIG_SOURCE", "file"}}
	case gpu.EKS:
		v.Driver.Enabled, v.Toolkit.Enabled = false, false
	case gpu.RKE2:
		v.Toolkit.Env = []envVar{{"CONTAINERD_SOCKET", "/run/k3s/containerd/containerd.sock"}}
	}

	pools := slices.Collect(maps.Values(target.Pools))
	v.DaemonSets.Tolerations = pool.Tolerations(pools...)
	if v.Driver.Enabled {
		// A new pool's taint must not change the driver's pods: their upgrade evicts the GPU pods of every node.
		v.DaemonSets.Tolerations = []pool.Toleration{{Operator: "Exists"}}
	}
	// Helm replaces lists, so the chart's own entry is restated.
	v.Discovery.Worker.Tolerations = append(pool.Tolerations(pools...),
		pool.Toleration{Key: "node-role.kubernetes.io/control-plane", Operator: "Exists", Effect: gpu.NoSchedule})

	entries := map[string]string{}
	for _, nodes := range pools {
		if n := nodes.Sharing.TimeSlices; n > 0 {
			entries[pool.SharingConfig(n)] = fmt.Sprintf(timeSlicing, n)
			v.DevicePlugin.Config = pluginConfig{true, "gpukube-sharing", entries}
		}
		if nodes.Sharing.MIG != "" {
			// A card that is passed through to a virtual machine enters MIG mode only on a reboot.
			v.MIG.Strategy, v.MIGManager.Env = "single", []envVar{{"WITH_REBOOT", "true"}}
		}
		if card, known := catalog.FindGPU(nodes.GPUType); known && card.Generation <= catalog.Volta && semver.Compare(version, catalog.OperatorDropsVolta) >= 0 {
			v.Validator.CUDA.Env = []envVar{{"WITH_WORKLOAD", "false"}}
			if v.Driver.Enabled {
				v.Driver.Version = catalog.LastVoltaDriver
			}
		}
	}
	return v
}
