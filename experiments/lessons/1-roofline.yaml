# toy has 4 SMs, 4 TFLOP/s and 400 GB/s. An SM holds 2,048 threads and 65,536 registers.
device: toy
policy: serial
tenants:
  - name: stream
    kernels: [{blocks: 32, threads: 256, flops: 4GFLOP, bytes: 2GB}]
  - name: chase    # It moves little, and mostly waits for answers, so a block takes as long in any company.
    kernels: [{blocks: 64, threads: 256, registers: 32, block_time: 1ms}]
sweep:
  vary: {tenants.stream.kernels.0.flops: "1GFLOP:64GFLOP:x2", tenants.chase.kernels.0.registers: "16:128:16"}
