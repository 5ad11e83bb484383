format: roofshare-workload/1
description: "Forces between particles, in 10 x 10 x 10 boxes"
credit: "Rodinia and Parboil on a GTX 1080 Ti, as measured in https://github.com/leimingyu/magus (MIT licence)."
recorded_on: {name: "GeForce GTX 1080 Ti", id: "0"}

kernels:
  - id: kernel_gpu_cuda-1
    name: "kernel_gpu_cuda(par_str, dim_str, box_str*, FOUR_VECTOR*, double*, FOUR_VECTOR*)"
    blocks: 1000
    threads: 128
    registers: 48
    shared_memory: 7200
    counters: {blocks: 1000, duration: 46173.333us, flops: 11415296000, work: {issue: 27470213120, fp32: 561397184, fp64: 17965364592, integer: 2125346545, special: 0, load_store: 1631383552, l2: 881931936, dram: 11121792}, utilization: {issue: 4.2127%, fp32: 0%, fp64: 91.8202%}}

# A step starts 'gap' after all the steps above it have ended, or 'overlap' before that. So if you change a duration,
# or add or remove a step, the later ones move. Use this file as a tenant's 'profile'.
steps:
  - {copy: 656000, direction: to_device}
  - {copy: 3200000, direction: to_device}
  - {copy: 800000, direction: to_device}
  - {copy: 3200000, direction: to_device}
  - {kernel: kernel_gpu_cuda-1, duration: 46173.333us}
  - {copy: 3200000, direction: to_host}
