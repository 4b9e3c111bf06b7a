# yaml-language-server: $schema=../../schema/stack.json
# The smallest EKS stack.
config:
  aws:region: us-east-1
  gpukube:cloud: eks
  gpukube:gpuPools:
    main: {gpuType: L4, maxNodes: 2}
