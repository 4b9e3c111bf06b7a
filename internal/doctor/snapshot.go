package doctor

import (
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Snapshot is all that Diagnose knows of a cluster.
type Snapshot struct {
	Time       time.Time
	Nodes      []corev1.Node
	Pods       []corev1.Pod
	Events     []corev1.Event
	DaemonSets []appsv1.DaemonSet
	Jobs       []batchv1.Job
	Workloads  []Workload
	// AutoscalerStatus is the text of the Cluster Autoscaler's status ConfigMap, where there is one.
	AutoscalerStatus string
	// Denied has a line for each optional read that the cluster refused.
	Denied []string
}

// Workload is the part of a Kueue Workload that says why it waits. It is the same in v1beta1 and v1beta2.
type Workload struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              WorkloadSpec   `json:"spec"`
	Status            WorkloadStatus `json:"status"`
}

// WorkloadSpec is what a Workload asks for.
type WorkloadSpec struct {
	QueueName string   `json:"queueName"`
	PodSets   []PodSet `json:"podSets"`
}

// PodSet is one kind of pod in a Workload.
type PodSet struct {
	Template corev1.PodTemplateSpec `json:"template"`
}

// WorkloadStatus is Kueue's answer to a Workload.
type WorkloadStatus struct {
	Conditions []metav1.Condition `json:"conditions"`
}
