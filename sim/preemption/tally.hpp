#pragma once

#include "models/preemption.hpp"
#include "sim/result.hpp"

namespace roofshare {

/// The running totals behind `Preemptions`.
struct PreemptionTally {
  std::int64_t decisions = 0;
  std::int64_t served = 0;  ///< Decisions whose newcomer has placed a block since.
  std::int64_t over_bound = 0;
  Seconds latency_sum;
  Seconds max_latency;
  Seconds lost_work;
  Bytes moved;
  ResourceVector extra_work = resources();  ///< Beyond that of the blocks: state moved, and work done twice.
  // Summed over SMs: the time spent being taken, the running warps' part of that, and the time spent fragmented.
  Seconds taken;
  Seconds taken_in_use;
  Seconds fragmented;

  /// `sm_time` is the makespan times the number of SMs.
  [[nodiscard]] Preemptions report(const std::optional<Preemption>& preemption, Seconds sm_time) const {
    Preemptions all{.count = decisions,
                    .mean_latency = latency_sum / static_cast<double>(std::max<std::int64_t>(1, served)),
                    .max_latency = max_latency,
                    .lost_work = lost_work,
                    .moved = moved,
                    .taken = taken};
    if (taken > Seconds{}) all.utilization = taken_in_use / taken;
    if (!preemption) return all;
    all.technique = technique_names.at(static_cast<std::size_t>(preemption->technique));
    if (preemption->latency_bound != never && preemption->technique != Technique::none) all.bound_misses = over_bound;
    if (preemption->shares_sms()) all.fragmentation = fragmented / sm_time;
    return all;
  }
};

}  // namespace roofshare
