# A camera's frames must be done within 400 us, while a batch job with long blocks fills the GPU.
device: a100
policy: {name: edf, preemption: switch}
tenants:
  - name: camera
    arrivals: {period: 2ms, jitter: 25%}
    deadline: 400us
    priority: 1
    kernels: [{blocks: 864, threads: 256, flops: 3e9, bytes: 1e8}]
  - name: batch
    arrivals: closed
    idempotent: 50%
    kernels: [{blocks: 8640, threads: 256, flops: 1.5e11, bytes: 2e9}]
