# yaml-language-server: $schema=schema/stack.json
# A small cluster whose GPU pool costs nothing while it is idle.
# On GKE, set your project first: pulumi config set gcp:project YOUR-PROJECT-ID
config:
  gcp:zone: us-central1-a
  gpukube:cloud: gke
  gpukube:gpuPools:
    main:
      gpuType: L4
      maxNodes: 2
