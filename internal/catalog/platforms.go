package catalog

import (
	"slices"
	"time"

	"github.com/gpukube/gpukube/components/gpu"
)

// Feature is something that not every platform can do.
type Feature string

// The features.
const (
	Autoscaling     Feature = "autoscaling"
	Zones           Feature = "a pool's zones"
	DiskSize        Feature = "a pool's disk size"
	Interconnect    Feature = "interconnect"
	Disks           Feature = "disk volumes"
	Buckets         Feature = "bucket volumes"
	PublicService   Feature = "public services"
	InternalService Feature = "internal services"
	Network         Feature = "a network range"
	APIAccess       Feature = "limits on API access"
	CloudLabels     Feature = "labels on cloud resources"
)

// Features lists them all, in the order of the manual's table.
var Features = []Feature{
	Autoscaling, Zones, DiskSize, Interconnect, Disks, Buckets, PublicService, InternalService, Network, APIAccess, CloudLabels,
}

// Platform says what one kind of cluster can do, and what gpukube builds on it by default.
type Platform struct {
	Name  gpu.Platform
	Title string
	// Vendor is whose machines, zones and prices apply. It is empty where gpukube builds no cluster.
	Vendor gpu.Platform
	// MainRegion serves as the example in messages and tables.
	MainRegion string
	Capacities []gpu.Capacity
	Features   []Feature
	Retired    map[gpu.Type]Retirement
	Versions   []Version

	SystemMachine string
	SystemDiskGB  int
	DiskType      string
	// ColdNode is how long a pod may have to wait for a new node, its driver and its image.
	ColdNode time.Duration
	// ReservedLabels lists the domains that the platform refuses in node labels.
	ReservedLabels []string
	// AutoscalerSeesSlices says that the autoscaler can be told what an empty shared pool offers.
	AutoscalerSeesSlices bool
	// AutoscalerSeesZones says that the autoscaler can wake a node in a chosen zone of a pool that has several.
	AutoscalerSeesZones bool
}

// Version is a Kubernetes minor that a platform offers.
type Version struct {
	Minor string
	// Ends is when standard support ends, where that is near or past.
	Ends string
	// Extended says that the minor is past standard support, and costs more.
	Extended bool
	// Release is RKE2's full release, or on EKS the Cluster Autoscaler's image tag.
	Release string
}

// DefaultKubernetes is the minor of a new cluster whose stack names none.
const DefaultKubernetes = "1.35"

// DefaultDiskGB holds a few CUDA images, which reach 20 GB each when unpacked.
const DefaultDiskGB = 200

var kubernetesDomains = []string{"kubernetes.io", "k8s.io"}

// Platforms lists every platform.
var Platforms = []Platform{
	{
		Name: gpu.GKE, Title: "GKE", Vendor: gpu.GKE, MainRegion: "us-central1",
		Capacities: []gpu.Capacity{gpu.OnDemand, gpu.Spot, gpu.SpotFirst, gpu.Reserved},
		Features:   Features,
		Retired: map[gpu.Type]Retirement{
			"K80": {"2024-05-01", true}, "P100": {"2026-09-15", true}, gpu.T4: {"2027-08-01", false}, gpu.P4: {"2027-08-01", false},
		},
		Versions:      []Version{{Minor: "1.34", Ends: "2027-01-25"}, {Minor: "1.35"}, {Minor: "1.36"}, {Minor: "1.37"}},
		SystemMachine: "e2-standard-2", SystemDiskGB: 50, DiskType: "pd-balanced", ColdNode: 45 * time.Minute,
		ReservedLabels:      append([]string{"cloud.google.com"}, kubernetesDomains...),
		AutoscalerSeesZones: true,
	},
	{
		Name: gpu.EKS, Title: "EKS", Vendor: gpu.EKS, MainRegion: "us-east-1",
		Capacities: []gpu.Capacity{gpu.OnDemand, gpu.Spot, gpu.SpotFirst, gpu.Reserved, gpu.Block},
		Features:   Features,
		Versions: []Version{
			{"1.32", "2026-03-23", true, "v1.32.7"}, {"1.33", "2026-07-29", true, "v1.33.6"}, {"1.34", "2026-12-02", true, "v1.34.5"},
			{Minor: "1.35", Release: "v1.35.2"}, {Minor: "1.36", Release: "v1.36.1"},
		},
		SystemMachine: "t3.medium", SystemDiskGB: 40, DiskType: "gp3", ColdNode: 45 * time.Minute,
		ReservedLabels:       append([]string{"eks.amazonaws.com"}, kubernetesDomains...),
		AutoscalerSeesSlices: true,
	},
	{
		Name: gpu.OVH, Title: "OVHcloud", Vendor: gpu.OVH, MainRegion: "GRA11",
		Capacities:    []gpu.Capacity{gpu.OnDemand},
		Features:      []Feature{Autoscaling, PublicService},
		Versions:      []Version{{Minor: "1.31"}, {Minor: "1.32"}, {Minor: "1.33"}, {Minor: "1.34"}, {Minor: "1.35"}},
		SystemMachine: "b2-7", ColdNode: 150 * time.Minute,
		ReservedLabels: append([]string{"k8s.ovh"}, kubernetesDomains...),
	},
	{
		Name: gpu.RKE2, Title: "Rancher", Vendor: gpu.EKS, MainRegion: "us-east-1",
		Capacities: []gpu.Capacity{gpu.OnDemand},
		Features:   []Feature{DiskSize, CloudLabels},
		Versions: []Version{
			{Minor: "1.34", Release: "v1.34.10+rke2r1"}, {Minor: "1.35", Release: "v1.35.7+rke2r1"}, {Minor: "1.36", Release: "v1.36.3+rke2r1"},
		},
		SystemMachine: "t3.large", SystemDiskGB: 50, DiskType: "gp3", ColdNode: 60 * time.Minute,
		ReservedLabels: kubernetesDomains,
	},
	{
		Name: gpu.Generic, Title: "a generic cluster",
		Features: []Feature{PublicService}, ColdNode: 45 * time.Minute, AutoscalerSeesZones: true,
	},
}

// FindPlatform looks a platform up. No name at all means a generic cluster.
func FindPlatform(name gpu.Platform) (Platform, bool) {
	i := slices.IndexFunc(Platforms, func(p Platform) bool { return p.Name == name })
	if i < 0 {
		return Platforms[len(Platforms)-1], name == ""
	}
	return Platforms[i], true
}

// PlatformOf is FindPlatform for a name that has been checked.
func PlatformOf(name gpu.Platform) Platform {
	p, _ := FindPlatform(name)
	return p
}

// Can reports whether the platform has a feature.
func (p Platform) Can(f Feature) bool { return slices.Contains(p.Features, f) }

// Version looks up one of the platform's Kubernetes minors.
func (p Platform) Version(minor string) (Version, bool) {
	i := slices.IndexFunc(p.Versions, func(v Version) bool { return v.Minor == minor })
	if i < 0 {
		return Version{Minor: minor}, false
	}
	return p.Versions[i], true
}
