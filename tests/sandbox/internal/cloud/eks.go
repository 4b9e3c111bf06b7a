package cloud

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/gpukube/gpukube/tests/sandbox/internal/cluster"
	"github.com/gpukube/gpukube/tests/sandbox/internal/machines"
	"github.com/gpukube/gpukube/tests/sandbox/internal/props"
)

type eksGroupInputs struct {
	AmiType, CapacityType    string
	InstanceTypes, SubnetIDs []string
	Labels                   map[string]string
	Taints                   []corev1.Taint
	ScalingConfig            struct{ MinSize, DesiredSize, MaxSize int }
}

type launchTemplateInputs struct {
	InstanceType, UserData string
	NetworkInterfaces      []struct{ InterfaceType string }
}

var hugePages = regexp.MustCompile(`vm\.nr_hugepages\s*=\s*(\d+)`)

func (c *Cloud) eksPools(r *Resource) ([]*pool, error) {
	var (
		in       eksGroupInputs
		template launchTemplateInputs
	)
	if err := props.Decode(r.inputs, &in); err != nil {
		return nil, err
	}
	if found := c.launchTemplate(r); found != nil {
		if err := props.Decode(found.inputs, &template); err != nil {
			return nil, err
		}
	} else if r.inputs["launchTemplate"] != nil {
		return nil, errors.New("the launch template was not found")
	}
	machine := cmp.Or(template.InstanceType, "t3.medium")
	if len(in.InstanceTypes) > 0 {
		if template.InstanceType != "" {
			return nil, errors.New("instance types cannot be given in both the node group and its launch template")
		}
		machine = in.InstanceTypes[0]
	}

	p := newPool(r.Name, c.data.Find("eks", machine), in.Labels)
	p.least, p.desired, p.most = in.ScalingConfig.MinSize, in.ScalingConfig.DesiredSize, in.ScalingConfig.MaxSize
	p.Taints = kubernetesTaints(in.Taints)
	p.Labels["eks.amazonaws.com/nodegroup"] = r.Name
	p.Labels["eks.amazonaws.com/capacityType"] = cmp.Or(in.CapacityType, "ON_DEMAND")
	if strings.Contains(in.AmiType, "ARM_64") {
		p.Labels[corev1.LabelArchStable] = "arm64"
	}
	if strings.HasSuffix(in.AmiType, "_NVIDIA") {
		// A machine that the data lacks has at least one card, or it would not get this image.
		p.Driver, p.GPUs = cluster.DriverInImage, max(1, p.GPUs)
	}
	for _, id := range in.SubnetIDs {
		p.Zones = append(p.Zones, awsZoneLabels(r.account.Region, c.subnet(r.account.Region, id).zone))
	}
	for _, nic := range template.NetworkInterfaces {
		if nic.InterfaceType == "efa" || nic.InterfaceType == "efa-only" {
			p.EFAs++
		}
	}
	script, err := base64.StdEncoding.DecodeString(template.UserData)
	if err != nil {
		return nil, fmt.Errorf("the launch template's user data is not base64: %w", err)
	}
	if match := hugePages.FindSubmatch(script); match != nil {
		p.HugePages, err = strconv.Atoi(string(match[1]))
	}
	return []*pool{p}, err
}

func (c *Cloud) launchTemplate(group *Resource) *Resource {
	for _, r := range c.resources {
		if r.Type == awsTemplate && (r.ID == group.input("launchTemplate.id") || r.Name != "" && r.Name == group.input("launchTemplate.name")) {
			return r
		}
	}
	return nil
}

func awsZoneLabels(region string, zone machines.Zone) map[string]string {
	return map[string]string{
		corev1.LabelTopologyRegion: region, corev1.LabelTopologyZone: zone.Name,
		"topology.k8s.aws/zone-id": zone.ID, "topology.ebs.csi.aws.com/zone": zone.Name,
	}
}

// awsZone finds a zone by name or ID, and otherwise gives the region's first.
func (c *Cloud) awsZone(region, nameOrID string) machines.Zone {
	zones := c.data.AWSZones(region)
	for _, zone := range zones {
		if zone.ID == nameOrID || zone.Name == nameOrID {
			return zone
		}
	}
	return zones[0]
}

type subnet struct {
	vpc  string
	zone machines.Zone
}

// subnet describes any subnet. One that no stack made is in the zone that PlaceSubnet gave it, or else in
// the one that its last character picks: a or 0 the first by name, b or 1 the second.
func (c *Cloud) subnet(region, id string) subnet {
	if r := c.find(awsSubnet, id); r != nil {
		return subnet{r.input("vpcId"), c.awsZone(region, r.output("availabilityZoneId"))}
	}
	const vpc = "vpc-0123456789abcdef0"
	if zone, ok := c.subnets[id]; ok || id == "" {
		return subnet{vpc, c.awsZone(region, zone)}
	}
	zones, last := c.data.AWSZones(region), id[len(id)-1:]
	return subnet{vpc, zones[max(0, strings.Index("abcdef", last), strings.Index("0123456789", last))%len(zones)]}
}

// PlaceSubnet says which zone, by name or ID, holds a subnet that no stack made.
func (c *Cloud) PlaceSubnet(id, zone string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.subnets[id] = zone
}
