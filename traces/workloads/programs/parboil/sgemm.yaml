format: roofshare-workload/1
description: "Dense matrix product, small data set"
credit: "Rodinia and Parboil on a GTX 1080 Ti, as measured in https://github.com/leimingyu/magus (MIT licence)."
recorded_on: {name: "GeForce GTX 1080 Ti", id: "0"}

kernels:
  - id: mysgemmNT-1
    name: "mysgemmNT(float const *, int, float const *, int, float*, int, int, float, float)"
    blocks: 10
    threads: 128
    registers: 46
    shared_memory: 512
    counters: {blocks: 10, duration: 13.473us, flops: 3993600, work: {issue: 8320000, fp32: 4016552, fp64: 0, integer: 2428374, special: 0, load_store: 1278720, l2: 751008, dram: 416}, utilization: {issue: 4.1146%, fp32: 2.1127%, fp64: 0%}}

# A step starts 'gap' after all the steps above it have ended, or 'overlap' before that. So if you change a duration,
# or add or remove a step, the later ones move. Use this file as a tenant's 'profile'.
steps:
  - {copy: 49152, direction: to_device}
  - {copy: 61440, direction: to_device}
  - {kernel: mysgemmNT-1, duration: 13.473us}
