#include "experiments/compare.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "experiments/space/fields.hpp"
#include "sim/simulator.hpp"

namespace roofshare {
namespace {

std::ptrdiff_t targets_missed(const Comparison& comparison, const Comparison::Entry& entry) {
  return comparison.targets_first
             ? std::ranges::count(entry.result.tenants, std::optional(false), &TenantResult::target_met)
             : 0;
}

/// Whether every tenant that misses a target would meet it if it were faster by `error`, but for `allowed` of them.
bool nearly_meets_targets(const Comparison::Entry& entry, double error, std::ptrdiff_t allowed) {
  for (std::size_t i = 0; i < entry.result.tenants.size(); ++i) {
    const TenantResult& tenant = entry.result.tenants[i];
    bool far_off = tenant.starved && tenant.target_met.has_value();
    for (std::size_t statistic = 0; statistic < latency_statistics.size(); ++statistic) {
      far_off |=
          tenant.latency.at(statistic) > entry.scenario.tenants[i].target.at(statistic).value_or(never) * (1 + error);
    }
    allowed -= far_off ? 1 : 0;
  }
  return allowed >= 0;
}

void mark_close_calls(Comparison& comparison, const Node& tenants) {
  for (Comparison::Entry& entry : comparison.ranked) {
    entry.model_error = known_error(tenants, entry.scenario, entry.result);
  }
  const Comparison::Entry& best = comparison.ranked.front();
  for (Comparison::Entry& entry : std::span(comparison.ranked).subspan(1)) {
    const double error = std::max(entry.model_error.error, best.model_error.error);
    const double behind = more_is_better(comparison.ranked_by) ? best.score - entry.score : entry.score - best.score;
    entry.close_to_best =
        tenants.entries.size() > 1 && error > 0 && behind <= error * best.score &&
        (!comparison.targets_first || nearly_meets_targets(entry, error, targets_missed(comparison, best)));
  }
}

void sort_by_score(Comparison& comparison) {
  const double sign = more_is_better(comparison.ranked_by) ? -1 : 1;
  for (Comparison::Entry& entry : comparison.ranked)
    entry.score = field_value(entry.scenario, entry.result, comparison.ranked_by, origin_in("--rank-by"));
  std::ranges::stable_sort(comparison.ranked, {}, [&](const Comparison::Entry& entry) {
    // As a float, so that rounding errors break no tie.
    return std::pair(targets_missed(comparison, entry),
                     static_cast<float>(std::isnan(entry.score) ? never.value : sign * entry.score));
  });
}

}  // namespace

std::vector<std::string> policies_to_compare(const Scenario& scenario, bool all) {
  const auto chosen = policy_names(scenario.table ? &PolicyInfo::is_of_simtbs
                                   : all          ? nullptr
                                                  : &PolicyInfo::compared_by_default);
  std::vector<std::string> names(chosen.begin(), chosen.end());
  // Sharing has to beat not sharing, and not merely equal it.
  std::stable_partition(names.begin(), names.end(), [](std::string_view name) { return name == "serial"; });
  return names;
}

void rank(Comparison& comparison, const ScenarioDocument& document, const std::string& rank_by) {
  const Comparison::Entry& any = comparison.ranked.front();
  comparison.ranked_by = rank_by.empty() ? std::string(usual_field(any.scenario)) : rank_by;
  comparison.targets_first = rank_by.empty() && std::ranges::any_of(any.result.tenants, [](const TenantResult& tenant) {
                               return tenant.target_met.has_value();
                             });
  sort_by_score(comparison);
  if (const NodePtr& tenants = document.root->find("tenants")) mark_close_calls(comparison, *tenants);
}

Comparison compare(const ScenarioDocument& document, ScenarioReader& reader, const std::vector<std::string>& policies,
                   const std::string& rank_by) {
  const Origin origin = origin_in("--policies");
  const KeyPath policy_key("policy", *document.root, origin);
  std::vector<Scenario> scenarios;
  scenarios.reserve(policies.size());
  for (const std::string& policy : policies) {
    scenarios.push_back(reader.read(policy_key.set(document.root, parse_value(policy, origin))));
  }
  document.check_settings_are_used(scenarios);

  Comparison comparison;
  Simulator simulator;
  std::optional<InputError> first_error;
  for (std::size_t i = 0; i < policies.size(); ++i) {
    try {
      comparison.ranked.push_back({policies[i], scenarios[i], simulator.run(scenarios[i])});
    } catch (const InputError& error) {
      comparison.skipped.push_back({policies[i], std::string(error.cause())});
      if (!first_error) first_error = error;
    }
  }
  if (comparison.ranked.empty()) throw InputError(first_error.value_or(InputError(origin, "no policy is named")));

  rank(comparison, document, rank_by);
  return comparison;
}

}  // namespace roofshare
