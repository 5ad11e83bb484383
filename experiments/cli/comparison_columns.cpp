#include "experiments/cli/comparison_columns.hpp"

#include <fmt/format.h>

#include "traces/results/summary.hpp"

namespace roofshare::cli {
namespace {

Statistic::Index statistic_shown(const Comparison::Entry& entry) {
  return std::ranges::any_of(entry.scenario.tenants, is_open) ? Statistic::p99 : Statistic::mean;
}

}  // namespace

std::vector<std::string> comparison_titles(const Comparison& comparison) {
  const Comparison::Entry& best = comparison.ranked.front();
  std::vector<std::string> titles{"targets met", "deadlines missed", comparison.ranked_by,
                                  best.result.simtbs ? "simtbs.antt" : "antt", "fairness"};
  for (const Tenant& tenant : best.scenario.tenants) {
    titles.push_back(fmt::format("{} {}", tenant.name, latency_statistics.at(statistic_shown(best))));
  }
  return titles;
}

std::vector<std::string> comparison_cells(const Comparison::Entry& entry) {
  const Result& result = entry.result;
  const auto targets = [&result](bool met) {
    return std::ranges::count(result.tenants, std::optional(met), &TenantResult::target_met);
  };
  std::vector<std::string> cells{
      targets(true) + targets(false) > 0 ? fmt::format("{} of {}", targets(true), targets(true) + targets(false)) : "",
      result.deadline_misses ? fmt::to_string(*result.deadline_misses) : "",
      std::isfinite(entry.score) ? fmt::format("{:#.4g}", entry.score) : "-",
      format_ratio(result.simtbs ? result.simtbs->antt : result.antt), format_ratio(result.fairness)};
  const Statistic::Index statistic = statistic_shown(entry);
  for (const TenantResult& tenant : result.tenants) {
    cells.push_back(tenant.starved
                        ? "starves"
                        : (tenant.overloaded ? "growing: " : "") + format_time(tenant.latency.at(statistic)));
  }
  return cells;
}

}  // namespace roofshare::cli
