# Alone, these take 6, 2 and 1 ms. All come at once, in this order.
device: toy
policy: streams
tenants:
  - {name: long, kernels: [{blocks: 48, threads: 1024, block_time: 1ms}]}
  - {name: medium, kernels: [{blocks: 16, threads: 1024, block_time: 1ms}]}
  - {name: short, start: 0ms, kernels: [{blocks: 8, threads: 1024, block_time: 1ms}]}
sweep:
  vary: {tenants.short.start: "0ms:8ms:0.5ms"}
