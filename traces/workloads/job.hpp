#pragma once

#include <optional>

#include "models/device.hpp"
#include "sim/workload.hpp"

namespace roofshare {

/// A job that is known only from its time for a step, and from `nvidia-smi` while it runs alone.
struct Job {
  Seconds time{};
  double busy = 1;                         ///< The part of the time with a kernel running.
  double memory_busy = 0;                  ///< Taken as the part of DRAM's bandwidth that it uses, over the whole time.
  std::optional<std::int64_t> launches{};  ///< In a step.
  std::optional<double> batch{};
  bool training = false;
};

/// Kernels of many lengths and widths, and the host's time around them. Alone on `measured_on` they show the job's
/// three figures, unless `memory_busy` is more than `most_memory_busy`.
///
/// Real jobs drift apart, while equal simulated ones that start together would collide for ever. So `place`, the
/// tenant's among the others, moves some of the host's time from the start of the step to its end.
Workload expand(const Job& job, const Device& measured_on, std::size_t place = 0);

/// What its kernels could draw in their time.
double most_memory_busy(const Job& job, const Device& measured_on);

}  // namespace roofshare
