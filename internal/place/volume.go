package place

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/gpukube/gpukube/components/gpu"
	"github.com/gpukube/gpukube/internal/catalog"
	"github.com/gpukube/gpukube/internal/ordered"
	"github.com/gpukube/gpukube/internal/pool"
	"github.com/gpukube/gpukube/internal/problem"
	"github.com/gpukube/gpukube/internal/syntax"
)

// Volume is a disk or a bucket.
type Volume struct {
	Name, Namespace string
	SizeGB          int
	Zone            string
	IsBucket        bool
	// Bucket is nil where another resource will produce the name.
	Bucket   *string
	ReadOnly bool
}

// Path is the volume's key.
func (v Volume) Path() string { return "volumes." + v.Name }

// NamespaceName is the namespace of the volume's claim.
func (v Volume) NamespaceName() string { return cmp.Or(v.Namespace, DefaultNamespace) }

var bucketName = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{1,220}[a-z0-9]$`)

// CheckBucket checks a bucket's name, where it is known.
func CheckBucket(l *problem.List, path string, name *string) {
	if name != nil && !bucketName.MatchString(*name) {
		l.Errorf(path, "%q is not a bucket's name; give the name alone, without gs://, s3:// or a folder", *name)
	}
}

// Check reports what is wrong with the volume itself.
func (v Volume) Check(l *problem.List, target gpu.Target) {
	const least, most = 4, 16000
	platform, path := catalog.PlatformOf(target.Platform), v.Path()
	syntax.Name(l, path, v.Name, LongestName)
	syntax.Namespace(l, path+".namespace", v.Namespace)
	switch {
	case v.IsBucket && (v.SizeGB != 0 || v.Zone != ""):
		l.Errorf(path, "has a bucket and also a disk's sizeGb or zone; make two volumes, or keep one")
	case v.IsBucket && !platform.Can(catalog.Buckets):
		l.Errorf(path+".bucket", "gpukube cannot mount buckets on %s; read the bucket from your program", platform.Title)
	case v.IsBucket:
		CheckBucket(l, path+".bucket", v.Bucket)
	case v.SizeGB == 0:
		l.Errorf(path, "is neither a disk nor a bucket; set sizeGb or bucket")
	case !platform.Can(catalog.Disks):
		l.Errorf(path+".sizeGb", "gpukube cannot make disks on %s; remove the volume", platform.Title)
	case v.SizeGB < least || v.SizeGB > most:
		l.Errorf(path+".sizeGb", "%d is out of range; use %d to %d", v.SizeGB, least, most)
	case v.ReadOnly:
		l.Errorf(path+".readOnly", "a new disk is empty, and would stay so; remove readOnly, or use a bucket")
	default:
		l.Notef(path, "the %d GB disk outlives the volume and pulumi destroy, and bills until you delete it in the cloud (docs/volumes.md)", v.SizeGB)
	}
	if v.IsBucket && target.Lacks.Buckets {
		l.Errorf(path+".bucket", "the cluster has no driver for buckets; list the bucket in the Buckets of its ClusterArgs")
	}
	if v.SizeGB != 0 && target.Lacks.Disks {
		l.Errorf(path+".sizeGb", "the cluster has no driver for disks; set Disks in its ClusterArgs")
	}
	if !target.Owned && platform.Can(catalog.Disks) {
		l.Notef(path, "gpukube did not build this cluster, so the CSI driver, and any access to a bucket, must be there already")
	}
}

// Disks lists the disks that the pod mounts, each once.
func (p Pod) Disks() []Volume {
	var disks []Volume
	for _, volume := range ordered.All(p.Mounts) {
		if !volume.IsBucket && !slices.ContainsFunc(disks, func(v Volume) bool { return v.Name == volume.Name }) {
			disks = append(disks, volume)
		}
	}
	return disks
}

func (p Pod) refuseSharedDisks(l *problem.List, key string, pods int) {
	if disks := p.Disks(); pods > 1 && len(disks) > 0 {
		l.Errorf(p.Path+"."+key, "%d pods may run on different nodes, and disk %s attaches to one; use a bucket, or one pod", pods, disks[0].Name)
	}
}

// reachDisks keeps the pools that can start a node beside the pod's disks.
func (p *placer) reachDisks() bool {
	disks := p.pod.Disks()
	if len(disks) == 0 {
		return true
	}
	p.byName = true
	for _, disk := range disks {
		if disk.Zone != "" && p.zone != "" && disk.Zone != p.zone {
			return p.errorf("mounts", "its disks are in %s and in %s, and no node is in both; give them one zone", p.zone, disk.Zone)
		}
		p.zone = cmp.Or(disk.Zone, p.zone)
	}
	if len(p.pools) == 0 {
		return true
	}
	first := p.pools[0]
	zone := p.zone
	if zone == "" && !p.platform.AutoscalerSeesZones {
		if single := keep(p.pools, func(c candidate) bool { return len(c.Zones) == 1 }); len(single) > 0 {
			zone = single[0].Zones[0]
		}
	}
	diskType := p.platform.DiskTypeFor(first.MachineType)
	near := keep(p.pools, func(c candidate) bool {
		return p.platform.DiskTypeFor(c.MachineType) == diskType && (zone == "" && p.platform.AutoscalerSeesZones || c.wakesIn(p.platform, zone))
	})
	switch {
	case len(near) == 0 && p.platform.AutoscalerSeesZones:
		return p.errorf("mounts", "disk %s is in %s, where pool %s has no nodes; set the volume's zone to %s", disks[0].Name, zone, first.name, problem.Or(first.Zones))
	case len(near) == 0:
		return p.errorf("mounts", "disk %s lies in one zone, and the autoscaler of %s can aim at a zone only where a pool has no other; set gpuPools.%s.zones to [%s], in place of %s",
			disks[0].Name, p.platform.Title, first.name, cmp.Or(zone, first.Zones[0]), problem.And(first.Zones))
	case first.name == pool.System && !p.platform.AutoscalerSeesZones:
		p.problems.Warnf(p.pod.Path+".mounts", "the system pool spans several zones, so the pod stays Pending whenever no system node is in the zone of disk %s", disks[0].Name)
	case first.ours() && !p.platform.AutoscalerSeesZones:
		// The pool's one zone is the disk's, and the autoscaler would not know a zone ID for a label.
		p.zone = ""
	}
	p.pools = near
	return true
}

func (p *placer) zoneLabel() string {
	if pool.IsZoneName(p.zone) {
		return zoneLabel
	}
	return zoneIDLabel
}
