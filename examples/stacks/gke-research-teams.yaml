# yaml-language-server: $schema=../../schema/stack.json
# Two teams that share sliced, partitioned and whole cards, and borrow what the other leaves idle.
config:
  gcp:project: demo-project
  gcp:region: us-central1
  gpukube:cloud: gke
  gpukube:gpuPools:
    notebooks: {gpuType: L4, maxNodes: 4, sharing: {timeSlices: 4}}
    partitioned: {gpuType: A100-40GB, maxNodes: 2, sharing: {mig: 1g.5gb}}
    whole: {gpuType: A100-80GB, gpusPerNode: 4, maxNodes: 2, capacity: spot}
  gpukube:teams:
    vision:
      gpus: {notebooks: 8, whole: 4}
      borrow: true
      members: [vision@example.com]
    speech:
      gpus: {notebooks: 8, partitioned: 14, whole: 4}
      borrow: true
      members: [speech@example.com]
  gpukube:jobs:
    finetune:
      image: registry.example/finetune:1.0
      team: vision
      pool: whole
      gpus: 4
