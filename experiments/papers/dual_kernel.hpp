#pragma once

#include <array>

#include "experiments/papers/paper.hpp"
#include "models/units.hpp"

// The Dual-Kernel experiment. docs/papers.md gives its design, and says which parts are the paper's.
namespace roofshare::dual_kernel {

struct Contender {
  std::string_view name;
  std::string_view preemption;
  std::string_view allocator = "opposite-ends";
};
inline constexpr std::array<Contender, 8> contenders{{{"none", "none"},
                                                      {"drain", "drain"},
                                                      {"switch", "switch"},
                                                      {"flush", "flush"},
                                                      {"chimera", "chimera"},
                                                      {"dual-kernel", "dual-kernel"},
                                                      {"dual-kernel, first-fit", "dual-kernel", "first-fit"},
                                                      {"ideal", "ideal"}}};
inline constexpr std::array bounds{2.0_us, 5.0_us, 10.0_us, 15.0_us, 25.0_us, 50.0_us};

/// Of one run, or the mean over the programs. NaN where there is none.
struct Outcome {
  double violations;       ///< The part of the preemptions that took longer than the bound.
  double lost_throughput;  ///< Of the program, against running alone.
  double utilization;      ///< During preemption.
  double urgent_slowdown;
  double fragmentation;
};

/// By whether every kernel is idempotent, or none; then by contender and by bound.
using Outcomes = std::array<std::array<std::array<Outcome, bounds.size()>, contenders.size()>, 2>;

struct Findings {
  std::string device;
  std::string urgent_task;  ///< In words.
  std::vector<std::pair<std::string_view, Outcomes>> programs;
  Outcomes mean;
};

/// As tables, JSON and charts, beside the papers' claims.
Reproduction present(const Findings& findings);

}  // namespace roofshare::dual_kernel
