# yaml-language-server: $schema=../../schema/stack.json
# Measures all-reduce bandwidth between two A100 nodes joined by EFA. The nodes go again when the job ends.
# Read the result with: kubectl logs -l batch.kubernetes.io/job-completion-index=0,job-name=all-reduce --tail=-1
config:
  aws:region: us-west-2
  gpukube:cloud: eks
  gpukube:sample: none
  gpukube:gpuPools:
    train: {gpuType: A100-40GB, gpusPerNode: 8, maxNodes: 2, interconnect: true}
  gpukube:jobs:
    all-reduce:
      # NCCL reaches EFA only through libfabric and aws-ofi-nccl, which AWS's image has.
      image: public.ecr.aws/deep-learning-containers/pytorch-training:2.9.0-gpu-py312-cu130-ubuntu22.04-ec2-v1.11
      nodes: 2
      gpus: 8
      retries: 0
      timeout: 1h
      # The log then names the network: "Using network Libfabric" is EFA, and "Socket" is plain TCP.
      env: {NCCL_DEBUG: INFO, NCCL_DEBUG_SUBSYS: "INIT,NET"}
      command: [torchrun, --no-python, python, -c]
      args:
        - |
          import os, time
          import torch
          import torch.distributed as dist

          backend, rounds = os.environ.get("BACKEND", "nccl"), 20
          device = torch.device("cpu")
          if backend == "nccl":
              device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
              torch.cuda.set_device(device)
          dist.init_process_group(backend)
          ranks = dist.get_world_size()

          def reduce(data, times):
              start = time.perf_counter()
              for _ in range(times):
                  dist.all_reduce(data)
              data[0].item()  # Waits for the GPU.
              return (time.perf_counter() - start) / times

          for mib in map(int, os.environ.get("SIZES_MIB", "1,16,256,1024,4096").split(",")):
              data = torch.ones(mib * 2**20 // 4, dtype=torch.float32, device=device)
              reduce(data, 1)
              if data.min() != ranks or data.max() != ranks:
                  raise SystemExit(f"the sum of {ranks} ones is wrong")
              reduce(data.zero_(), 5)
              seconds = reduce(data, rounds)
              # Each rank sends and receives 2(n-1)/n of the data, so the bus figure compares across sizes of job.
              rate = mib * 2**20 / seconds / 1e9
              if dist.get_rank() == 0:
                  print(f"all-reduce of {mib} MiB over {ranks} ranks: {seconds * 1e3:.2f} ms, "
                        f"{rate:.2f} GB/s, bus {rate * 2 * (ranks - 1) / ranks:.2f} GB/s", flush=True)
          dist.destroy_process_group()
