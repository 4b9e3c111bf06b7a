# yaml-language-server: $schema=../../schema/stack.json
# An RKE2 cluster on EC2, built by your Rancher server.
config:
  rancher2:apiUrl: https://rancher.example
  gpukube:cloud: rancher
  gpukube:rancher:
    cloudCredentialId: cattle-global-data:cc-demo
    region: us-east-1
    zone: us-east-1a
    vpcId: vpc-0123456789abcdef0
    subnetId: subnet-0123456789abcdef0
    ami: ami-0123456789abcdef0
    securityGroups: [rancher-nodes]
    controlPlaneNodes: 1
  gpukube:gpuPools:
    main: {gpuType: T4, minNodes: 1, maxNodes: 1}
