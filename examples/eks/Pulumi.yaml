name: gpukube-eks
runtime: go
description: An EKS cluster with an L4 pool, the GPU Operator and the sample
config:
  # Nothing may go to whichever cluster kubectl points at.
  pulumi:disable-default-providers:
    value: [kubernetes]
