format: roofshare-workload/1
description: "Heat flow on a chip, 512 x 512"
credit: "Rodinia and Parboil on a GTX 1080 Ti, as measured in https://github.com/leimingyu/magus (MIT licence)."
recorded_on: {name: "GeForce GTX 1080 Ti", id: "0"}

kernels:
  - id: calculate_temp-1
    name: "calculate_temp(int, float*, float*, float*, int, int, int, int, float, float, float, float, float, float)"
    blocks: 1849
    threads: 256
    registers: 37
    shared_memory: 3072
    counters: {blocks: 1849, duration: 86.277us, flops: 22843360, work: {issue: 239644160, fp32: 29424177, fp64: 9870146, integer: 117476135, special: 2162190, load_store: 16913792, l2: 7252384, dram: 2822976}, utilization: {issue: 22.4529%, fp32: 14.2901%, fp64: 80.9771%}}

# A step starts 'gap' after all the steps above it have ended, or 'overlap' before that. So if you change a duration,
# or add or remove a step, the later ones move. Use this file as a tenant's 'profile'.
steps:
  - {copy: 1048576, direction: to_device, repeat: 2}
  - {kernel: calculate_temp-1, duration: 86.277us}
  - {copy: 1048576, direction: to_host}
