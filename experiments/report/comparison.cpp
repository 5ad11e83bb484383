#include "experiments/report/comparison.hpp"

#include "experiments/space/fields.hpp"
#include "traces/report/run_data.hpp"

namespace roofshare {

Json comparison_data(std::span<const Comparison::Entry> entries, Window window) {
  Json runs = Json::array();
  for (const auto& entry : entries) {
    const std::size_t pieces = std::max<std::size_t>(1000, pieces_in_report / entries.size());
    Json& run = runs.emplace_back(run_data(entry.scenario, entry.result, window, pieces));
    for (const char* undrawn : {"use", "kernels", "summary"}) run.erase(undrawn);
    run["label"] = entry.label;
    run[std::string(worst_tail)] = field_value(entry.scenario, entry.result, worst_tail, {});
    run["has_open_arrivals"] = std::ranges::any_of(entry.scenario.tenants, is_open);
  }
  return runs;
}

}  // namespace roofshare
