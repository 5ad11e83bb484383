format: roofshare-workload/1
description: "One step of a lattice-Boltzmann fluid, 120 x 120 x 150"
credit: "Rodinia and Parboil on a GTX 1080 Ti, as measured in https://github.com/leimingyu/magus (MIT licence)."
recorded_on: {name: "GeForce GTX 1080 Ti", id: "0"}

kernels:
  - id: performStreamCollide_kernel-1
    name: "performStreamCollide_kernel(float*, float*)"
    blocks: 18000
    threads: 120
    registers: 40
    shared_memory: 0
    counters: {blocks: 18000, duration: 1092.085us, flops: 357885763, work: {issue: 1660831488, fp32: 668495314, fp64: 0, integer: 464183074, special: 0, load_store: 366336000, l2: 360031136, dram: 366060384}, utilization: {issue: 9.2412%, fp32: 2.3192%, fp64: 0%, l2: 25%, dram: 65%}}

# A step starts 'gap' after all the steps above it have ended, or 'overlap' before that. So if you change a duration,
# or add or remove a step, the later ones move. Use this file as a tenant's 'profile'.
steps:
  - {copy: 194150400, direction: to_device, repeat: 2}
  - {kernel: performStreamCollide_kernel-1, duration: 1092.085us}
  - {copy: 194150400, direction: to_host}
