format: roofshare-workload/1
description: "Gaussian elimination, 16 x 16"
credit: "Rodinia and Parboil on a GTX 1080 Ti, as measured in https://github.com/leimingyu/magus (MIT licence)."
recorded_on: {name: "GeForce GTX 1080 Ti", id: "0"}

kernels:
  - id: Fan1-1
    name: "Fan1(float*, float*, int, int)"
    blocks: 1
    threads: 512
    registers: 12
    shared_memory: 0
    counters: {blocks: 1, duration: 1.275933us, flops: 120, work: {issue: 13824, fp32: 186, fp64: 0, integer: 7564, special: 9, load_store: 1184, l2: 2432, dram: 32}, utilization: {issue: 0.0316%, fp32: 0.0003%, fp64: 0%}}
  - id: Fan2-1
    name: "Fan2(float*, float*, float*, int, int, int)"
    blocks: 16
    threads: 16
    registers: 12
    shared_memory: 0
    counters: {blocks: 16, duration: 1.2802us, flops: 197, work: {issue: 33280, fp32: 497, fp64: 0, integer: 22498, special: 0, load_store: 3744, l2: 10880, dram: 0}, utilization: {issue: 0.066%, fp32: 0.0004%, fp64: 0%}}

# A step starts 'gap' after all the steps above it have ended, or 'overlap' before that. So if you change a duration,
# or add or remove a step, the later ones move. Use this file as a tenant's 'profile'.
steps:
  - {copy: 1024, direction: to_device, repeat: 2}
  - {copy: 64, direction: to_device}
  - {kernel: Fan1-1, duration: 1.952us}
  - {kernel: Fan2-1, duration: 1.92us}
  - {kernel: Fan1-1, duration: 1.248us}
  - {kernel: Fan2-1, duration: 1.248us}
  - {kernel: Fan1-1, duration: 1.248us}
  - {kernel: Fan2-1, duration: 1.248us}
  - {kernel: Fan1-1, duration: 1.248us}
  - {kernel: Fan2-1, duration: 1.248us}
  - {kernel: Fan1-1, duration: 1.248us}
  - {kernel: Fan2-1, duration: 1.248us}
  - {kernel: Fan1-1, duration: 1.216us}
  - {kernel: Fan2-1, duration: 1.216us}
  - {kernel: Fan1-1, duration: 1.217us}
  - {kernel: Fan2-1, duration: 1.216us}
  - {kernel: Fan1-1, duration: 1.216us}
  - {kernel: Fan2-1, duration: 1.217us}
  - {kernel: Fan1-1, duration: 1.216us}
  - {kernel: Fan2-1, duration: 1.248us}
  - {kernel: Fan1-1, duration: 1.217us}
  - {kernel: Fan2-1, duration: 1.248us}
  - {kernel: Fan1-1, duration: 1.248us}
  - {kernel: Fan2-1, duration: 1.249us}
  - {kernel: Fan1-1, duration: 1.216us}
  - {kernel: Fan2-1, duration: 1.248us}
  - {kernel: Fan1-1, duration: 1.217us}
  - {kernel: Fan2-1, duration: 1.216us}
  - {kernel: Fan1-1, duration: 1.216us}
  - {kernel: Fan2-1, duration: 1.217us}
  - {kernel: Fan1-1, duration: 1.216us}
  - {kernel: Fan2-1, duration: 1.216us}
  - {copy: 1024, direction: to_host, repeat: 2}
  - {copy: 64, direction: to_host}
