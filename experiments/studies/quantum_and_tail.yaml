# Under time-slicing, a short quantum spares a service's tail, until the switches cost more than the waits.
#   roofshare sweep quantum_and_tail.yaml -o quantum_and_tail.csv
device: a100
policy: timeslice
duration: 10s
warmup: 500ms
tenants:
  - name: chat
    arrivals: {poisson: 50/s}
    kernels: [{name: layer, blocks: 384, threads: 256, registers: 64, flops: {tensor: 6GFLOP}, bytes: 40MB, repeat: 24}]
  - name: batch
    arrivals: closed
    kernels: [{name: matmul, blocks: 4320, threads: 256, registers: 128, flops: {tensor: 400GFLOP}, bytes: 500MB, repeat: 8}]
sweep:
  vary:
    policy.quantum: 0.125ms:16ms:x2
  replications: 10
  fields: [tenants.chat.latency_s.p99, tenants.batch.throughput_per_s]
