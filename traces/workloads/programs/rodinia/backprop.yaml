format: roofshare-workload/1
description: "One training step of a perceptron with 65,536 inputs"
credit: "Rodinia and Parboil on a GTX 1080 Ti, as measured in https://github.com/leimingyu/magus (MIT licence)."
recorded_on: {name: "GeForce GTX 1080 Ti", id: "0"}

kernels:
  - id: bpnn_layerforward_CUDA-1
    name: "bpnn_layerforward_CUDA(float*, float*, float*, float*, int, int)"
    blocks: 4096
    threads: 256
    registers: 18
    shared_memory: 1088
    counters: {blocks: 4096, duration: 72.547us, flops: 6225920, work: {issue: 561512448, fp32: 64982617, fp64: 0, integer: 298606871, special: 10021416, load_store: 36306944, l2: 12860320, dram: 9373152}, utilization: {issue: 66.2933%, fp32: 52.3569%, fp64: 0%, special: 42.8375%, load_store: 14.2792%, l2: 15%, dram: 35%}}
  - id: bpnn_adjust_weights_cuda-1
    name: "bpnn_adjust_weights_cuda(float*, int, float*, int, float*, float*)"
    blocks: 4096
    threads: 256
    registers: 20
    shared_memory: 0
    counters: {blocks: 4096, duration: 152.808us, flops: 9437296, work: {issue: 121636544, fp32: 0, fp64: 14680332, integer: 46137908, special: 0, load_store: 41943488, l2: 35139392, dram: 18113952}, utilization: {issue: 6.4125%, fp32: 0%, fp64: 63.1019%, l2: 15%, dram: 25%}}

# A step starts 'gap' after all the steps above it have ended, or 'overlap' before that. So if you change a duration,
# or add or remove a step, the later ones move. Use this file as a tenant's 'profile'.
steps:
  - {copy: 262148, direction: to_device}
  - {copy: 4456516, direction: to_device}
  - {kernel: bpnn_layerforward_CUDA-1, duration: 72.547us}
  - {copy: 262144, direction: to_host}
  - {copy: 68, direction: to_device}
  - {copy: 4456516, direction: to_device, repeat: 2}
  - {kernel: bpnn_adjust_weights_cuda-1, duration: 152.808us}
  - {copy: 262148, direction: to_host}
  - {copy: 4456516, direction: to_host}
