# toy holds 8 blocks of 1,024 threads at once.
device: toy
policy: streams
tenants:
  - name: big
    kernels: [{blocks: 24, threads: 1024, block_time: 1ms}]
  - name: small
    start: 0.5ms
    priority: 0
    kernels: [{blocks: 2, threads: 1024, block_time: 1ms}]
sweep:
  vary: {tenants.big.kernels.0.blocks: "1:32:1", tenants.small.priority: "0:1:1"}
