# toy holds 8 blocks of 1,024 threads at once, so each of these fills half of it.
device: toy
policy: {name: timeslice, quantum: 1ms, switch_cost: 0.25ms}
tenants:
  - name: first
    kernels: [{blocks: 4, threads: 1024, block_time: 4ms}]
  - name: second
    kernels: [{blocks: 4, threads: 1024, block_time: 4ms}]
sweep:
  vary: {policy.quantum: "0.25ms:4ms:x2", tenants.first.kernels.0.blocks: "1:16:1"}
