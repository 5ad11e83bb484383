#pragma once

#include <algorithm>

#include "models/units.hpp"

namespace roofshare {

/// By how much dates near this one may differ and still be equal on paper. Thousands of additions lose 1e-12 of a date,
/// but the allowance stops growing at a tenth of a nanosecond, or it would swallow launches late in a long run.
inline Seconds date_slack(Seconds date) { return std::min(date * 1e-12, Seconds{1e-10}); }

/// A block within this part of its end ends with the current event.
inline constexpr double block_tolerance = 1e-7;

inline bool reached(Seconds now, Seconds date) { return date <= now + date_slack(now); }

/// Whether a latency that ended at `end` is within `bound`, as it would be on paper.
inline bool within(Seconds latency, Seconds bound, Seconds end) {
  return latency <= bound * (1 + 1e-9) + date_slack(end) + end * std::numeric_limits<double>::epsilon();
}

}  // namespace roofshare
