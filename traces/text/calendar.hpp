#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "models/input_error.hpp"

namespace roofshare {

/// Reads a column of dates with times of day: ISO 8601, or as spreadsheets write them, as in 16.11.2023 18:17:03,
/// 11/16/2023 6:17:03 PM or 16 Nov 2023 18:17:03. Whether 03/04 is in March is settled by the column as a whole.
class CalendarTimes {
 public:
  /// False if the text is no such time.
  bool add(std::string_view text, const Origin& origin);

  /// Since 1970; a double would round those to a quarter of a microsecond. Throws an InputError if the order of day and
  /// month matters and nothing tells it, or if it changes.
  [[nodiscard]] std::vector<long double> seconds() const;

 private:
  /// The times under one order of day and month, until a date rules that order out.
  std::optional<std::vector<long double>> day_first_{std::in_place};
  std::optional<std::vector<long double>> month_first_{std::in_place};
  Origin first_doubt_;  ///< Where the two first disagree on the time since the first date.
};

}  // namespace roofshare
