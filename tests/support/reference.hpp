#pragma once

#include <vector>

#include "sim/scenario.hpp"

namespace roofshare::testing {

struct ReferenceResult {
  struct Tenant {
    Seconds start = never;
    std::int64_t requests = 0;
    std::vector<Seconds> latencies;  ///< Of those that were timed.

    [[nodiscard]] double mean_latency() const {
      double sum = 0;
      for (const Seconds latency : latencies) sum += latency.value;
      return sum / static_cast<double>(latencies.size());
    }
  };
  Seconds makespan;
  std::int64_t launches = 0;
  double sm_active = 0;
  double occupancy = 0;
  std::int64_t preemptions = 0;
  std::vector<Seconds> preemption_latencies;
  Seconds lost_work;
  // Summed over the SMs.
  Seconds taken;
  Seconds taken_in_use;
  Seconds fragmented;
  std::vector<Tenant> tenants;
};

/// The engine's rules with one record per block: no cohorts, no jumps, no SimGrid. It shares the policies, the compiled
/// programs, the arrival dates, the contention model and the estimates of an eviction's cost. It does not notice
/// starvation.
ReferenceResult simulate_block_by_block(const Scenario& scenario);

}  // namespace roofshare::testing
