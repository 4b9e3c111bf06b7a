package cloud

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gpukube/gpukube/tests/sandbox/internal/props"
)

// generousQuota is the value of a quota that nobody has set.
const generousQuota = 100000

// SetQuota sets an AWS quota by its code, or a Google Cloud one by its ID; "*" sets all the others.
func (c *Cloud) SetQuota(id string, value float64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.quotas[id] = value
}

func (c *Cloud) quota(id string) float64 {
	for _, key := range []string{id, "*"} {
		if value, ok := c.quotas[key]; ok {
			return value
		}
	}
	return generousQuota
}

// Lookup answers a provider function.
func (c *Cloud) Lookup(token string, account Account, args props.Map) (props.Map, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, f := range c.faults {
		if f.kind == Deny && strings.Contains(strings.ToLower(token), strings.ToLower(f.match)) {
			return nil, fmt.Errorf("AccessDenied: the caller is not authorized to perform %s", token)
		}
	}
	arg := func(key string) string { return props.Text(args, key) }
	switch token {
	case "gcp:organizations/getProject:getProject":
		project := cmp.Or(arg("projectId"), account.Project)
		return props.Map{"id": "projects/" + project, "projectId": project, "name": project, "number": gcpProjectNumber}, nil
	case "gcp:organizations/getClientConfig:getClientConfig":
		return props.Map{"project": account.Project, "region": account.Region, "zone": account.Zone}, nil
	case "gcp:cloudquota/getSQuotaInfo:getSQuotaInfo":
		// An entry without dimensions applies to every region and GPU family.
		value := strconv.FormatFloat(c.quota(arg("quotaId")), 'f', -1, 64)
		entry := props.Map{"dimensions": props.Map{}, "details": []any{props.Map{"value": value}}, "applicableLocations": []any{"global"}}
		return props.Map{"id": arg("quotaId"), "quotaId": arg("quotaId"), "dimensionsInfos": []any{entry}}, nil
	case "aws:servicequotas/getServiceQuota:getServiceQuota":
		return props.Map{"id": arg("quotaCode"), "quotaCode": arg("quotaCode"), "value": c.quota(arg("quotaCode"))}, nil
	case "aws:index/getRegion:getRegion":
		return props.Map{"id": account.Region, "name": account.Region}, nil
	case "aws:index/getPartition:getPartition":
		return props.Map{"id": "aws", "partition": "aws", "dnsSuffix": "amazonaws.com"}, nil
	case "aws:index/getCallerIdentity:getCallerIdentity":
		return props.Map{"accountId": awsAccount, "arn": "arn:aws:iam::" + awsAccount + ":user/sandbox"}, nil
	case "aws:index/getAvailabilityZones:getAvailabilityZones":
		return c.availabilityZones(account.Region, args)
	case "aws:ec2/getSubnet:getSubnet":
		s := c.subnet(account.Region, arg("id"))
		return props.Map{"id": arg("id"), "vpcId": s.vpc, "availabilityZone": s.zone.Name, "availabilityZoneId": s.zone.ID}, nil
	case "aws:eks/getAddonVersion:getAddonVersion":
		return props.Map{"id": arg("addonName"), "addonName": arg("addonName"), "version": addonVersion(arg("kubernetesVersion"))}, nil
	case "aws:eks/getNodeGroups:getNodeGroups":
		return c.nodeGroups(arg("clusterName"))
	case "aws:eks/getNodeGroup:getNodeGroup":
		return c.nodeGroup(arg("clusterName") + ":" + arg("nodeGroupName"))
	}
	return nil, fmt.Errorf("the sandbox has no answer for the look-up %s", token)
}

func (c *Cloud) availabilityZones(region string, args props.Map) (props.Map, error) {
	var in struct {
		ExcludeNames, ExcludeZoneIDs []string
		Filters                      []struct {
			Name   string
			Values []string
		}
	}
	if err := props.Decode(args, &in); err != nil {
		return nil, err
	}
	names, ids := []any{}, []any{}
	for _, zone := range c.data.AWSZones(region) {
		wanted := !slices.Contains(in.ExcludeNames, zone.Name) && !slices.Contains(in.ExcludeZoneIDs, zone.ID)
		for _, filter := range in.Filters {
			if value, known := map[string]string{"zone-name": zone.Name, "zone-id": zone.ID}[filter.Name]; known {
				wanted = wanted && slices.Contains(filter.Values, value)
			}
		}
		if wanted {
			names, ids = append(names, zone.Name), append(ids, zone.ID)
		}
	}
	return props.Map{"id": region, "names": names, "zoneIds": ids}, nil
}

func (c *Cloud) nodeGroups(clusterName string) (props.Map, error) {
	owner := c.find(eksCluster, clusterName)
	if owner == nil {
		return nil, fmt.Errorf("ResourceNotFoundException: no cluster found for name: %s", clusterName)
	}
	names := []any{}
	for _, r := range c.resources {
		if r.Type == eksGroup && r.parent == owner {
			names = append(names, r.Name)
		}
	}
	return props.Map{"id": clusterName, "clusterName": clusterName, "names": names}, nil
}

func (c *Cloud) nodeGroup(id string) (props.Map, error) {
	r := c.find(eksGroup, id)
	if r == nil {
		return nil, fmt.Errorf("ResourceNotFoundException: no node group found for name: %s", id)
	}
	p := r.pools[0]
	answer := props.Map{"id": id, "scalingConfigs": []any{props.Map{"minSize": p.least, "desiredSize": p.desired, "maxSize": p.most}}}
	for _, key := range []string{"clusterName", "nodeGroupName", "amiType", "capacityType", "instanceTypes", "subnetIds", "labels", "tags", "version", "status"} {
		answer[key] = r.outputs[key]
	}
	return answer, nil
}
