format: roofshare-workload/1
description: "LU decomposition, 256 x 256"
credit: "Rodinia and Parboil on a GTX 1080 Ti, as measured in https://github.com/leimingyu/magus (MIT licence)."
recorded_on: {name: "GeForce GTX 1080 Ti", id: "0"}

kernels:
  - id: lud_diagonal-1
    name: "lud_diagonal(float*, int, int)"
    blocks: 1
    threads: 16
    registers: 32
    shared_memory: 1024
    counters: {blocks: 1, duration: 39.060062us, flops: 2600, work: {issue: 153280, fp32: 12227, fp64: 0, integer: 57989, special: 496, load_store: 27520, l2: 6112, dram: 64}, utilization: {issue: 0.0728%, fp32: 0.0014%, fp64: 0%}}
  - id: lud_perimeter-1
    name: "lud_perimeter(float*, int, int)"
    blocks: 15
    threads: 32
    registers: 56
    shared_memory: 3072
    counters: {blocks: 8, duration: 39.573267us, flops: 63488, work: {issue: 1138176, fp32: 140465, fp64: 0, integer: 469420, special: 4131, load_store: 208384, l2: 89504, dram: 96}, utilization: {issue: 0.5163%, fp32: 0.0357%, fp64: 0%}}
  - id: lud_internal-1
    name: "lud_internal(float*, int, int)"
    blocks: 225
    threads: 256
    registers: 20
    shared_memory: 2048
    counters: {blocks: 82.66666666666667, duration: 37.5614us, flops: 698368, work: {issue: 3132032, fp32: 719530, fp64: 0, integer: 1015808, special: 0, load_store: 909984, l2: 343776, dram: 1984}, utilization: {issue: 3.6204%, fp32: 1.2874%, fp64: 0%}}

# A step starts 'gap' after all the steps above it have ended, or 'overlap' before that. So if you change a duration,
# or add or remove a step, the later ones move. Use this file as a tenant's 'profile'.
steps:
  - {copy: 262144, direction: to_device}
  - {kernel: lud_diagonal-1, duration: 52.451us}
  - {kernel: lud_perimeter-1, duration: 53.187us}
  - {kernel: lud_internal-1, duration: 53.314us}
  - {kernel: lud_diagonal-1, duration: 53.507us}
  - {kernel: lud_perimeter-1, blocks: 14, duration: 53.411us}
  - {kernel: lud_internal-1, blocks: 196, duration: 53.475us}
  - {kernel: lud_diagonal-1, duration: 53.378us}
  - {kernel: lud_perimeter-1, blocks: 13, duration: 53.315us}
  - {kernel: lud_internal-1, blocks: 169, duration: 53.539us}
  - {kernel: lud_diagonal-1, duration: 53.187us}
  - {kernel: lud_perimeter-1, blocks: 12, duration: 53.186us}
  - {kernel: lud_internal-1, blocks: 144, duration: 53.283us}
  - {kernel: lud_diagonal-1, duration: 53.763us}
  - {kernel: lud_perimeter-1, blocks: 11, duration: 53.347us}
  - {kernel: lud_internal-1, blocks: 121, duration: 53.282us}
  - {kernel: lud_diagonal-1, duration: 53.315us}
  - {kernel: lud_perimeter-1, blocks: 10, duration: 53.379us}
  - {kernel: lud_internal-1, blocks: 100, duration: 53.347us}
  - {kernel: lud_diagonal-1, duration: 53.378us}
  - {kernel: lud_perimeter-1, blocks: 9, duration: 53.347us}
  - {kernel: lud_internal-1, blocks: 81, duration: 53.635us}
  - {kernel: lud_diagonal-1, duration: 52.227us}
  - {kernel: lud_perimeter-1, blocks: 8, duration: 49.667us}
  - {kernel: lud_internal-1, blocks: 64, duration: 47.395us}
  - {kernel: lud_diagonal-1, duration: 45.347us}
  - {kernel: lud_perimeter-1, blocks: 7, duration: 42.754us}
  - {kernel: lud_internal-1, blocks: 49, duration: 40.354us}
  - {kernel: lud_diagonal-1, duration: 38.05us}
  - {kernel: lud_perimeter-1, blocks: 6, duration: 35.682us}
  - {kernel: lud_internal-1, blocks: 36, duration: 33.474us}
  - {kernel: lud_diagonal-1, duration: 30.913us}
  - {kernel: lud_perimeter-1, blocks: 5, duration: 28.673us}
  - {kernel: lud_internal-1, blocks: 25, duration: 26.753us}
  - {kernel: lud_diagonal-1, duration: 24.161us}
  - {kernel: lud_perimeter-1, blocks: 4, duration: 21.761us}
  - {kernel: lud_internal-1, blocks: 16, duration: 19.489us}
  - {kernel: lud_diagonal-1, duration: 17.217us}
  - {kernel: lud_perimeter-1, blocks: 3, duration: 14.944us}
  - {kernel: lud_internal-1, blocks: 9, duration: 12.769us}
  - {kernel: lud_diagonal-1, duration: 14.689us}
  - {kernel: lud_perimeter-1, blocks: 2, duration: 13.505us}
  - {kernel: lud_internal-1, blocks: 4, duration: 6.08us}
  - {kernel: lud_diagonal-1, duration: 14.561us}
  - {kernel: lud_perimeter-1, blocks: 1, duration: 13.441us}
  - {kernel: lud_internal-1, blocks: 1, duration: 3.232us}
  - {kernel: lud_diagonal-1, duration: 14.817us}
  - {copy: 262144, direction: to_host}
