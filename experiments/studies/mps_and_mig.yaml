# A small service beside a large one. MPS lends it the idle GPU; MIG shields it as the other's load rises.
#   roofshare sweep mps_and_mig.yaml -o mps_and_mig.csv
device: a100
duration: 10s
warmup: 500ms
tenants:
  - name: small
    slice: 3g
    arrivals: {poisson: 20/s}
    kernels: [{name: layer, blocks: 384, threads: 256, registers: 64, flops: {tensor: 6GFLOP}, bytes: 40MB, repeat: 24}]
  - name: large
    slice: 4g
    arrivals: {poisson: 1/s}
    kernels: [{name: matmul, blocks: 4320, threads: 256, registers: 128, flops: {tensor: 200GFLOP}, bytes: 250MB, repeat: 8}]
sweep:
  vary:
    tenants.small.arrivals.poisson: [5/s, 20/s, 80/s, 160/s, 300/s]
    tenants.large.arrivals.poisson: [0.5/s, 4/s, 16/s, 32/s, 60/s]
    policy: [mps, mig]
  pair: [[tenants.small.arrivals.poisson, tenants.large.arrivals.poisson]]
  replications: 10
  fields: [tenants.*.latency_s.p99]
