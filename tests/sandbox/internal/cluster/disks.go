package cluster

import (
	"errors"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// SetDiskDriver installs or removes the CSI driver that provisions disks under that name.
func (c *Cluster) SetDiskDriver(name string, installed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.drivers[name] = installed
	c.Wake()
}

// syncDisks does a CSI provisioner's work: a claim gets a disk in the zone of the node chosen for its pod.
func (c *Cluster) syncDisks() error {
	var errs []error
	for _, claim := range c.seen.claims.list() {
		driver, node := claim.Annotations["volume.kubernetes.io/storage-provisioner"], claim.Annotations["volume.kubernetes.io/selected-node"]
		if claim.Spec.VolumeName == "" && claim.Spec.StorageClassName != nil && c.drivers[driver] && node != "" {
			errs = append(errs, unlessStale(c.provision(claim, driver, node)))
		}
	}
	return errors.Join(errs...)
}

func (c *Cluster) provision(claim *corev1.PersistentVolumeClaim, driver, nodeName string) error {
	node, err := get[corev1.Node](c, nodes, "", nodeName)
	if err != nil {
		return err
	}
	class, err := get[storagev1.StorageClass](c, storageClasses, "", *claim.Spec.StorageClassName)
	if err != nil {
		return err
	}
	name := "pvc-" + string(claim.UID)
	inZone := corev1.NodeSelectorRequirement{
		Key: corev1.LabelTopologyZone, Operator: corev1.NodeSelectorOpIn, Values: []string{node.Labels[corev1.LabelTopologyZone]},
	}
	return c.create(volumes, &corev1.PersistentVolume{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "PersistentVolume"},
		ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{"pv.kubernetes.io/provisioned-by": driver}},
		Spec: corev1.PersistentVolumeSpec{
			Capacity: claim.Spec.Resources.Requests, AccessModes: claim.Spec.AccessModes, VolumeMode: claim.Spec.VolumeMode,
			StorageClassName: class.Name, PersistentVolumeReclaimPolicy: *class.ReclaimPolicy,
			ClaimRef:               &corev1.ObjectReference{Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID},
			PersistentVolumeSource: corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{Driver: driver, VolumeHandle: name}},
			NodeAffinity: &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{
				NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{inZone}}},
			}},
		},
	})
}
