# A device file with every constant that 'roofshare calibrate' can write. Never edit it: later releases must open it.
base: h100
calibration:
  compute_efficiency: 80%
  dram_efficiency: 85%
  launch_latency: 1.5us
  kernel_overhead: 2.5us
  warps_to_saturate: 20
  l2_latency_cycles: 250
  dram_latency: 0.3us
  crowding: 40%
  switch_cost: 150us
  idle_timeout: 25us
  job_launches: 200
  job_training_factor: 4
  job_time_per_launch: 90us
  job_length_spread: 0.7
  job_waves: 3
  job_width_spread: 0.9
  job_compute: 35%
  job_launch_interval: 40us
  job_serial_part: 60%
