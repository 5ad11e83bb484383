format: roofshare-workload/1
description: "The Q matrix of an MRI reconstruction, 32 x 32 x 32"
credit: "Rodinia and Parboil on a GTX 1080 Ti, as measured in https://github.com/leimingyu/magus (MIT licence)."
recorded_on: {name: "GeForce GTX 1080 Ti", id: "0"}

kernels:
  - id: ComputePhiMag_GPU-1
    name: "ComputePhiMag_GPU(float*, float*, float*, int)"
    blocks: 6
    threads: 512
    registers: 10
    shared_memory: 0
    counters: {blocks: 6, duration: 1.152us, flops: 9216, work: {issue: 129024, fp32: 12935, fp64: 0, integer: 64674, special: 0, load_store: 43008, l2: 40352, dram: 0}, utilization: {issue: 0.2957%, fp32: 0.0216%, fp64: 0%}}
  - id: ComputeQ_GPU-1
    name: "ComputeQ_GPU(int, int, float*, float*, float*, float*, float*)"
    blocks: 128
    threads: 256
    registers: 28
    shared_memory: 0
    counters: {blocks: 128, duration: 355.772667us, flops: 1540668599, work: {issue: 4599185408, fp32: 2357663680, fp64: 0, integer: 937730817, special: 0, load_store: 135200768, l2: 1031584, dram: 30400}, utilization: {issue: 81.879%, fp32: 77.067%, fp64: 0%, special: 22.6668%, load_store: 13.6001%}}

# A step starts 'gap' after all the steps above it have ended, or 'overlap' before that. So if you change a duration,
# or add or remove a step, the later ones move. Use this file as a tenant's 'profile'.
steps:
  - {copy: 12288, direction: to_device, repeat: 2}
  - {kernel: ComputePhiMag_GPU-1, duration: 1.152us}
  - {copy: 12288, direction: to_host}
  - {copy: 131072, direction: to_device, repeat: 3}
  - {copy: 131072, direction: on_device, repeat: 2}
  - {copy: 16384, direction: to_device}
  - {kernel: ComputeQ_GPU-1, duration: 356.37us}
  - {copy: 16384, direction: to_device}
  - {kernel: ComputeQ_GPU-1, duration: 355.218us}
  - {copy: 16384, direction: to_device}
  - {kernel: ComputeQ_GPU-1, duration: 355.73us}
  - {copy: 131072, direction: to_host, repeat: 2}
