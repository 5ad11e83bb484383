#pragma once

#include "experiments/probes/cuda/kernel.hpp"
#include "experiments/probes/plan.hpp"

// The first GPU that CUDA shows. None of its settings is changed. Each function throws if CUDA reports an error.
namespace roofshare::probes {

struct GpuFacts {
  std::string name;
  int sms = 0;
  int registers = 0;  ///< Of the probe kernel.
  int driver_version = 0;
};

GpuFacts open_gpu();

struct Observed {
  std::optional<double> latency_us;  ///< The mean over the requests that ended while every tenant was running.
  std::vector<BlockRecord> blocks;   ///< Of one launch, made at the same moment as the other tenant's.
};

/// Sets each tenant's `sms` to what its green context was given.
std::vector<Observed> measure(ProbeRun& run);

}  // namespace roofshare::probes
