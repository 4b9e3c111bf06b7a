package cluster

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

func TestGPUsAppearOnlyAsAPluginWouldOfferThem(t *testing.T) {
	const (
		mig    = "nvidia.com/mig.config"
		config = "nvidia.com/device-plugin.config"
		none   = "0 nvidia.com/gpu"
	)
	sliced := "{version: v1, sharing: {timeSlicing: {renameByDefault: %t, resources: [{name: nvidia.com/gpu, replicas: 4}]}}}"
	all := agents{discovery: true, installer: true}
	for name, c := range map[string]struct {
		driver  Driver
		running agents
		policy  string
		labels  map[string]string
		want    string
	}{
		"the platform's own plugin needs nothing": {DriverManaged, agents{}, "devicePlugin: {enabled: false}", nil, "2 nvidia.com/gpu"},
		"an image with a driver":                  {DriverInImage, all, "", nil, "2 nvidia.com/gpu"},
		"two drivers":                             {DriverInImage, all, "driver: {enabled: true}", nil, none},
		"an image that can have no driver":        {DriverImpossible, all, "driver: {enabled: true}", nil, none},
		"no feature discovery":                    {DriverInImage, agents{}, "", nil, none},
		"the plugin is off":                       {DriverInImage, all, "devicePlugin: {enabled: false}", nil, none},
		"the taint is not tolerated":              {DriverInImage, all, "daemonsets: {tolerations: []}", nil, none},
		"an installer":                            {DriverFromInstaller, all, "", nil, "2 nvidia.com/gpu"},
		"no installer":                            {DriverFromInstaller, agents{discovery: true}, "", nil, none},
		"the operator's driver":                   {DriverFromOperator, all, "driver: {enabled: true}", nil, "2 nvidia.com/gpu"},
		"a driver without the toolkit":            {DriverFromOperator, all, "{driver: {enabled: true}, toolkit: {enabled: false}}", nil, none},
		"time slices":                             {DriverInImage, all, "", map[string]string{config: "four"}, "8 nvidia.com/gpu"},
		"slices by default":                       {DriverInImage, all, "devicePlugin: {config: {default: four}}", nil, "8 nvidia.com/gpu"},
		"renamed slices":                          {DriverInImage, all, "", map[string]string{config: "renamed"}, "8 nvidia.com/gpu.shared"},
		"a missing entry":                         {DriverInImage, all, "", map[string]string{config: "five"}, none},
		"MIG":                                     {DriverInImage, all, "", map[string]string{mig: "all-1g.5gb"}, "14 nvidia.com/gpu"},
		"mixed MIG":                               {DriverInImage, all, "mig: {strategy: mixed}", map[string]string{mig: "all-3g.20gb"}, "4 nvidia.com/mig-3g.20gb"},
		"another card's profile":                  {DriverInImage, all, "", map[string]string{mig: "all-7g.80gb"}, none},
	} {
		t.Run(name, func(t *testing.T) {
			op := &operator{pluginConfigs: map[string]string{"four": fmt.Sprintf(sliced, false), "renamed": fmt.Sprintf(sliced, true)}}
			base := "{driver: {enabled: false}, mig: {strategy: single}, devicePlugin: {config: {name: sharing}}, daemonsets: {tolerations: [{key: team, operator: Exists}]}}"
			require.NoError(t, yaml.Unmarshal([]byte(base), &op.policy))
			require.NoError(t, yaml.Unmarshal([]byte(c.policy), &op.policy))
			node := &corev1.Node{Spec: corev1.NodeSpec{Taints: []corev1.Taint{{Key: "team", Effect: corev1.TaintEffectNoSchedule}}}}
			node.Labels = c.labels
			resource, n := gpusOffered(Group{GPU: "A100-40GB", GPUs: 2, Driver: c.driver}, node, c.running, op)
			assert.Equal(t, c.want, fmt.Sprint(n, " ", resource))
		})
	}
}
