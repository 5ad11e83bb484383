#pragma once

#include <functional>
#include <string>

#include "models/tuning/prior.hpp"

namespace roofshare {

struct Timing {
  std::optional<Seconds> time{};  ///< Of the kernel. Without one, the trial failed.
  std::string failure{};
  Seconds elapsed{};  ///< What the trial took, with any building and setting up.
};
using Timer = std::function<Timing(const Candidate&)>;

/// The tuner stops at the first of these. The defaults are the command's.
struct Budget {
  /// The trials' times, as a part of the estimated sum of all candidates' times. Two shapes are timed regardless.
  double share = 0.08;
  /// It stops when no trial is expected to save this part of the best time.
  double least_gain = 0.003;
  Seconds elapsed = never;
  std::size_t trials = max_candidates;
};
inline constexpr Budget no_limit{.share = 1, .least_gain = 0};

struct Trial {
  std::size_t candidate = 0;
  Timing timing;
};

struct RankedShape {
  std::size_t candidate = 0;
  double relative_time = 1;  ///< Over the best's: measured if it was timed, and otherwise predicted.
  std::optional<Seconds> time{};
  std::array<double, Factor::count> slowdown{};  ///< Against the best, by factor.
  std::string_view
      limited_by{};  ///< A factor; "other" if none explains most of it; empty if it is as good as the best.
};

struct Tuning {
  std::vector<Trial> trials;  ///< In the order tried.
  /// The best comes first: the fastest that was timed, if any was. Shapes that failed are left out.
  std::vector<RankedShape> ranking;
  double estimated_cost = 0;  ///< As `Budget::share` counts it.
  std::string_view stopped_by{};
};

/// Ranks the candidates, of which there must be some. With a timer, it also times a few, and learns from each.
Tuning tune(std::span<const Candidate> candidates, const KernelTraits& traits, const Timer& timer = {},
            const Budget& budget = {}, std::span<const KnownKernel> known = shipped_kernels());

}  // namespace roofshare
