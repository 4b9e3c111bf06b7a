# yaml-language-server: $schema=schema/stack.json
# An EKS cluster over several zones, guarded against destroy and against a costly edit.
# It uses your usual AWS credentials. Set gpukube:allowedCidrs to limit who can reach it.
config:
  aws:region: us-east-1
  gpukube:cloud: eks
  gpukube:kubernetesVersion: "1.35"
  gpukube:deletionProtection: true
  gpukube:maxMonthlyUsd: 6000
  gpukube:labels:
    environment: prod
  gpukube:systemPool:
    machineType: t3.large
    minNodes: 2
    maxNodes: 3
  gpukube:gpuPools:
    main:
      gpuType: L4
      maxNodes: 8
