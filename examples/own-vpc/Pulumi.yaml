name: gpukube-own-vpc
runtime: go
description: A GKE cluster under the program's own provider, in the program's own VPC
config:
  # Everything goes through a provider that the program makes.
  pulumi:disable-default-providers:
    value: ["*"]
