# Each of toy's SMs holds two blocks of 1,024 threads.
device: {base: toy, sms: 4}
tenants:
  - name: grid
    kernels:
      - {blocks: 17, threads: 1024, block_time: 1ms}
sweep:
  vary: {tenants.grid.kernels.0.blocks: "1:40:1", device.sms: "1:12:1"}
