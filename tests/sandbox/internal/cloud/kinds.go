package cloud

const (
	gkeCluster     = "gcp:container/cluster:Cluster"
	gkePool        = "gcp:container/nodePool:NodePool"
	gcpNetwork     = "gcp:compute/network:Network"
	gcpSubnetwork  = "gcp:compute/subnetwork:Subnetwork"
	gcpRouter      = "gcp:compute/router:Router"
	gcpFirewall    = "gcp:compute/firewall:Firewall"
	gcpAccount     = "gcp:serviceaccount/account:Account"
	eksCluster     = "aws:eks/cluster:Cluster"
	eksGroup       = "aws:eks/nodeGroup:NodeGroup"
	eksAddon       = "aws:eks/addon:Addon"
	awsVPC         = "aws:ec2/vpc:Vpc"
	awsSubnet      = "aws:ec2/subnet:Subnet"
	awsGateway     = "aws:ec2/internetGateway:InternetGateway"
	awsNAT         = "aws:ec2/natGateway:NatGateway"
	awsAddress     = "aws:ec2/eip:Eip"
	awsRouteTable  = "aws:ec2/routeTable:RouteTable"
	awsAssociation = "aws:ec2/routeTableAssociation:RouteTableAssociation"
	awsEndpoint    = "aws:ec2/vpcEndpoint:VpcEndpoint"
	awsSecurity    = "aws:ec2/securityGroup:SecurityGroup"
	awsPlacement   = "aws:ec2/placementGroup:PlacementGroup"
	awsTemplate    = "aws:ec2/launchTemplate:LaunchTemplate"
	awsRole        = "aws:iam/role:Role"
	awsRolePolicy  = "aws:iam/rolePolicy:RolePolicy"
	awsAttachment  = "aws:iam/rolePolicyAttachment:RolePolicyAttachment"
	ovhCluster     = "ovh:CloudProject/kube:Kube"
	ovhPool        = "ovh:CloudProject/kubeNodePool:KubeNodePool"
	rancherCluster = "rancher2:index/clusterV2:ClusterV2"
	rancherMachine = "rancher2:index/machineConfigV2:MachineConfigV2"
	rancherKeys    = "rancher2:index/cloudCredential:CloudCredential"

	ebsAddon  = "aws-ebs-csi-driver"
	ebsDriver = "ebs.csi.aws.com"
	gkeDriver = "pd.csi.storage.gke.io"
)

// kind holds a cloud's rules for one resource type. A type without a row has none.
type kind struct {
	isCluster bool
	// clusterType and clusterKey say which cluster a resource lives in, and which input names it.
	clusterType, clusterKey string
	// unique lists the inputs in which two resources cannot all agree.
	unique []string
	// maxName is the longest name that the API takes, where the provider does not check it.
	maxName int
	// usedBy lists the types that must stop referring to a resource before it can be deleted.
	usedBy []string
}

var byName = []string{"name"}

func inEKS(unique ...string) kind {
	return kind{clusterType: eksCluster, clusterKey: "clusterName", unique: append(unique, "clusterName"), maxName: 63}
}

var kinds = map[string]kind{
	gkeCluster:    {isCluster: true, unique: []string{"name", "location"}, maxName: 40},
	gkePool:       {clusterType: gkeCluster, clusterKey: "cluster", unique: []string{"name", "cluster"}, maxName: 39},
	gcpNetwork:    {unique: byName, usedBy: []string{gcpSubnetwork, gcpRouter, gcpFirewall, gkeCluster}},
	gcpSubnetwork: {unique: []string{"name", "region"}, usedBy: []string{gkeCluster}},
	gcpRouter:     {unique: []string{"name", "region"}},
	gcpFirewall:   {unique: byName},
	gcpAccount:    {unique: []string{"accountId"}},

	eksCluster:                        {isCluster: true, unique: byName, usedBy: []string{eksGroup}},
	eksGroup:                          inEKS("nodeGroupName"),
	eksAddon:                          inEKS("addonName"),
	"aws:eks/accessEntry:AccessEntry": inEKS("principalArn"),
	"aws:eks/accessPolicyAssociation:AccessPolicyAssociation": {clusterType: eksCluster, clusterKey: "clusterName"},
	"aws:eks/podIdentityAssociation:PodIdentityAssociation":   inEKS("namespace", "serviceAccount"),
	"aws:ec2/route:Route": {unique: []string{"routeTableId", "destinationCidrBlock"}},
	awsVPC:                {usedBy: []string{awsSubnet, awsGateway, awsRouteTable, awsSecurity, awsEndpoint}},
	awsSubnet:             {unique: []string{"vpcId", "cidrBlock"}, usedBy: []string{eksCluster, eksGroup, awsNAT, awsEndpoint}},
	awsAddress:            {usedBy: []string{awsNAT}},
	awsRouteTable:         {usedBy: []string{awsAssociation}},
	awsAssociation:        {unique: []string{"subnetId"}},
	awsSecurity:           {unique: []string{"name", "vpcId"}, usedBy: []string{eksCluster, eksGroup}},
	awsPlacement:          {unique: byName, usedBy: []string{eksGroup}},
	awsTemplate:           {unique: byName},
	awsRole:               {unique: byName, usedBy: []string{awsRolePolicy, awsAttachment}},

	ovhCluster:     {isCluster: true},
	ovhPool:        {clusterType: ovhCluster, clusterKey: "kubeId", unique: []string{"name", "kubeId"}},
	rancherCluster: {isCluster: true, unique: byName},
}
