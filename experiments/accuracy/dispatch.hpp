#pragma once

#include <array>
#include <span>

#include "traces/measurements/measurement.hpp"

namespace roofshare {

/// Of the pairs whose first kernel has this many waves, how many had the second start in the last fifth of the first.
struct DispatchScore {
  std::string_view waves;
  int runs = 0;
  int late_measured = 0;
  int late_predicted = 0;
  int agreeing = 0;
};

/// Simulates each pair in two streams, with the second launched right after the first. Nothing of the measured run
/// goes in but the two kernels' shapes and their times alone.
std::vector<DispatchScore> score_dispatch(std::span<const KernelPair> pairs);

}  // namespace roofshare
