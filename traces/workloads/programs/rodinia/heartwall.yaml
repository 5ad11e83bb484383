format: roofshare-workload/1
description: "Tracking a heart's wall through 20 frames"
credit: "Rodinia and Parboil on a GTX 1080 Ti, as measured in https://github.com/leimingyu/magus (MIT licence)."
recorded_on: {name: "GeForce GTX 1080 Ti", id: "0"}

kernels:
  - id: kernel-1
    name: "kernel(void)"
    blocks: 51
    threads: 256
    registers: 40
    shared_memory: 11872
    counters: {blocks: 51, duration: 5723.0497us, flops: 1792120498, work: {issue: 17953007360, fp32: 2489412280, fp64: 18751, integer: 6826566191, special: 21638142, load_store: 5517314528, l2: 4237992352, dram: 229848032}, utilization: {issue: 18.6707%, fp32: 14.3972%, fp64: 0.0005%, load_store: 14.3972%, l2: 35%}}

# A step starts 'gap' after all the steps above it have ended, or 'overlap' before that. So if you change a duration,
# or add or remove a step, the later ones move. Use this file as a tenant's 'profile'.
steps:
  - {copy: 80, direction: to_device, repeat: 2}
  - {copy: 124, direction: to_device, repeat: 2}
  - {copy: 520, direction: to_device}
  - {copy: 8160, direction: to_device}
  - {copy: 1952256, direction: to_device}
  - {copy: 16, direction: to_device}
  - {kernel: kernel-1, duration: 6.464us}
  - {copy: 1952256, direction: to_device}
  - {copy: 16, direction: to_device}
  - {kernel: kernel-1, duration: 6065.686us}
  - {copy: 1952256, direction: to_device}
  - {copy: 16, direction: to_device}
  - {kernel: kernel-1, duration: 6060.438us}
  - {copy: 1952256, direction: to_device}
  - {copy: 16, direction: to_device}
  - {kernel: kernel-1, duration: 6023.316us}
  - {copy: 1952256, direction: to_device}
  - {copy: 16, direction: to_device}
  - {kernel: kernel-1, duration: 6019.124us}
  - {copy: 1952256, direction: to_device}
  - {copy: 16, direction: to_device}
  - {kernel: kernel-1, duration: 6019.924us}
  - {copy: 1952256, direction: to_device}
  - {copy: 16, direction: to_device}
  - {kernel: kernel-1, duration: 6014.42us}
  - {copy: 1952256, direction: to_device}
  - {copy: 16, direction: to_device}
  - {kernel: kernel-1, duration: 6019.252us}
  - {copy: 1952256, direction: to_device}
  - {copy: 16, direction: to_device}
  - {kernel: kernel-1, duration: 6018.645us}
  - {copy: 1952256, direction: to_device}
  - {copy: 16, direction: to_device}
  - {kernel: kernel-1, duration: 6024.372us}
  - {copy: 1952256, direction: to_device}
  - {copy: 16, direction: to_device}
  - {kernel: kernel-1, duration: 6022.517us}
  - {copy: 1952256, direction: to_device}
  - {copy: 16, direction: to_device}
  - {kernel: kernel-1, duration: 6018.1us}
  - {copy: 1952256, direction: to_device}
  - {copy: 16, direction: to_device}
  - {kernel: kernel-1, duration: 6019.668us}
  - {copy: 1952256, direction: to_device}
  - {copy: 16, direction: to_device}
  - {kernel: kernel-1, duration: 6016.244us}
  - {copy: 1952256, direction: to_device}
  - {copy: 16, direction: to_device}
  - {kernel: kernel-1, duration: 6018.932us}
  - {copy: 1952256, direction: to_device}
  - {copy: 16, direction: to_device}
  - {kernel: kernel-1, duration: 6016.948us}
  - {copy: 1952256, direction: to_device}
  - {copy: 16, direction: to_device}
  - {kernel: kernel-1, duration: 6015.86us}
  - {copy: 1952256, direction: to_device}
  - {copy: 16, direction: to_device}
  - {kernel: kernel-1, duration: 6024.084us}
  - {copy: 1952256, direction: to_device}
  - {copy: 16, direction: to_device}
  - {kernel: kernel-1, duration: 6014.996us}
  - {copy: 1952256, direction: to_device}
  - {copy: 16, direction: to_device}
  - {kernel: kernel-1, duration: 6022.004us}
  - {copy: 8320, direction: to_host, repeat: 2}
  - {copy: 12896, direction: to_host, repeat: 2}
