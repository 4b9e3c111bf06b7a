package cloud

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/gpukube/gpukube/tests/sandbox/internal/props"
)

// Nothing in this file is a cloud's answer: these are plausible stand-ins for what one would compute.

const (
	awsAccount       = "123456789012"
	gcpProjectNumber = "123456789012"
	defaultMinor     = "1.35"
)

// fill sets an output that the plan left blank.
func (r *Resource) fill(key, value string) {
	if r.outputs[key] == "" {
		r.outputs[key] = value
	}
}

// compute gives a resource its ID and the outputs that only a cloud knows. old is nil in a create.
func (c *Cloud) compute(r, old *Resource) {
	var id string
	switch provider, _, _ := strings.Cut(r.Type, ":"); provider {
	case "gcp":
		id = c.computeGCP(r)
	case "aws":
		id = c.computeAWS(r, old)
	case "ovh":
		id = computeOVH(r)
	default:
		id = computeRancher(r)
	}
	r.ID = cmp.Or(r.ID, id)
	delete(r.outputs, "id")
}

func (c *Cloud) authority() string {
	return base64.StdEncoding.EncodeToString(c.credentials.Certificate)
}

func (c *Cloud) computeGCP(r *Resource) string {
	project := cmp.Or(r.output("project"), r.account.Project)
	id := fmt.Sprintf("projects/%s/%ss/%s", project, shortType(r.Type), cmp.Or(r.Name, randomID(12)))
	switch r.Type {
	case gcpAccount:
		email := r.Name + "@" + project + ".iam.gserviceaccount.com"
		id = fmt.Sprintf("projects/%s/serviceAccounts/%s", project, email)
		r.fill("name", id)
		r.fill("email", email)
		r.fill("member", "serviceAccount:"+email)
	case gkeCluster:
		r.fill("location", cmp.Or(r.account.Zone, r.account.Region))
		id = fmt.Sprintf("projects/%s/locations/%s/clusters/%s", project, r.output("location"), r.Name)
		r.fill("endpoint", r.plane.Host)
		r.fill("masterVersion", gkeVersion(defaultMinor))
		if floor := r.input("minMasterVersion"); floor != "" && (r.ID == "" || gkeVersion(floor) > r.output("masterVersion")) {
			r.outputs["masterVersion"] = gkeVersion(floor)
		}
		r.outputs["masterAuth"] = props.Map{"clusterCaCertificate": c.authority()}
		if private := props.Get[props.Map](r.outputs, "privateClusterConfig"); private != nil {
			private["privateEndpoint"], private["publicEndpoint"] = r.plane.Host, r.plane.Host
		}
	case gkePool:
		id = r.parent.ID + "/nodePools/" + r.Name
		r.fill("location", r.parent.output("location"))
		r.fill("version", r.parent.output("masterVersion"))
	}
	r.fill("project", project)
	r.fill("region", r.account.Region)
	r.fill("selfLink", "https://www.googleapis.com/v1/"+id)
	return id
}

func gkeVersion(version string) string {
	if strings.Count(version, ".") == 1 {
		return version + ".0-gke.1"
	}
	return version
}

var awsPrefixes = map[string]string{awsTemplate: "lt", awsAddress: "eipalloc", awsSecurity: "sg", awsGateway: "igw", awsNAT: "nat", awsRouteTable: "rtb"}

func (c *Cloud) computeAWS(r, old *Resource) string {
	id := cmp.Or(awsPrefixes[r.Type], shortType(r.Type)) + "-" + randomID(17)
	switch r.Type {
	case awsRole:
		id = r.Name
		r.fill("arn", fmt.Sprintf("arn:aws:iam::%s:role/%s", awsAccount, r.Name))
	case awsPlacement:
		id = r.Name
	case awsAddress:
		r.fill("allocationId", id)
		r.fill("publicIp", "203.0.113.1")
	case awsSubnet:
		zone := c.awsZone(r.account.Region, cmp.Or(r.input("availabilityZoneId"), r.input("availabilityZone")))
		r.fill("availabilityZoneId", zone.ID)
		r.fill("availabilityZone", zone.Name)
	case awsTemplate:
		// The version rises with each change, which is what rolls a node group.
		latest := 1.0
		if old != nil {
			latest += props.Get[float64](old.outputs, "latestVersion")
		}
		for _, key := range []string{"latestVersion", "defaultVersion"} {
			if r.outputs[key] == 0.0 {
				r.outputs[key] = latest
			}
		}
	case eksCluster:
		id = r.Name
		r.fill("endpoint", "https://"+r.plane.Host)
		r.fill("version", defaultMinor)
		authority := props.Map{"data": c.authority()}
		r.outputs["certificateAuthority"], r.outputs["certificateAuthorities"] = authority, []any{authority}
		r.outputs["identities"] = []any{props.Map{"oidcs": []any{props.Map{"issuer": "https://oidc.eks.example/id/0"}}}}
		if network := props.Get[props.Map](r.outputs, "vpcConfig"); old == nil {
			network["clusterSecurityGroupId"] = "sg-" + randomID(17)
			network["vpcId"] = c.subnet(r.account.Region, props.Strings(network["subnetIds"])[0]).vpc
		}
	case eksGroup:
		id = r.parent.Name + ":" + r.Name
		r.fill("version", r.parent.output("version"))
		r.outputs["resources"] = []any{props.Map{"autoscalingGroups": []any{props.Map{"name": "eks-" + r.Name + "-0"}}}}
	case eksAddon:
		id = r.parent.Name + ":" + r.Name
		r.fill("addonVersion", addonVersion(r.parent.output("version")))
	}
	service, _, _ := strings.Cut(strings.TrimPrefix(r.Type, "aws:"), "/")
	r.fill("arn", fmt.Sprintf("arn:aws:%s:%s:%s:%s/%s", service, r.account.Region, awsAccount, shortType(r.Type), id))
	r.fill("status", "ACTIVE")
	return id
}

func addonVersion(minor string) string { return "v" + minor + ".0-eksbuild.1" }

func computeOVH(r *Resource) string {
	r.outputs["status"] = "READY"
	if r.plane != nil {
		r.outputs["kubeconfig"], r.outputs["url"] = string(r.plane.Kubeconfig), r.plane.Host
		r.outputs["version"] = cmp.Or(r.output("version"), defaultMinor)
	}
	return randomID(32)
}

func computeRancher(r *Resource) string {
	switch r.Type {
	case rancherKeys:
		return "cattle-global-data:cc-" + randomID(5)
	case rancherMachine:
		r.fill("kind", "Amazonec2Config")
		r.fill("name", "nc-"+r.input("generateName")+"-"+randomID(5))
		r.Name = r.output("name")
	case rancherCluster:
		r.fill("kubeConfig", string(r.plane.Kubeconfig))
		r.fill("clusterV1Id", "c-m-"+randomID(8))
	}
	return "fleet-default/" + r.Name
}
