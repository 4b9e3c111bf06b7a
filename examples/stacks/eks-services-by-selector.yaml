# yaml-language-server: $schema=../../schema/stack.json
# Services placed by the selectors that guides use, none of which an empty pool has. gpukube resolves
# them: embedder may run on either pool, and ranker only on the large one.
config:
  aws:region: us-east-1
  gpukube:cloud: eks
  gpukube:gpuPools:
    small: {gpuType: T4, maxNodes: 4}
    large: {machineType: g5.12xlarge, maxNodes: 2}
  gpukube:services:
    - name: embedder
      image: registry.example/embedder:1.0
      replicas: 1
      nvidia_com_gpu: {limits: 1}
      node_selector:
        - {key: nvidia.com/gpu, value: "true"}
    - name: ranker
      image: registry.example/ranker:1.0
      replicas: 2
      nvidia_com_gpu: {limits: 2}
      node_selector:
        - {key: nvidia.com/gpu, value: "true"}
        - {key: nvidia.com/gpu.product, value: A10G}
        - {key: beta.kubernetes.io/instance-type, value: g5.12xlarge}
