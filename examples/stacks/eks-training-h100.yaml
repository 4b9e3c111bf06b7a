# yaml-language-server: $schema=../../schema/stack.json
# One training job over four reserved H100 nodes with EFA. Its checkpoints go to a bucket.
config:
  aws:region: us-east-1
  gpukube:cloud: eks
  gpukube:gpuPools:
    train:
      gpuType: H100
      gpusPerNode: 8
      minNodes: 4
      maxNodes: 4
      capacity: reserved
      reservation: cr-0123456789abcdef0
      zones: [us-east-1b]
      interconnect: true
  gpukube:volumes:
    checkpoints: {bucket: demo-checkpoints}
  gpukube:jobs:
    pretrain:
      image: registry.example/pretrain:1.0
      command: [torchrun, train.py]
      nodes: 4
      gpus: 8
      mounts: {/checkpoints: checkpoints}
