#pragma once

#include <cstdint>
#include <string>

// The last lesson's test of a policy.
namespace roofshare {

struct GradedWorkload {
  std::uint64_t seed = 0;
  double antt = 0;
  double best_antt = 0;
  std::string best_by{};  ///< A policy, or a fixed schedule.

  /// Above 1 if the policy beats the best found.
  [[nodiscard]] double score() const { return best_antt / antt; }
};

/// Four tenants that come at once on `toy`, each with a few kernels that are bound by either arithmetic or memory.
std::string graded_scenario(std::uint64_t seed);

/// The best is over every order with every limit of blocks, and some built-in policies. `policy` is as --policy takes
/// it.
GradedWorkload grade(const std::string& policy, std::uint64_t seed);

}  // namespace roofshare
