# A file of format 1 with every key. Each later release must read it as it is, so it never changes.
format: roofshare-workload/1
description: "Every key"
credit: "Made up"
recorded_on: {name: "NVIDIA A100-SXM4-40GB", id: "1", compute_capability: "8.0", sms: 108, clock: 705MHz, dram_bandwidth: 1555GB/s}
memory: 2000000000
keep_pauses: true

kernels:
  - id: scale-1
    name: "void scale<float, 4>(float*, \"é\")"
    blocks: 108
    threads: 128
    registers: 40
    accumulators: 8
    shared_memory: 1024
    counters: {blocks: 108, duration: 100us, clock: 705MHz, flops: 5000000, dram_rate: 1000000000B/s, busiest_unit: 30%, work: {fp32: 6000000, dram: 15550000}, utilization: {l2: 20%}}
  - id: sum-1
    threads: 32

steps:
  - {copy: 1000000, direction: to_device, duration: 50us, stream: 1}
  - {iteration: 4}
  - {kernel: scale-1, duration: 100us, gap: 200000us, stream: 1, after_sync: true, label: s1}
  - {copy: 250000, direction: to_host, duration: 20us, overlap: 30us, stream: 3}
  - {kernel: sum-1, blocks: 2, duration: 10us, gap: 1us, stream: 2, after: [s1], repeat: 3}
  - {iteration: none}
  - {copy: 250000, direction: to_host, stream: 2}
