#include "sim/policy_guard.hpp"

#include <fmt/format.h>

#include <cmath>

namespace roofshare {
namespace {

// Far more than any policy needs that is getting somewhere.
constexpr int most_decisions_at_instant = 100'000;
constexpr int most_idle_timers = 200'000;

std::string why_it_waits(std::size_t tenant, const View& view, const Orders& orders) {
  if (view.tenants[tenant].is_new()) return "its request is never admitted";
  const Partition& partition = orders.partitions[orders.tenants[tenant].partition];
  if (!partition.switched_in) return "its partition is never switched in";
  for (int stream = orders.first_stream(tenant); stream < orders.first_stream(tenant + 1); ++stream) {
    if (view.kernels[stream].kernel == nullptr) continue;
    const KernelOrder& order = orders.kernel(stream);
    if ((order.sms & sm_window(0, partition.sms, partition.sms)).none()) return "its kernel is given no SM";
    bool any_room = false;
    for (int sm = 0; sm < partition.sms; ++sm) any_room |= order.sms[sm] && order.limit_on(sm) > 0;
    if (!any_room) return "its kernel has a limit of 0 blocks on each of its SMs";
  }
  return "";
}

}  // namespace

void PolicyGuard::fail(Seconds now, std::string_view fault) const {
  throw PolicyError(fmt::format("policy '{}', at {:.6g} s, {}", scenario_->policy.name, now.value, fault));
}

void PolicyGuard::check_first(const Scenario& scenario, const Orders& orders) {
  scenario_ = &scenario;
  last_decision_ = last_busy_ = {};
  decisions_at_instant_ = idle_timers_ = 0;
  if (orders.tenants.size() != scenario.tenants.size()) fail({}, "changes the number of tenants");
  if (orders.partitions.empty() || orders.partitions.size() > max_tenants) {
    fail({}, fmt::format("makes {} partitions, where there may be 1 to {}", orders.partitions.size(), max_tenants));
  }
  for (const auto& [sms, memory_share, switched_in] : orders.partitions) {
    if (sms >= 1 && sms <= scenario.device.sms && memory_share >= 1e-9 && memory_share <= 1) continue;
    fail({}, fmt::format("makes a partition of {} SMs and {:.4g}% of the memory system, where {} has {} SMs", sms,
                         100 * memory_share, scenario.device.name, scenario.device.sms));
  }
  for (std::size_t i = 0; i < orders.tenants.size(); ++i) {
    if (const int partition = orders.tenants[i].partition; partition < 0 || partition >= std::ssize(orders.partitions))
      fail({}, fmt::format("puts '{}' in partition {}, which does not exist", scenario.tenants[i].name, partition));
  }
  if (std::ranges::count(
          std::array{orders.preemption.has_value(), orders.unit_cap != UnitCap::none, orders.swaps_excess}, true) > 1) {
    fail({}, "orders more than one of preemption, unit_cap and swaps_excess");
  }
  if (orders.preemption && !(orders.preemption->latency_bound >= Seconds{})) fail({}, "gives a latency_bound below 0");
  check_partitions({}, orders);
  first_.copy_layout(orders);
}

void PolicyGuard::check_decision(Seconds now, const Orders& orders) {
  if (!orders.has_layout_of(first_)) {
    fail(now,
         "changes what is fixed once the run has started: the partitions and their tenants, preemption, unit_cap, "
         "swaps_excess or one_process");
  }
  check_partitions(now, orders);
  decisions_at_instant_ = std::exchange(last_decision_, now) == now ? decisions_at_instant_ + 1 : 0;
  if (decisions_at_instant_ > most_decisions_at_instant) {
    fail(now, orders.timer <= now ? "keeps setting a timer that is already due; it is a date, and not a delay"
                                  : "keeps changing its mind, so that no time passes");
  }
}

void PolicyGuard::check_partitions(Seconds now, const Orders& orders) const {
  int sms = 0;
  double memory = 0;
  for (const Partition& partition : orders.partitions) {
    if (!partition.switched_in) continue;
    sms += partition.sms;
    memory += partition.memory_share;
  }
  if (sms > scenario_->device.sms || memory > 1 + 1e-9) {
    fail(now,
         fmt::format("oversubscribes {}: the partitions that are switched in take {} of its {} SMs, and {:.4g}% of "
                     "its memory system",
                     scenario_->device.name, sms, scenario_->device.sms, 100 * memory));
  }
  if (std::isnan(orders.timer.value)) fail(now, "sets a timer that is not a number");
}

void PolicyGuard::check_kernels(Seconds now, const Orders& orders) const {
  for (int stream = 0; stream < orders.first_stream(orders.tenants.size()); ++stream) {
    const KernelOrder& order = orders.kernel(stream);
    if (std::isnan(order.rank)) fail(now, "gives a rank that is not a number");
    if (order.limit < 0 || std::ranges::any_of(order.limits_by_sm, [](int limit) { return limit < 0; }))
      fail(now, "gives a limit below 0");
    if (orders.preemption && !order.limits_by_sm.empty()) fail(now, "gives limits_by_sm under preemption");
  }
}

void PolicyGuard::check_progress(Seconds busy, const View& view, const Orders& orders) {
  idle_timers_ = std::exchange(last_busy_, busy) == busy ? idle_timers_ + 1 : 0;
  if (idle_timers_ > most_idle_timers) report_stall(view, orders);
}

void PolicyGuard::report_stall(const View& view, const Orders& orders) const {
  for (std::size_t tenant = 0; tenant < view.tenants.size(); ++tenant) {
    const std::string why = view.tenants[tenant].finished ? "" : why_it_waits(tenant, view, orders);
    if (!why.empty()) fail(view.now, fmt::format("starves '{}': {}", scenario_->tenants[tenant].name, why));
  }
  fail(view.now, "leaves work that can never start");
}

}  // namespace roofshare
