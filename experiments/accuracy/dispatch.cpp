#include "experiments/accuracy/dispatch.hpp"

#include <map>

#include "sim/simulator.hpp"
#include "traces/measurements/readers.hpp"
#include "traces/scenario/sections.hpp"

namespace roofshare {
namespace {

/// The fastest that a host launches.
constexpr Seconds launch_interval = 4.0_us;
constexpr double last_fifth = 0.8;

Tenant tenant_of(const NodePtr& kernel, Seconds start) {
  return {.workload = std::make_shared<const Workload>(read_steps({*list_node(kernel, kernel->origin), "kernels"})),
          .start = start};
}

struct Outcome {
  std::size_t band;
  bool late;
};

Outcome outcome_of(const KernelPair& pair, Simulator& simulator) {
  const Scenario scenario{.device = read_device({*scalar_node(pair.device, pair.first->origin), "gpu"}),
                          .tenants = {tenant_of(pair.first, {}), tenant_of(pair.second, launch_interval)}};
  const std::vector<TenantResult>& tenants = simulator.run(scenario).tenants;
  const auto& first = std::get<Kernel>(scenario.tenants.front().workload->front().action);
  const std::int64_t waves =
      first.blocks / (occupancy(scenario.device.sm, first.shape).blocks_per_sm * scenario.device.sms);
  return {waves < 1   ? 0U
          : waves < 4 ? 1U
                      : 2U,
          tenants[1].start - tenants[0].start >= last_fifth * (tenants[0].finish - tenants[0].start)};
}

}  // namespace

std::vector<DispatchScore> score_dispatch(std::span<const KernelPair> pairs) {
  std::vector<DispatchScore> scores{{"under 1"}, {"1 to 4"}, {"4 or more"}};
  std::map<std::pair<NodePtr, NodePtr>, Outcome> outcomes;
  Simulator simulator;
  for (const KernelPair& pair : pairs) {
    const auto [outcome, is_new] = outcomes.try_emplace({pair.first, pair.second});
    if (is_new) outcome->second = outcome_of(pair, simulator);
    const auto [band, predicted] = outcome->second;
    const bool measured = pair.offset >= last_fifth * pair.first_time;
    DispatchScore& score = scores[band];
    ++score.runs;
    score.late_measured += measured ? 1 : 0;
    score.late_predicted += predicted ? 1 : 0;
    score.agreeing += measured == predicted ? 1 : 0;
  }
  std::erase_if(scores, [](const DispatchScore& score) { return score.runs == 0; });
  return scores;
}

}  // namespace roofshare
