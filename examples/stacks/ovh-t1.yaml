# yaml-language-server: $schema=../../schema/stack.json
# An autoscaling pool of V100 nodes on OVHcloud.
config:
  gpukube:cloud: ovh
  gpukube:ovh: {projectId: 0123456789abcdef0123456789abcdef, region: GRA7}
  gpukube:gpuPools:
    main: {machineType: t1-45, minNodes: 3, maxNodes: 10}
