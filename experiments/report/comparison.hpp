#pragma once

#include "experiments/compare.hpp"
#include "sim/timeline/digest.hpp"
#include "traces/results/json.hpp"

namespace roofshare {

/// Each entry is simulated again, for its timeline. The figures are those that it has.
Json comparison_data(std::span<const Comparison::Entry> entries, Window window);

}  // namespace roofshare
