#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "models/units.hpp"

namespace roofshare {

enum class Dimension { count, time, share, bytes, flops, rate, bandwidth, flop_rate };
inline constexpr std::array all_dimensions{Dimension::count,     Dimension::time,     Dimension::share,
                                           Dimension::bytes,     Dimension::flops,    Dimension::rate,
                                           Dimension::bandwidth, Dimension::flop_rate};

/// The size of a unit, as a ratio, so that 145us is the double nearest to 145e-6.
struct Scale {
  double times = 1;
  double over = 1;

  [[nodiscard]] double of(double number) const { return number * times / over; }
};

/// Null if `unit` does not measure that dimension. Letter case does not matter, but bits are never taken for bytes.
std::optional<Scale> scale_of(std::string_view unit, Dimension dimension);

struct Description {
  std::string_view noun;
  std::string_view example;
};
Description description_of(Dimension dimension);

struct NumberAndUnit {
  std::string_view number;
  std::string_view unit;
};
NumberAndUnit split_quantity(std::string_view text);

/// In base units; a share is a fraction. Throws an InputError, without an origin, for a wrong or missing unit.
double parse_quantity(std::string_view text, Dimension dimension);

/// For people: three digits and a unit, such as "1.25 GB".
std::string format_size(Bytes size);

/// For people: three or four digits and a unit, such as "1.25 ms". NaN is "-".
std::string format_time(Seconds time);

}  // namespace roofshare
