name: gpukube-existing-cluster
runtime: go
description: The GPU Operator and a service on a cluster made elsewhere
config:
  # Nothing may go to whichever cluster kubectl points at.
  pulumi:disable-default-providers:
    value: [kubernetes]
