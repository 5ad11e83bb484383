#pragma once

#include "sim/result.hpp"
#include "traces/text/document.hpp"

namespace roofshare {

struct KnownError {
  double error = 0;  ///< The mean absolute error of a slowdown. Zero under `ideal`, which claims nothing of a real GPU.
  bool is_assumed = false;  ///< It was measured on other input, another GPU, other arrivals or another way of sharing.
};

/// The largest among the tenants, given as they were written, for the way in which the scenario shares the GPU.
KnownError known_error(const Node& tenants, const Scenario& scenario, const Result& result);

}  // namespace roofshare
