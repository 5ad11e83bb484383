#pragma once

#include <string>
#include <vector>

#include "traces/scenario/settings.hpp"
#include "traces/text/fields.hpp"

namespace roofshare {

inline constexpr std::size_t max_sweep_points = 1'000'000'000;

/// One key of a sweep or a search, and its values.
class Axis {
 public:
  /// `values` is a list, or text: a,b,c, or a range from:to:step or from:to:xFACTOR, or an interval from:to or
  /// from:to:log. Throws an InputError that says what is wrong with it.
  Axis(std::string_view key, const Node& values, const Node& root);

  [[nodiscard]] const KeyPath& key() const { return key_; }
  [[nodiscard]] std::size_t size() const { return range_size_ + listed_.size(); }
  [[nodiscard]] bool is_range() const { return range_size_ > 0; }
  /// A range with a step so fine that it is only for drawing from.
  [[nodiscard]] bool is_interval() const { return is_interval_; }
  /// Written so that --set accepts it.
  [[nodiscard]] std::string text(std::size_t index) const;
  [[nodiscard]] NodePtr value(std::size_t index) const;

 private:
  void read_range(const std::vector<std::string>& parts);

  KeyPath key_;
  std::vector<NodePtr> listed_;
  // A range is never written out, so that a long one takes no memory.
  std::size_t range_size_ = 0;
  double from_ = 0;
  double step_ = 0;  ///< A factor, if the range is logarithmic.
  std::string unit_;
  bool logarithmic_ = false;
  bool whole_ = false;
  bool is_interval_ = false;
};

/// Splits at each `separator` that is outside braces and brackets.
std::vector<std::string> split_list(std::string_view text, char separator = ',');

/// The words of a value that is a list, or text with commas, or both. Each keeps its origin.
std::vector<NodePtr> words_of(const std::optional<Value>& list);

/// A number with a unit of any kind, in base units. Throws an InputError, without an origin, for all else.
double any_quantity(std::string_view text);

}  // namespace roofshare
