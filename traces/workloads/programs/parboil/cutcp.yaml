format: roofshare-workload/1
description: "Coulomb potential with a cut-off, small data set"
credit: "Rodinia and Parboil on a GTX 1080 Ti, as measured in https://github.com/leimingyu/magus (MIT licence)."
recorded_on: {name: "GeForce GTX 1080 Ti", id: "0"}

kernels:
  - id: cuda_cutoff_potential_lattice6ov-1
    name: "cuda_cutoff_potential_lattice6overlap(int, int, float4*, float, float, float, float*, int)"
    blocks: 121
    threads: 128
    registers: 29
    shared_memory: 4116
    counters: {blocks: 121, duration: 358.042818us, flops: 480309725, work: {issue: 1762020672, fp32: 1036195679, fp64: 0, integer: 105779897, special: 29279536, load_store: 60135968, l2: 5505504, dram: 321824}, utilization: {issue: 30.0431%, fp32: 23.2157%, fp64: 0%}}

# A step starts 'gap' after all the steps above it have ended, or 'overlap' before that. So if you change a duration,
# or add or remove a step, the later ones move. Use this file as a tenant's 'profile'.
steps:
  - {copy: 2725888, direction: on_device}
  - {copy: 628864, direction: to_device}
  - {copy: 4, direction: to_device}
  - {copy: 4020, direction: to_device}
  - {kernel: cuda_cutoff_potential_lattice6ov-1, duration: 261.613us}
  - {kernel: cuda_cutoff_potential_lattice6ov-1, duration: 326.001us}
  - {kernel: cuda_cutoff_potential_lattice6ov-1, duration: 383.091us}
  - {kernel: cuda_cutoff_potential_lattice6ov-1, duration: 434.39us}
  - {kernel: cuda_cutoff_potential_lattice6ov-1, duration: 444.503us}
  - {kernel: cuda_cutoff_potential_lattice6ov-1, duration: 442.582us}
  - {kernel: cuda_cutoff_potential_lattice6ov-1, duration: 440.118us}
  - {kernel: cuda_cutoff_potential_lattice6ov-1, duration: 393.748us}
  - {kernel: cuda_cutoff_potential_lattice6ov-1, duration: 333.713us}
  - {kernel: cuda_cutoff_potential_lattice6ov-1, duration: 271.886us}
  - {kernel: cuda_cutoff_potential_lattice6ov-1, duration: 206.826us}
  - {copy: 2725888, direction: to_host}
