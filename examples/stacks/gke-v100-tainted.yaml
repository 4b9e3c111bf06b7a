# yaml-language-server: $schema=../../schema/stack.json
# A V100 pool with a label and a taint of its own, proved by TensorFlow.
config:
  gcp:project: demo-project
  gcp:zone: us-west1-b
  gpukube:cloud: gke
  gpukube:gpuPools:
    llm:
      gpuType: nvidia-tesla-v100
      machineType: n1-standard-4
      minNodes: 1
      maxNodes: 4
      labels: {llm-node: "true"}
      taints: ["llmworkload=true:NoSchedule"]
  gpukube:sample: tensorflow
