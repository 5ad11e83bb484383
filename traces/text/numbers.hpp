#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "models/words.hpp"

namespace roofshare {

/// Reads numbers as people and spreadsheets spell them: 1234.5, 1,234.5, 1.234,5, 1 234,5, 1_234 or 1.2345e3.
/// One reader serves a file, and learns its decimal mark from the numbers that leave no doubt.
class NumberReader {
 public:
  /// A file that separates its cells with something else may well use the comma as its decimal mark.
  explicit NumberReader(bool comma_separated = true) : comma_separated_(comma_separated) {}

  /// `whole` says that a count is expected, which settles what "1,234" means. Throws an InputError, without an origin,
  /// if the text is no finite number or is ambiguous.
  double read(std::string_view text, bool whole = false);

 private:
  char decimal_mark_of(std::string_view digits, bool whole);

  bool comma_separated_;
  char known_mark_ = 0;
};

/// Digits alone, which is what most cells are. Null for all else.
inline std::optional<double> plain_count(std::string_view text) {
  std::int64_t count = 0;
  if (text.empty() || text.size() > std::numeric_limits<std::int64_t>::digits10) return std::nullopt;
  for (const char digit : text) {
    if (!is_digit(digit)) return std::nullopt;
    count = count * 10 + (digit - '0');
  }
  return static_cast<double>(count);
}

/// Up to 19 digits, perhaps with a decimal point among them, to more places than a double holds. Null for all else.
std::optional<long double> precise_number(std::string_view text);

}  // namespace roofshare
