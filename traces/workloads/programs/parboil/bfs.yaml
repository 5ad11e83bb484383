format: roofshare-workload/1
description: "Breadth-first search of New York's roads"
credit: "Rodinia and Parboil on a GTX 1080 Ti, as measured in https://github.com/leimingyu/magus (MIT licence)."
recorded_on: {name: "GeForce GTX 1080 Ti", id: "0"}

kernels:
  - id: BFS_in_GPU_kernel-1
    name: "BFS_in_GPU_kernel(int*, int*, int2*, int2*, int*, int*, int, int*, int, int, int*)"
    blocks: 1
    threads: 512
    registers: 21
    shared_memory: 14948
    counters: {blocks: 1, duration: 294.34us, flops: 0, work: {issue: 7723008, fp32: 0, fp64: 0, integer: 3783529, special: 0, load_store: 1728640, l2: 6377760, dram: 848768}, utilization: {issue: 0.206%, fp32: 0%, fp64: 0%}}
  - id: BFS_kernel_multi_blk_inGPU-1
    name: "BFS_kernel_multi_blk_inGPU(int*, int*, int2*, int2*, int*, int*, int*, int*, int, int, int*, int*, int*, int*)"
    blocks: 14
    threads: 512
    registers: 22
    shared_memory: 12908
    counters: {blocks: 14, duration: 333.8214us, flops: 0, work: {issue: 47819840, fp32: 0, fp64: 0, integer: 14977742, special: 0, load_store: 8841280, l2: 17327776, dram: 1864928}, utilization: {issue: 0.9019%, fp32: 0%, fp64: 0%}}

# A step starts 'gap' after all the steps above it have ended, or 'overlap' before that. So if you change a duration,
# or add or remove a step, the later ones move. Use this file as a tenant's 'profile'.
steps:
  - {copy: 2167408, direction: to_device}
  - {copy: 5923408, direction: to_device}
  - {copy: 1083704, direction: to_device, repeat: 2}
  - {copy: 4, direction: to_device, repeat: 5}
  - {copy: 4, direction: to_host}
  - {copy: 4, direction: to_device}
  - {kernel: BFS_in_GPU_kernel-1, duration: 944.943us}
  - {copy: 4, direction: to_host, repeat: 2}
  - {copy: 4, direction: to_device, repeat: 2}
  - {kernel: BFS_kernel_multi_blk_inGPU-1, duration: 20.161us}
  - {copy: 4, direction: to_host, repeat: 3}
  - {copy: 4, direction: to_device}
  - {kernel: BFS_in_GPU_kernel-1, duration: 12.481us}
  - {copy: 4, direction: to_host, repeat: 2}
  - {copy: 4, direction: to_device, repeat: 2}
  - {kernel: BFS_kernel_multi_blk_inGPU-1, duration: 220.331us}
  - {copy: 4, direction: to_host, repeat: 3}
  - {copy: 4, direction: to_device}
  - {kernel: BFS_in_GPU_kernel-1, duration: 116.71us}
  - {copy: 4, direction: to_host, repeat: 2}
  - {copy: 4, direction: to_device, repeat: 2}
  - {kernel: BFS_kernel_multi_blk_inGPU-1, duration: 1343.138us}
  - {copy: 4, direction: to_host, repeat: 3}
  - {copy: 4, direction: to_device}
  - {kernel: BFS_in_GPU_kernel-1, duration: 275.053us}
  - {copy: 4, direction: to_host, repeat: 2}
  - {copy: 4, direction: to_device, repeat: 2}
  - {kernel: BFS_kernel_multi_blk_inGPU-1, duration: 50.211us}
  - {copy: 4, direction: to_host, repeat: 3}
  - {copy: 4, direction: to_device}
  - {kernel: BFS_in_GPU_kernel-1, duration: 6.944us}
  - {copy: 4, direction: to_host, repeat: 2}
  - {copy: 4, direction: to_device, repeat: 2}
  - {kernel: BFS_kernel_multi_blk_inGPU-1, duration: 35.266us}
  - {copy: 4, direction: to_host, repeat: 3}
  - {copy: 4, direction: to_device}
  - {kernel: BFS_in_GPU_kernel-1, duration: 409.909us}
  - {copy: 4, direction: to_host, repeat: 2}
  - {copy: 4, direction: to_device}
  - {copy: 1083704, direction: to_host, repeat: 2}
