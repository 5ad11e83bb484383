#include "experiments/space/fields.hpp"

#include <algorithm>

#include "traces/results/figures.hpp"

namespace roofshare {
namespace {

double worst_p99_ratio(const Scenario& scenario, const Result& result) {
  double worst = 0;
  for (std::size_t i = 0; i < result.tenants.size(); ++i) {
    const TenantResult& tenant = result.tenants[i];
    const Seconds yardstick = scenario.tenants[i].target[Statistic::p99].value_or(tenant.solo);
    worst = std::max(worst, tenant.starved ? never.value : tenant.latency[Statistic::p99] / yardstick);
  }
  return worst;
}

}  // namespace

double field_value(const Scenario& scenario, const Result& result, std::string_view path, const Origin& origin) {
  if (path == worst_tail) return worst_p99_ratio(scenario, result);
  std::optional<double> value;
  for_each_figure(result, [&](const Figure& figure) {
    if (path.ends_with(figure.name) && figure.path() == path) value = figure.value;
  });
  if (value) return *value;
  std::vector<std::string> paths{std::string(worst_tail)};
  for_each_figure(result, [&paths](const Figure& figure) { paths.push_back(figure.path()); });
  throw InputError(origin, unknown_word("field", path, {paths.begin(), paths.end()}));
}

std::string_view usual_field(const Scenario& scenario) {
  if (scenario.table) return "simtbs.antt_queued";
  return std::ranges::any_of(scenario.tenants, is_open) ? worst_tail : "stp";
}

bool more_is_better(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('.') + 1);
  constexpr std::array<std::string_view, 10> gains{"kernels_done", "blocks_per_tick", "stp",      "fairness",
                                                   "launches",     "blocks",          "requests", "throughput_per_s",
                                                   "target_met",   "sms_granted"};
  return path.starts_with("utilization.") || std::ranges::count(gains, name) > 0;
}

}  // namespace roofshare
