#include "traces/report/charts.hpp"

namespace roofshare {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Chart::Line, name, y, x)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Chart, title, x_title, x, lines, categories)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ChartRow, heading, charts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ChartSection, title, introduction, rows, table)

Json chart_data(const std::vector<ChartSection>& sections) {
  return {{"kind", "sections"}, {"sections", nlohmann::json(sections)}};
}

}  // namespace roofshare
