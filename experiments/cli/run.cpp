#include <fmt/format.h>

#include "experiments/cli/command.hpp"
#include "sim/simulator.hpp"
#include "traces/results/summary.hpp"
#include "traces/scenario/reader.hpp"

namespace roofshare::cli {
namespace {

void declare_run(options::options_description& description) {
  declare_scenario_options(description);
  description.add_options()("fail-on-miss", "exit with status 1 if a deadline or a target is missed");
}

bool can_miss(const Tenant& tenant) {
  return deadline_of(tenant) != never || std::ranges::any_of(tenant.target, &std::optional<Seconds>::has_value);
}

void fail_on_miss(const Scenario& scenario, const Result& result) {
  std::vector<std::string> misses;
  for (std::size_t i = 0; i < result.tenants.size(); ++i) {
    const TenantResult& tenant = result.tenants[i];
    if (tenant.starved && can_miss(scenario.tenants[i])) {
      misses.push_back(fmt::format("'{}' starves", tenant.name));
      continue;
    }
    if (const std::int64_t late = tenant.deadline_misses.value_or(0); late > 0) {
      misses.push_back(fmt::format("'{}' missed {} of {} deadlines, by up to {}", tenant.name, late,
                                   std::max(late, tenant.requests), format_time(tenant.max_lateness)));
    }
    if (tenant.target_met == false) misses.push_back(fmt::format("'{}' missed its target", tenant.name));
  }
  if (!misses.empty()) throw std::runtime_error(fmt::to_string(fmt::join(misses, "; ")));
}

void do_run(const Call& call) {
  const ScenarioDocument document = scenario_document(call);
  ScenarioReader reader(document);
  const Scenario& scenario = reader.read(document.root);
  document.check_settings_are_used({&scenario, 1});
  if (call.has("fail-on-miss") && std::ranges::none_of(scenario.tenants, can_miss)) {
    throw InputError(origin_in("--fail-on-miss"), "no tenant has a 'deadline', a period or a 'target' to miss");
  }
  call.note(reader.notes());
  const Result result = simulate(scenario);
  call.answer(to_json(scenario, result), summary(scenario, result));
  if (call.has("fail-on-miss")) fail_on_miss(scenario, result);
}

}  // namespace

const Command run_command{
    "run",
    "Simulate one schedule, and say where each tenant's time goes",
    "SCENARIO | PROFILE... | WORKLOAD... [OPTIONS]",
    R"(Profiles and built-in workloads may stand in place of the scenario: each is a tenant that repeats its work.

  roofshare run serving.yaml --policy mps --set tenants.batch.share=30%
  roofshare run resnet.csv bert.csv --device a100 --policy timeslice:quantum=1ms
  roofshare run deadlines.yaml --policy edf:preemption=switch --fail-on-miss
)",
    1,
    max_tenants,
    declare_run,
    do_run};

}  // namespace roofshare::cli
