#pragma once

#include <span>
#include <string>
#include <vector>

#include "sim/result.hpp"

namespace roofshare {

/// Figures of results as CSV cells, each after a comma. Numbers are the shortest text that reads back exactly, and a
/// figure with no finite value is an empty cell.
class FigureColumns {
 public:
  struct Tally {
    double count = 0;
    double mean = 0;
    double squares = 0;  ///< Of the distances from the mean.
  };
  using Tallies = std::vector<Tally>;

  FigureColumns() = default;
  /// `names` needs only its tenants' names. It keeps the figures whose paths match a pattern, with `*` for any text; or
  /// all, if there are none. Throws an InputError at `origin` for one that matches nothing.
  FigureColumns(const Result& names, std::span<const std::string> patterns, bool with_intervals, const Origin& origin);

  [[nodiscard]] const std::vector<std::string>& titles() const { return titles_; }

  void append(std::string& row, const Result& result) const;

  void tally(const Result& result, Tallies& tallies) const;
  /// Of two results or more: each mean, and half the width of its 95% confidence interval.
  static void append(std::string& row, const Tallies& tallies);

 private:
  std::vector<std::string> titles_;
  std::vector<char> kept_;
};

}  // namespace roofshare
