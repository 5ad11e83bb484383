format: roofshare-workload/1
description: "Bucket sort, then merge sort"
credit: "Rodinia and Parboil on a GTX 1080 Ti, as measured in https://github.com/leimingyu/magus (MIT licence)."
recorded_on: {name: "GeForce GTX 1080 Ti", id: "0"}

kernels:
  - id: histogram1024Kernel-1
    name: "histogram1024Kernel(unsigned int*, float*, float, float, int)"
    blocks: 64
    threads: 96
    registers: 16
    shared_memory: 12288
    counters: {blocks: 64, duration: 332.0325us, flops: 71309297, work: {issue: 353399424, fp32: 115495447, fp64: 0, integer: 128754003, special: 4811722, load_store: 34957760, l2: 17840352, dram: 18125696}, utilization: {issue: 7.3748%, fp32: 1.6535%, fp64: 0%, dram: 15%}}
  - id: bucketcount-1
    name: "bucketcount(float*, int*, unsigned int*, int)"
    blocks: 1024
    threads: 32
    registers: 13
    shared_memory: 4096
    counters: {blocks: 1024, duration: 518.79425us, flops: 0, work: {issue: 733799232, fp32: 88380769, fp64: 0, integer: 266297444, special: 0, load_store: 359769568, l2: 39310688, dram: 37655520}, utilization: {issue: 10.7318%, fp32: 0%, fp64: 0%, load_store: 20.3544%, dram: 15%}}
  - id: bucketprefixoffset-1
    name: "bucketprefixoffset(unsigned int*, unsigned int*, int)"
    blocks: 8
    threads: 128
    registers: 14
    shared_memory: 0
    counters: {blocks: 8, duration: 191.56175us, flops: 0, work: {issue: 10565632, fp32: 0, fp64: 0, integer: 4235679, special: 0, load_store: 8394752, l2: 8403488, dram: 8299072}, utilization: {issue: 0.3316%, fp32: 0%, fp64: 0%}}
  - id: bucketsort-1
    name: "bucketsort(float*, int*, float*, int, unsigned int*, unsigned int*)"
    blocks: 1024
    threads: 32
    registers: 12
    shared_memory: 4096
    counters: {blocks: 1024, duration: 2033.42325us, flops: 0, work: {issue: 238157824, fp32: 0, fp64: 0, integer: 168416291, special: 0, load_store: 68255744, l2: 175746624, dram: 195065984}, utilization: {issue: 0.8458%, fp32: 0%, fp64: 0%, dram: 15%}}
  - id: mergeSortFirst-1
    name: "mergeSortFirst(float4*, int)"
    blocks: 4098
    threads: 256
    registers: 10
    shared_memory: 0
    counters: {blocks: 4098, duration: 93.908us, flops: 0, work: {issue: 77627712, fp32: 21562397, fp64: 0, integer: 19407956, special: 0, load_store: 27273312, l2: 33572192, dram: 33449120}, utilization: {issue: 5.8504%, fp32: 0%, fp64: 0%, l2: 25%, dram: 75%}}
  - id: mergeSortPass-1
    name: "mergeSortPass(float4*, int, int)"
    blocks: 2585
    threads: 208
    registers: 31
    shared_memory: 0
    counters: {blocks: 473.1818181818182, duration: 615.201364us, flops: 0, work: {issue: 243493184, fp32: 74805551, fp64: 0, integer: 46526695, special: 140558, load_store: 41149280, l2: 76982080, dram: 68552256}, utilization: {issue: 5.1038%, fp32: 0%, fp64: 0%, dram: 25%}}
  - id: mergeSortPass-2
    name: "mergeSortPass(float4*, int, int)"
    blocks: 8
    threads: 128
    registers: 31
    shared_memory: 0
    counters: {blocks: 473.1818181818182, duration: 615.201364us, flops: 0, work: {issue: 243493184, fp32: 74805551, fp64: 0, integer: 46526695, special: 140558, load_store: 41149280, l2: 76982080, dram: 68552256}, utilization: {issue: 5.1038%, fp32: 0%, fp64: 0%, dram: 25%}}
  - id: mergepack-1
    name: "mergepack(float*, float*)"
    blocks: 17408
    threads: 256
    registers: 8
    shared_memory: 0
    counters: {blocks: 17408, duration: 101.43725us, flops: 0, work: {issue: 259213824, fp32: 0, fp64: 0, integer: 150958070, special: 0, load_store: 64301888, l2: 40965536, dram: 33629760}, utilization: {issue: 18.2946%, fp32: 14.5245%, fp64: 0%, l2: 25%, dram: 65%}}

# A step starts 'gap' after all the steps above it have ended, or 'overlap' before that. So if you change a duration,
# or add or remove a step, the later ones move. Use this file as a tenant's 'profile'.
steps:
  - {copy: 16777216, direction: to_device}
  - {copy: 4096, direction: on_device, repeat: 2}
  - {kernel: histogram1024Kernel-1, duration: 364.434us}
  - {copy: 4096, direction: to_host}
  - {copy: 4096, direction: on_device}
  - {copy: 4096, direction: to_device}
  - {kernel: bucketcount-1, duration: 570.429us}
  - {kernel: bucketprefixoffset-1, duration: 199.114us}
  - {copy: 4096, direction: to_host}
  - {copy: 4096, direction: to_device}
  - {copy: 16793600, direction: on_device}
  - {kernel: bucketsort-1, duration: 2012.807us}
  - {kernel: mergeSortFirst-1, duration: 93.732us}
  - {copy: 4100, direction: to_device, repeat: 2}
  - {copy: 4096, direction: to_device}
  - {kernel: mergeSortPass-1, duration: 98.149us}
  - {kernel: mergeSortPass-1, blocks: 1295, duration: 324.625us}
  - {kernel: mergeSortPass-1, blocks: 650, duration: 600.862us}
  - {kernel: mergeSortPass-1, blocks: 325, duration: 834.219us}
  - {kernel: mergeSortPass-1, blocks: 163, duration: 1025.14us}
  - {kernel: mergeSortPass-1, blocks: 84, duration: 1394.119us}
  - {kernel: mergeSortPass-1, blocks: 45, duration: 552.508us}
  - {kernel: mergeSortPass-1, blocks: 25, duration: 320.976us}
  - {kernel: mergeSortPass-1, blocks: 15, duration: 389.012us}
  - {kernel: mergeSortPass-1, blocks: 10, duration: 615.871us}
  - {kernel: mergeSortPass-2, duration: 720.676us}
  - {kernel: mergepack-1, duration: 103.301us}
  - {copy: 16777216, direction: to_host}
  - {copy: 16777216, direction: to_device}
  - {copy: 4096, direction: on_device, repeat: 2}
  - {kernel: histogram1024Kernel-1, duration: 333.008us}
  - {copy: 4096, direction: to_host}
  - {copy: 4096, direction: on_device}
  - {copy: 4096, direction: to_device}
  - {kernel: bucketcount-1, duration: 521.786us}
  - {kernel: bucketprefixoffset-1, duration: 195.114us}
  - {copy: 4096, direction: to_host}
  - {copy: 4096, direction: to_device}
  - {copy: 16793600, direction: on_device}
  - {kernel: bucketsort-1, duration: 2041.96us}
  - {kernel: mergeSortFirst-1, duration: 93.796us}
  - {copy: 4100, direction: to_device, repeat: 2}
  - {copy: 4096, direction: to_device}
  - {kernel: mergeSortPass-1, duration: 98.117us}
  - {kernel: mergeSortPass-1, blocks: 1295, duration: 319.856us}
  - {kernel: mergeSortPass-1, blocks: 650, duration: 583.038us}
  - {kernel: mergeSortPass-1, blocks: 325, duration: 834.282us}
  - {kernel: mergeSortPass-1, blocks: 163, duration: 1027.732us}
  - {kernel: mergeSortPass-1, blocks: 84, duration: 1392.358us}
  - {kernel: mergeSortPass-1, blocks: 45, duration: 552.252us}
  - {kernel: mergeSortPass-1, blocks: 25, duration: 317.264us}
  - {kernel: mergeSortPass-1, blocks: 15, duration: 376.595us}
  - {kernel: mergeSortPass-1, blocks: 10, duration: 585.374us}
  - {kernel: mergeSortPass-2, duration: 672.002us}
  - {kernel: mergepack-1, duration: 101.222us}
  - {copy: 16777216, direction: to_host}
  - {copy: 16777216, direction: to_device}
  - {copy: 4096, direction: on_device, repeat: 2}
  - {kernel: histogram1024Kernel-1, duration: 315.152us}
  - {copy: 4096, direction: to_host}
  - {copy: 4096, direction: on_device}
  - {copy: 4096, direction: to_device}
  - {kernel: bucketcount-1, duration: 491.993us}
  - {kernel: bucketprefixoffset-1, duration: 187.049us}
  - {copy: 4096, direction: to_host}
  - {copy: 4096, direction: to_device}
  - {copy: 16793600, direction: on_device}
  - {kernel: bucketsort-1, duration: 2043.111us}
  - {kernel: mergeSortFirst-1, duration: 94.116us}
  - {copy: 4100, direction: to_device, repeat: 2}
  - {copy: 4096, direction: to_device}
  - {kernel: mergeSortPass-1, duration: 97.829us}
  - {kernel: mergeSortPass-1, blocks: 1295, duration: 324.272us}
  - {kernel: mergeSortPass-1, blocks: 650, duration: 579.134us}
  - {kernel: mergeSortPass-1, blocks: 325, duration: 903.63us}
  - {kernel: mergeSortPass-1, blocks: 163, duration: 1031.38us}
  - {kernel: mergeSortPass-1, blocks: 84, duration: 1397.351us}
  - {kernel: mergeSortPass-1, blocks: 45, duration: 548.764us}
  - {kernel: mergeSortPass-1, blocks: 25, duration: 315.408us}
  - {kernel: mergeSortPass-1, blocks: 15, duration: 370.835us}
  - {kernel: mergeSortPass-1, blocks: 10, duration: 546.587us}
  - {kernel: mergeSortPass-2, duration: 637.505us}
  - {kernel: mergepack-1, duration: 100.613us}
  - {copy: 16777216, direction: to_host}
  - {copy: 16777216, direction: to_device}
  - {copy: 4096, direction: on_device, repeat: 2}
  - {kernel: histogram1024Kernel-1, duration: 315.536us}
  - {copy: 4096, direction: to_host}
  - {copy: 4096, direction: on_device}
  - {copy: 4096, direction: to_device}
  - {kernel: bucketcount-1, duration: 490.969us}
  - {kernel: bucketprefixoffset-1, duration: 184.97us}
  - {copy: 4096, direction: to_host}
  - {copy: 4096, direction: to_device}
  - {copy: 16793600, direction: on_device}
  - {kernel: bucketsort-1, duration: 2035.815us}
  - {kernel: mergeSortFirst-1, duration: 93.988us}
  - {copy: 4100, direction: to_device, repeat: 2}
  - {copy: 4096, direction: to_device}
  - {kernel: mergeSortPass-1, duration: 97.861us}
  - {kernel: mergeSortPass-1, blocks: 1295, duration: 325.072us}
  - {kernel: mergeSortPass-1, blocks: 650, duration: 576.637us}
  - {kernel: mergeSortPass-1, blocks: 325, duration: 825.61us}
  - {kernel: mergeSortPass-1, blocks: 163, duration: 1035.508us}
  - {kernel: mergeSortPass-1, blocks: 84, duration: 1389.959us}
  - {kernel: mergeSortPass-1, blocks: 45, duration: 552.604us}
  - {kernel: mergeSortPass-1, blocks: 25, duration: 316.72us}
  - {kernel: mergeSortPass-1, blocks: 15, duration: 372.691us}
  - {kernel: mergeSortPass-1, blocks: 10, duration: 552.668us}
  - {kernel: mergeSortPass-2, duration: 635.808us}
  - {kernel: mergepack-1, duration: 100.613us}
  - {copy: 16777216, direction: to_host}
