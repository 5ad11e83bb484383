# Each tenant gets 2 of toy's 4 SMs, and so 2 TFLOP/s. They share 400 GB/s.
device: toy
policy: spatial
tenants:
  - name: reader
    arrivals: closed
    kernels: [{blocks: 40, threads: 1024, bytes: 4GB}]
  - name: neighbour
    arrivals: closed
    kernels: [{blocks: 40, threads: 1024, flops: 20GFLOP, bytes: 0GB}]
sweep:
  vary: {tenants.neighbour.kernels.0.bytes: "0GB:8GB:0.5GB"}
