name: gpukube
runtime: go
description: A Kubernetes cluster with autoscaling GPU pools and the NVIDIA GPU Operator
config:
  # Nothing may go to whichever cluster kubectl points at.
  pulumi:disable-default-providers:
    value: [kubernetes]
template:
  description: A Kubernetes cluster with autoscaling GPU pools and the NVIDIA GPU Operator
  config:
    gpukube:cloud:
      description: The cloud, gke or eks
      default: gke
    gpukube:gpuPools:
      description: The GPU, such as L4, for one pool of 0 to 2 nodes
      default: L4
    gcp:project:
      description: On GKE, the Google Cloud project's ID (on EKS, leave it empty)
    gcp:zone:
      description: On GKE, the zone
      default: us-central1-a
    aws:region:
      description: On EKS, the region
      default: us-east-1
