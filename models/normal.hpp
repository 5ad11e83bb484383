#pragma once

#include <cmath>
#include <numbers>

#include "models/root.hpp"

namespace roofshare {

/// Of the standard normal distribution, cut off at ten deviations.
inline double normal_quantile(double probability) {
  constexpr double far = 10;
  const auto excess = [probability](double z) { return std::erfc(-z / std::numbers::sqrt2) / 2 - probability; };
  return rising_root(excess, -far, -probability, far, 0, 1e-12);
}

}  // namespace roofshare
