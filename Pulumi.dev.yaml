# yaml-language-server: $schema=schema/stack.json
# A zonal GKE cluster whose L4 pool costs nothing while it is idle.
# Set your project first: pulumi config set gcp:project YOUR-PROJECT-ID
config:
  gcp:zone: us-central1-a
  gpukube:cloud: gke
  gpukube:gpuPools:
    main:
      gpuType: L4
      maxNodes: 2
