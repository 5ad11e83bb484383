# A service whose every request takes exactly 1 ms. Its requests come at random.
device: toy
tenants:
  - name: service
    arrivals: {poisson: 500/s}
    requests: 10000
    deadline: 3ms
    kernels: [{blocks: 8, threads: 1024, block_time: 1ms}]
sweep:
  vary: {tenants.service.arrivals.poisson: "100/s:950/s:50/s", tenants.service.deadline: "1ms:12ms:1ms"}
