#pragma once

#include <string>
#include <vector>

#include "experiments/conformance/scenarios.hpp"

// What must hold under every policy, whatever it decides.
namespace roofshare {

struct ConformanceOptions {
  std::uint64_t first_seed = 1000;
  int scenarios = 200;
  LateFlushes late_flushes = LateFlushes::allowed;
};

struct Conformance {
  struct Fault {
    std::uint64_t seed;
    std::string scenario;  ///< In a few words.
    std::string cause;
  };

  std::vector<Fault> faults;  ///< It stops after a few.
  int passed = 0;
  int refused = 0;  ///< The policy threw an InputError.
  std::string first_refusal;
  // What the scenarios have reached.
  std::int64_t preemptions = 0;
  int interrupted_saves = 0;
  int interrupted_restores = 0;
};

/// Runs seeded scenarios under the policy. Each must end with no tenant starved, with every block run once, in stream
/// order and within the hardware's limits, and must end in the same way when it is run again.
Conformance check_conformance(const PolicyChoice& policy, const ConformanceOptions& options = {});

/// The policy once for each technique of preemption and each allocator, unless it names a technique or takes none.
std::vector<PolicyChoice> with_each_technique(const PolicyChoice& policy);

/// Such as "edf switch".
std::string label(const PolicyChoice& policy);

}  // namespace roofshare
