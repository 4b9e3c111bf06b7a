# yaml-language-server: $schema=../../schema/stack.json
# The smallest GKE stack.
config:
  gcp:project: demo-project
  gcp:zone: us-central1-a
  gpukube:cloud: gke
  gpukube:gpuPools:
    main: {gpuType: L4, maxNodes: 2}
