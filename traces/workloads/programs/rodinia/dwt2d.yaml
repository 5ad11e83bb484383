format: roofshare-workload/1
description: "Three levels of a wavelet transform, 1,024 x 1,024"
credit: "Rodinia and Parboil on a GTX 1080 Ti, as measured in https://github.com/leimingyu/magus (MIT licence)."
recorded_on: {name: "GeForce GTX 1080 Ti", id: "0"}

kernels:
  - id: c_CopySrcToComponents-1
    name: "void c_CopySrcToComponents<int>(int*, int*, int*, unsigned char*, int)"
    blocks: 4096
    threads: 256
    registers: 13
    shared_memory: 768
    counters: {blocks: 4096, duration: 41.442us, flops: 0, work: {issue: 94371840, fp32: 0, fp64: 0, integer: 58368710, special: 0, load_store: 22806528, l2: 15738272, dram: 15553728}, utilization: {issue: 14.3628%, fp32: 13.8273%, fp64: 0%, load_store: 13.8273%, l2: 25%, dram: 75%}}
  - id: fdwt53Kernel-1
    name: "void dwt_cuda::fdwt53Kernel<int=64, int=8>(int const *, int*, int, int, int)"
    blocks: 240
    threads: 64
    registers: 50
    shared_memory: 3096
    counters: {blocks: 174.66666666666666, duration: 29.082333us, flops: 0, work: {issue: 57231680, fp32: 0, fp64: 0, integer: 33553176, special: 0, load_store: 12574208, l2: 6954464, dram: 5960736}, utilization: {issue: 9.1224%, fp32: 0%, fp64: 0%, l2: 15%, dram: 35%}}
  - id: fdwt53Kernel-2
    name: "void dwt_cuda::fdwt53Kernel<int=128, int=8>(int const *, int*, int, int, int)"
    blocks: 52
    threads: 128
    registers: 50
    shared_memory: 5912
    counters: {blocks: 52, duration: 12.736333us, flops: 0, work: {issue: 19776704, fp32: 0, fp64: 0, integer: 11663978, special: 0, load_store: 4269312, l2: 2417824, dram: 2090560}, utilization: {issue: 6.9792%, fp32: 0%, fp64: 0%, dram: 25%}}

# A step starts 'gap' after all the steps above it have ended, or 'overlap' before that. So if you change a duration,
# or add or remove a step, the later ones move. Use this file as a tenant's 'profile'.
steps:
  - {copy: 4194304, direction: on_device, repeat: 7}
  - {copy: 3145728, direction: on_device}
  - {copy: 3145728, direction: to_device}
  - {kernel: c_CopySrcToComponents-1, duration: 41.442us}
  - {copy: 4194304, direction: on_device}
  - {kernel: fdwt53Kernel-1, duration: 52.323us}
  - {kernel: fdwt53Kernel-1, duration: 47.394us}
  - {copy: 1048576, direction: on_device}
  - {kernel: fdwt53Kernel-2, duration: 12.672us}
  - {copy: 262144, direction: on_device}
  - {kernel: fdwt53Kernel-1, blocks: 44, duration: 9.281us}
  - {copy: 4194304, direction: on_device}
  - {kernel: fdwt53Kernel-1, duration: 34.274us}
  - {kernel: fdwt53Kernel-1, duration: 31.041us}
  - {copy: 1048576, direction: on_device}
  - {kernel: fdwt53Kernel-2, duration: 12.896us}
  - {copy: 262144, direction: on_device}
  - {kernel: fdwt53Kernel-1, blocks: 44, duration: 9.472us}
  - {copy: 4194304, direction: on_device}
  - {kernel: fdwt53Kernel-1, duration: 35.97us}
  - {kernel: fdwt53Kernel-1, duration: 32.418us}
  - {copy: 1048576, direction: on_device}
  - {kernel: fdwt53Kernel-2, duration: 12.641us}
  - {copy: 262144, direction: on_device}
  - {kernel: fdwt53Kernel-1, blocks: 44, duration: 9.568us}
  - {copy: 4194304, direction: to_host, repeat: 3}
