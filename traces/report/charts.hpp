#pragma once

#include <string>
#include <vector>

#include "traces/results/json.hpp"

namespace roofshare {

/// Lines over one logarithmic axis or, with `categories`, groups of bars. With neither those nor `x`, it shows
/// predictions against what each line has measured.
struct Chart {
  struct Line {
    std::string name;
    std::vector<double> y{};  ///< For each x or category. NaN leaves a gap.
    std::vector<double> x{};
  };

  std::string title;
  std::string x_title;
  std::vector<double> x{};
  std::vector<Line> lines{};
  std::vector<std::string> categories{};
};

/// Charts side by side, under a heading. A line has the colour of its place in its chart.
struct ChartRow {
  std::string heading;
  std::vector<Chart> charts{};
};

struct ChartSection {
  std::string title;
  std::string introduction;
  std::vector<ChartRow> rows{};
  std::string table{};  ///< Plain text, in columns.
};

/// For `report_page`.
Json chart_data(const std::vector<ChartSection>& sections);

}  // namespace roofshare
