# A language model of 6.7 billion parameters, served in two processes on one H100. One reads new prompts, and is bound by
# the tensor cores. The other adds a token to each of 16 sequences, and is bound by memory. A request of 'decode' is one
# such step, so its latency is the time between a user's tokens.
device: h100
duration: 10s
tenants:
  - name: decode
    workload: {name: decode, layers: 32, width: 4096, batch: 16, context: 1024}
    arrivals: closed
    target: {p99: 20ms}
  - name: prefill
    workload: {name: prefill, layers: 32, width: 4096, batch: 1, context: 4096}
    arrivals: {poisson: 4/s}
    target: {p99: 1s}
