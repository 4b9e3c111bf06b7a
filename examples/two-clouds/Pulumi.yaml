name: gpukube-two-clouds
runtime: go
description: The same pools on GKE and on EKS
config:
  # Nothing may go to whichever cluster kubectl points at.
  pulumi:disable-default-providers:
    value: [kubernetes]
