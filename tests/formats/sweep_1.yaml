# The scenario of the two shards beside it. 24 blocks of 1 s, two to an SM, take ceil(12 / sms) s.
device: toy
tenants: [{name: a, kernels: [{blocks: 24, threads: 1024, block_time: 1s}]}]
sweep: {vary: {device.sms: "1:12"}, latin: 6, fields: makespan_s}
