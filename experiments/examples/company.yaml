# The best block size alone is not the best in company:  roofshare tune company.yaml --tenant batch
# Blocks of 256 threads fill all 1,536 of an SM, so each of the service's 20 launches waits for one to end. Blocks of
# 320 leave 256 threads free, where it starts at once. The kernels are made up.
device: rtx3090
policy: streams
duration: 2s
tenants:
  - name: chat
    priority: 1
    arrivals: {poisson: 100/s}
    target: {p99: 3ms}
    kernels:
      - {name: layer, blocks: 160, threads: 128, registers: 40, flops: 200MFLOP, bytes: 4MB, repeat: 20}
  - name: batch
    arrivals: closed
    kernels:
      - {name: particles, blocks: 4920, threads: 256, flops: 100GFLOP, bytes: 2GB}
