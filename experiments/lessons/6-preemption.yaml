# toy holds 8 of these blocks. Its DRAM is slowed here, so that moving their state shows.
device: {base: toy, dram_bandwidth: 2GiB/s}
policy: {name: priority, preemption: drain, latency_bound: 0.6ms}
tenants:
  - name: batch
    kernels: [{blocks: 16, threads: 1024, registers: 32, block_time: 10ms, idempotent: true}]
  - name: urgent
    priority: 1
    start: 4ms
    kernels: [{blocks: 8, threads: 1024, block_time: 1ms}]
sweep:
  vary: {policy.preemption: [none, drain, switch, flush, chimera], tenants.urgent.start: "0.5ms:9.5ms:0.5ms"}
