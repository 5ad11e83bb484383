# How many SMs, and how much bandwidth, does this mix need?
#   roofshare sweep sms_and_bandwidth.yaml -o sms_and_bandwidth.csv
device: a100
policy: mps
tenants:
  - {workload: parboil/cutcp}
  - {workload: parboil/lbm}
  - {workload: rodinia/hotspot}
  - {workload: parboil/stencil}
sweep:
  vary:
    device.sms: 27:216:x2
    device.dram_bandwidth: 400GB/s:3200GB/s:x2
  fields: [makespan_s, utilization.dram, utilization.issue]
