# yaml-language-server: $schema=../../schema/stack.json
# A vLLM server on spot nodes, and on on-demand ones when spot runs out. Its disk needs a pool of one zone.
config:
  aws:region: us-west-2
  gpukube:cloud: eks
  gpukube:maxMonthlyUsd: 9000
  gpukube:gpuPools:
    serve: {gpuType: L40S, capacity: spot-first, maxNodes: 3, zones: [usw2-az1]}
  gpukube:volumes:
    weights: {sizeGb: 200}
  gpukube:services:
    chat:
      image: vllm/vllm-openai:v0.33.0
      args: [--model, Qwen/Qwen2.5-7B-Instruct]
      port: 8000
      healthPath: /health
      mounts: {/root/.cache/huggingface: weights}
