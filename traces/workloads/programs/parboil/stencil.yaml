format: roofshare-workload/1
description: "100 sweeps of a 3D stencil, 128 x 128 x 32"
credit: "Rodinia and Parboil on a GTX 1080 Ti, as measured in https://github.com/leimingyu/magus (MIT licence)."
recorded_on: {name: "GeForce GTX 1080 Ti", id: "0"}

kernels:
  - id: block2D_hybrid_coarsen_x-1
    name: "block2D_hybrid_coarsen_x(float, float, float*, float*, int, int, int)"
    blocks: 64
    threads: 128
    registers: 29
    shared_memory: 1024
    counters: {blocks: 64, duration: 39.93683us, flops: 3810240, work: {issue: 113749248, fp32: 9619492, fp64: 0, integer: 71643592, special: 0, load_store: 9202432, l2: 5240800, dram: 4152768}, utilization: {issue: 20.7687%, fp32: 21.9166%, fp64: 0%, dram: 25%}}

# A step starts 'gap' after all the steps above it have ended, or 'overlap' before that. So if you change a duration,
# or add or remove a step, the later ones move. Use this file as a tenant's 'profile'.
steps:
  - {copy: 2097152, direction: on_device}
  - {copy: 2097152, direction: to_device}
  - {copy: 2097152, direction: on_device}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 40.995us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 40.578us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.81us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 40.962us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 40.002us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 40.578us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.714us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 40.194us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.81us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 40.482us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 40.002us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.842us, repeat: 2}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.81us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.842us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.523us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 40.866us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.714us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.81us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.394us, repeat: 2}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.97us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 41.058us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.938us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.874us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 40.099us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.362us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.714us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.65us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.97us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.938us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.586us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.97us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.65us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.874us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 40.642us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.811us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.618us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.97us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.874us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.65us, repeat: 2}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.682us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.458us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.554us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 40.674us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.874us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.779us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 40.066us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 40.418us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.778us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 40.45us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.875us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 40.194us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.746us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 40.546us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.554us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.779us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.586us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 40.194us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.554us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 40.642us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 40.131us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 40.482us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.65us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 40.066us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 40.13us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 40.163us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.362us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.266us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.426us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.874us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.458us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 40.259us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.842us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 40.482us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.81us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.714us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.938us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.65us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.458us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.426us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.746us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.586us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 40.322us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.938us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 40.418us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.714us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.586us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.874us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 40.259us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.906us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 40.13us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.778us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 40.29us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 40.098us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.65us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 40.066us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.714us}
  - {kernel: block2D_hybrid_coarsen_x-1, duration: 39.586us}
  - {copy: 2097152, direction: to_host}
