#include "experiments/conformance/conformance.hpp"

#include <fmt/format.h>

#include <numeric>

#include "experiments/conformance/auditor.hpp"
#include "sim/simulator.hpp"

namespace roofshare {
namespace {

constexpr std::size_t most_faults = 3;

void check_causes(const TenantResult& tenant) {
  const TimeSplit& time = tenant.time;
  const double latency = tenant.latency[Statistic::mean].value;
  const auto sum = [](const auto& times) { return std::accumulate(times.begin(), times.end(), Seconds{}); };
  expect(nearly_equal(sum(time.by_cause).value, latency, 1e-9) &&
             std::ranges::min(time.by_cause).value >= -1e-9 * latency &&
             nearly_equal(time.contention_on.sum(), time.by_cause[Cause::contention].value, 1e-9) &&
             sum(time.waiting_behind) <= time.by_cause[Cause::waiting] * audit_slack,
         "the causes of a tenant's latency do not add up");
}

void audit(const Scenario& scenario, Simulator& simulator, Conformance& report) {
  Auditor auditor(scenario);
  const Result watched = simulator.run(scenario, {.observer = &auditor});
  for (const TenantResult& tenant : watched.tenants) {
    if (tenant.starved) throw Breach(fmt::format("tenant '{}' starves while the others go on", tenant.name));
  }
  expect(watched.blocks == auditor.blocks, "the result counts other blocks than have run");
  const Utilization& use = watched.utilization;
  expect(use.resource.maxCoeff() <= audit_slack && use.occupancy <= use.sm_active * audit_slack &&
             use.sm_active <= use.busy * audit_slack,
         "a utilisation is more than it can be");
  expect(nearly_equal(watched.preemptions.moved.value, auditor.moved.value), "the bytes moved do not add up");
  expect(auditor.saw_spread ||
             std::abs((watched.preemptions.lost_work - auditor.work_done_twice) / watched.makespan) < 1e-6,
         "the work lost does not add up");
  report.preemptions += watched.preemptions.count;
  report.interrupted_saves += auditor.interrupted_saves;
  report.interrupted_restores += auditor.interrupted_restores;

  // Unwatched, the engine takes short cuts, which must lead to the same place.
  const Result& result = simulator.run(scenario);
  expect(nearly_equal(result.makespan.value, watched.makespan.value) &&
             nearly_equal(result.utilization.busy, watched.utilization.busy) &&
             nearly_equal(result.preemptions.mean_latency.value, watched.preemptions.mean_latency.value),
         "a second run ends otherwise: the policy keeps state between runs, draws without a seed, or breaks a tie by a "
         "rounding error");
  for (const TenantResult& tenant : result.tenants) check_causes(tenant);
}

std::string in_brief(const Scenario& scenario) {
  std::vector<std::string> tenants;
  tenants.reserve(scenario.tenants.size());
  for (const Tenant& tenant : scenario.tenants) {
    tenants.push_back(fmt::format("'{}' ({})", tenant.name,
                                  is_closed(tenant) ? "closed"
                                  : is_open(tenant) ? "open"
                                                    : "one request"));
  }
  return fmt::format("{} on {} SMs", fmt::join(tenants, ", "), scenario.device.sms);
}

}  // namespace

Conformance check_conformance(const PolicyChoice& policy, const ConformanceOptions& options) {
  Conformance report;
  Simulator simulator;
  for (int i = 0; i < options.scenarios && report.faults.size() < most_faults; ++i) {
    const std::uint64_t seed = options.first_seed + i;
    const Scenario scenario = varied_scenario(seed, policy, options.late_flushes);
    try {
      audit(scenario, simulator, report);
      ++report.passed;
    } catch (const InputError& error) {
      if (report.refused++ == 0) report.first_refusal = error.cause();
    } catch (const PolicyError& error) {
      report.faults.push_back({seed, in_brief(scenario), error.what()});
    }
  }
  return report;
}

std::vector<PolicyChoice> with_each_technique(const PolicyChoice& policy) {
  const bool preempts = std::ranges::count(find_policy(policy.name).parameters, "preemption", &Parameter::name) > 0;
  if (!preempts || policy.words.contains("preemption")) return {policy};
  std::vector<PolicyChoice> all;
  for (const std::string_view technique : technique_names) all.emplace_back(policy).words["preemption"] = technique;
  all.emplace_back(policy).words.insert({{"preemption", "dual-kernel"}, {"allocator", "first-fit"}});
  return all;
}

std::string label(const PolicyChoice& policy) {
  std::string text = policy.name;
  for (const auto& [parameter, word] : policy.words) (text += ' ') += word;
  return text;
}

}  // namespace roofshare
