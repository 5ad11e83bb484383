format: roofshare-workload/1
description: "Point and range queries on a B+ tree"
credit: "Rodinia and Parboil on a GTX 1080 Ti, as measured in https://github.com/leimingyu/magus (MIT licence)."
recorded_on: {name: "GeForce GTX 1080 Ti", id: "0"}

kernels:
  - id: findRangeK-1
    name: "findRangeK"
    blocks: 6000
    threads: 508
    registers: 30
    shared_memory: 0
    counters: {blocks: 6000, duration: 406.836us, flops: 0, work: {issue: 1326018688, fp32: 0, fp64: 0, integer: 889282471, special: 0, load_store: 254094208, l2: 140061696, dram: 19733472}, utilization: {issue: 25.7102%, fp32: 24.6963%, fp64: 0%, load_store: 14.8178%, l2: 25%, dram: 15%}}
  - id: findK-1
    name: "findK"
    blocks: 10000
    threads: 508
    registers: 27
    shared_memory: 0
    counters: {blocks: 10000, duration: 411.891us, flops: 0, work: {issue: 1327576704, fp32: 0, fp64: 0, integer: 879682798, special: 0, load_store: 225302848, l2: 117403392, dram: 17317536}, utilization: {issue: 22.5503%, fp32: 14.8761%, fp64: 0%, load_store: 14.8761%, l2: 25%}}

# A step starts 'gap' after all the steps above it have ended, or 'overlap' before that. So if you change a duration,
# or add or remove a step, the later ones move. Use this file as a tenant's 'profile'.
steps:
  - {copy: 16144052, direction: to_device}
  - {copy: 48000, direction: to_device, repeat: 4}
  - {copy: 24000, direction: to_device, repeat: 4}
  - {kernel: findRangeK-1, duration: 406.836us}
  - {copy: 24000, direction: to_host, repeat: 2}
  - {copy: 4000000, direction: to_device}
  - {copy: 16144052, direction: to_device}
  - {copy: 80000, direction: to_device, repeat: 2}
  - {copy: 40000, direction: to_device, repeat: 2}
  - {kernel: findK-1, duration: 411.891us}
  - {copy: 40000, direction: to_host}
