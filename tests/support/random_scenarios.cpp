#include "tests/support/random_scenarios.hpp"

#include "sim/policies/parts/preemptive.hpp"

namespace roofshare::testing {
namespace {

/// Draws new orders for each epoch from its number alone, and reverses the ranks once the first stream has placed its
/// blocks.
class Restless : public Policy {
 public:
  explicit Restless(const Scenario& scenario) : seed_(scenario.seed), sms_(scenario.device.sms) {}

  void decide(const View& view, Orders& orders) override {
    constexpr Seconds epoch_length = 137.0_us;
    const double epoch = std::floor(view.now / epoch_length + 1e-10);
    Random random(seed_ * 1'000'003 + static_cast<std::uint64_t>(epoch));
    // Under preemption, the reversal could evict those very blocks, and so undo itself for ever.
    const bool first_is_placed =
        !orders.preemption && view.kernels.front().kernel != nullptr && view.kernels.front().unplaced == 0;
    for (std::size_t stream = 0; stream < view.kernels.size(); ++stream) {
      KernelOrder& order = orders.change_kernel(stream);
      order = {static_cast<double>(random.integer(0, 2)),
               {},
               random.pick({1, 2, 3, unlimited}),
               random.pick({Placement::spread, Placement::pack})};
      for (int sm = 0; sm < sms_; ++sm) order.sms[sm] = random.chance(0.7);
      if (!orders.preemption) vary_further(random, order);
      if (first_is_placed) order.rank = -order.rank;
    }
    orders.timer = (epoch + 1) * epoch_length;
  }

 private:
  void vary_further(Random& random, KernelOrder& order) const {
    order.placement = static_cast<Placement>(random.integer(0, static_cast<int>(Placement::fullest)));
    order.limits_by_sm.resize(random.pick({0, 2, sms_}));
    for (int& limit : order.limits_by_sm) limit = random.pick({0, 1, 2, unlimited});
  }

  std::uint64_t seed_;
  int sms_;
};

std::unique_ptr<Policy> start_restless(const Scenario& scenario, Orders& orders) {
  orders.wake = {true, true, true};
  if (scenario.policy.words.contains("preemption")) orders.preemption = preemptive::chosen_in(scenario);
  if (!orders.preemption) {
    orders.swaps_excess = scenario.seed % 4 == 3;
    orders.unit_cap = static_cast<UnitCap>(scenario.seed % 4 % 3);
  }
  return std::make_unique<Restless>(scenario);
}

const PolicyRegistration registration{
    {.name = "restless", .summary = "For tests", .parameters = preemptive::parameters(), .start = start_restless}};

}  // namespace

std::vector<PolicyChoice> every_policy() {
  std::vector<PolicyChoice> all{{restless_policy}};
  for (const char* split : {"smart-even", "profile", "best"})
    all.push_back({.name = "spatial", .words = {{"split", split}}});
  for (const PolicyInfo& info : policies())
    std::ranges::move(with_each_technique({std::string(info.name)}), std::back_inserter(all));
  return all;
}

LateFlushes late_flushes_under(const PolicyChoice& policy) {
  return policy.name == restless_policy ? LateFlushes::avoided : LateFlushes::allowed;
}

Scenario preempting_scenario(std::uint64_t seed, const PolicyChoice& policy) {
  Random random(seed);
  Scenario scenario{.device = scaled("a100", 16), .policy = policy, .seed = seed};
  Workload background;
  while (background.size() < 3) {
    Kernel kernel = roofline_kernel(random, scenario.device, 60);
    std::get<RooflineWork>(kernel.work).total *= 30;
    kernel.idempotent = random.chance(0.5);
    background.push_back({kernel});
  }
  Kernel urgent = roofline_kernel(random, scenario.device, 2);
  if (seed % 2 == 0) {
    const std::int64_t before = std::exchange(urgent.blocks, random.integer(1, 8));
    std::get<RooflineWork>(urgent.work).total *= static_cast<double>(urgent.blocks) / static_cast<double>(before);
  }
  scenario.tenants = {
      {.name = "background", .workload = std::make_shared<const Workload>(background), .arrivals = Closed{}},
      {.name = "urgent",
       .workload = std::make_shared<const Workload>(Workload{{urgent}}),
       .arrivals = Poisson{Hertz{1000}},
       .requests = 100,
       .priority = 1}};
  return scenario;
}

Scenario mixing_scenario(std::uint64_t seed, int sms) {
  Random random(seed);
  Scenario scenario{.device = scaled("a100", sms), .policy = {random.pick({"streams", "mps", "mps"})}, .seed = seed};
  for (int i = random.integer(2, 4); i > 0; --i) {
    Workload workload;
    while (workload.size() < 4) {
      workload.push_back({roofline_kernel(random, scenario.device, seed % 2 == 0 ? 10 : 100)});
    }
    Tenant tenant{.name = std::to_string(i),
                  .workload = std::make_shared<const Workload>(workload),
                  .start = Seconds{random.uniform(0, 200e-6)}};
    if (random.chance(0.6)) tenant.share = random.uniform(0.2, 0.9);
    scenario.tenants.push_back(tenant);
  }
  return scenario;
}

}  // namespace roofshare::testing
