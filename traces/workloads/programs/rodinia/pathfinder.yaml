format: roofshare-workload/1
description: "Cheapest path through a grid, 100,000 x 100"
credit: "Rodinia and Parboil on a GTX 1080 Ti, as measured in https://github.com/leimingyu/magus (MIT licence)."
recorded_on: {name: "GeForce GTX 1080 Ti", id: "0"}

kernels:
  - id: dynproc_kernel-1
    name: "dynproc_kernel(int, int*, int*, int*, int, int, int, int)"
    blocks: 463
    threads: 256
    registers: 13
    shared_memory: 2048
    counters: {blocks: 463, duration: 45.6055us, flops: 0, work: {issue: 199920320, fp32: 0, fp64: 0, integer: 106968486, special: 0, load_store: 28848384, l2: 11922976, dram: 9704768}, utilization: {issue: 30.2768%, fp32: 21.0401%, fp64: 0%, load_store: 12.624%, l2: 15%, dram: 45%}}

# A step starts 'gap' after all the steps above it have ended, or 'overlap' before that. So if you change a duration,
# or add or remove a step, the later ones move. Use this file as a tenant's 'profile'.
steps:
  - {copy: 400000, direction: to_device}
  - {copy: 39600000, direction: to_device}
  - {kernel: dynproc_kernel-1, duration: 42.946us}
  - {kernel: dynproc_kernel-1, duration: 45.827us}
  - {kernel: dynproc_kernel-1, duration: 45.314us}
  - {kernel: dynproc_kernel-1, duration: 45.795us}
  - {kernel: dynproc_kernel-1, duration: 46.306us}
  - {kernel: dynproc_kernel-1, duration: 47.234us}
  - {kernel: dynproc_kernel-1, duration: 47.075us}
  - {kernel: dynproc_kernel-1, duration: 47.362us}
  - {kernel: dynproc_kernel-1, duration: 46.402us}
  - {kernel: dynproc_kernel-1, duration: 41.794us}
  - {copy: 400000, direction: to_host}
