#pragma once

#include "models/tuning/extent.hpp"
#include "traces/text/fields.hpp"

namespace roofshare {

struct Sides {
  Extent sides{};
  int given = 0;
};

/// One to three whole numbers, as "4096x4096" or "1,4096". `least` is 1 for sizes and 0 for distances, and is also the
/// value of those that are left out.
Sides read_sides(const Value& value, std::int64_t least);

}  // namespace roofshare
