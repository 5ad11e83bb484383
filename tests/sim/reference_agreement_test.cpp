// Do cohorts, jumps and merging give the schedule that simulating every block gives?
#include <fmt/format.h>

#include <numeric>

#include "sim/simulator.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/random_scenarios.hpp"
#include "tests/support/reference.hpp"

namespace roofshare::testing {
namespace {

double quantile(std::vector<double> values, double part) {
  std::ranges::sort(values);
  return values[static_cast<std::size_t>(part * static_cast<double>(values.size() - 1))];
}

double error(double value, double reference) { return std::abs(value / reference - 1); }

void check_merged_agreement(int scenarios, int sms) {
  Simulator simulator;
  std::vector<double> makespan;
  std::vector<double> latency;
  for (int seed = 0; seed < scenarios; ++seed) {
    const Scenario scenario = mixing_scenario(seed, sms);
    const Result& result = simulator.run(scenario, {.merge = true});
    const ReferenceResult reference = simulate_block_by_block(scenario);
    makespan.push_back(error(result.makespan.value, reference.makespan.value));
    for (std::size_t i = 0; i < result.tenants.size(); ++i) {
      latency.push_back(error(result.tenants[i].latency[Statistic::mean].value, reference.tenants[i].mean_latency()));
    }
  }
  fmt::print(
      "merged, {} scenarios on {} SMs: makespan error {:.3f}% median, {:.2f}% p95; latency error {:.3f}% median\n",
      scenarios, sms, 100 * quantile(makespan, 0.5), 100 * quantile(makespan, 0.95), 100 * quantile(latency, 0.5));
  CHECK(quantile(makespan, 0.5) <= 0.005);
  CHECK(quantile(makespan, 0.95) <= 0.03);
  CHECK(quantile(latency, 0.5) <= 0.01);
  CHECK(quantile(makespan, 1) > 1e-6);  // Or nothing was merged.
}

void check_preemptions(const Result& result, const ReferenceResult& reference, int sms) {
  const Preemptions& preemptions = result.preemptions;
  // Short times are differences of dates, so their errors go by the makespan.
  const auto close_to = [&result](Seconds time) {
    return exactly(time.value, 1e-6).margin(1e-6 * result.makespan.value);
  };
  CHECK(preemptions.count == reference.preemptions);
  Seconds sum;
  Seconds longest;
  for (const Seconds latency : reference.preemption_latencies) {
    sum += latency;
    longest = std::max(longest, latency);
  }
  CHECK(preemptions.mean_latency.value * static_cast<double>(preemptions.count) == close_to(sum));
  CHECK(preemptions.max_latency.value == close_to(longest));
  CHECK(preemptions.lost_work.value == close_to(reference.lost_work));
  CHECK(preemptions.taken.value / sms == close_to(reference.taken / sms));
  CHECK(preemptions.taken.value * preemptions.utilization.value_or(0) / sms == close_to(reference.taken_in_use / sms));
  CHECK(preemptions.fragmentation.value_or(0) * result.makespan.value == close_to(reference.fragmented / sms));
}

void check_exact_agreement(const PolicyChoice& policy, int first_seed, int seeds) {
  Simulator simulator;
  for (int seed = first_seed; seed < first_seed + seeds; ++seed) {
    CAPTURE(label(policy), seed);
    Scenario scenario = varied_scenario(seed, policy, late_flushes_under(policy));
    if (seed % 10 == 9) scenario.tenants.front().kernel_slice = seed % 20 == 9 ? KernelSlice{40.0_us} : KernelSlice{50};
    const Result& result = simulator.run(scenario, {.merge = false});
    const ReferenceResult reference = simulate_block_by_block(scenario);
    CHECK(result.makespan.value == exactly(reference.makespan.value, 1e-6));
    CHECK(result.launches == reference.launches);
    CHECK(result.utilization.sm_active == exactly(reference.sm_active, 1e-6));
    CHECK(result.utilization.occupancy == exactly(reference.occupancy, 1e-6));
    check_preemptions(result, reference, scenario.device.sms);
    for (std::size_t i = 0; i < result.tenants.size(); ++i) {
      const TenantResult& tenant = result.tenants[i];
      CHECK(tenant.requests == reference.tenants[i].requests);
      CHECK(tenant.start.value == exactly(reference.tenants[i].start.value, 1e-6));
      CHECK(tenant.latency[Statistic::mean].value == exactly(reference.tenants[i].mean_latency(), 1e-6));
      CHECK(tenant.latency[Statistic::max].value ==
            exactly(std::ranges::max(reference.tenants[i].latencies).value, 1e-6));
    }
  }
}

}  // namespace

TEST_CASE("With merging off, the engine matches the reference simulator to 1e-6", "[reference][exact]") {
  for (const PolicyChoice& policy : every_policy()) check_exact_agreement(policy, 0, policy.words.empty() ? 250 : 100);
}

TEST_CASE("A thin grid that is piled onto one SM loses the same run of blocks as in the reference",
          "[reference][exact]") {
  for (const int seed : {3255, 3606, 3635}) {
    check_exact_agreement({.name = restless_policy, .words = {{"preemption", "dual-kernel"}}}, seed, 1);
  }
}

TEST_CASE("A block that is evicted as it is placed is not its tenant's start", "[reference][exact]") {
  for (const int seed : {4174, 20804}) {
    check_exact_agreement({.name = "priority", .words = {{"preemption", "ideal"}}}, seed, 1);
  }
}

TEST_CASE("A kernel is not run as if alone when a timer has just admitted another request", "[reference][exact]") {
  check_exact_agreement({"gpusched"}, 1354, 1);
}

TEST_CASE("With merging on, 1,000 schedules stay close to the reference simulator", "[reference]") {
  check_merged_agreement(1000, 16);
}

TEST_CASE("With merging on, schedules on a whole A100 stay close to the reference simulator", "[.][slow]") {
  check_merged_agreement(1000, 108);
}

TEST_CASE("With merging on, runs with many preemptions stay close to the reference simulator", "[reference]") {
  Simulator simulator;
  std::vector<double> latency;
  std::vector<double> preemption_latency;
  for (const PolicyChoice& policy : every_policy()) {
    if (policy.name != "priority") continue;
    for (int seed = 500; seed < 512; ++seed) {
      const Scenario scenario = preempting_scenario(seed, policy);
      const Result& result = simulator.run(scenario, {.merge = true});
      const ReferenceResult reference = simulate_block_by_block(scenario);
      for (std::size_t i = 0; i < result.tenants.size(); ++i) {
        latency.push_back(error(result.tenants[i].latency[Statistic::mean].value, reference.tenants[i].mean_latency()));
      }
      const Seconds sum =
          std::accumulate(reference.preemption_latencies.begin(), reference.preemption_latencies.end(), Seconds{});
      if (sum > Seconds{})
        preemption_latency.push_back(
            error(result.preemptions.mean_latency.value, sum.value / static_cast<double>(reference.preemptions)));
    }
  }
  fmt::print(
      "merged, preempting: latency error {:.3f}% median, {:.2f}% p95; preemption latency error {:.3f}% median, {:.1f}% "
      "p95\n",
      100 * quantile(latency, 0.5), 100 * quantile(latency, 0.95), 100 * quantile(preemption_latency, 0.5),
      100 * quantile(preemption_latency, 0.95));
  CHECK(quantile(latency, 0.5) <= 0.01);
  CHECK(quantile(latency, 0.95) <= 0.06);
  CHECK(quantile(preemption_latency, 0.5) <= 0.01);
  CHECK(quantile(latency, 1) > 1e-6);  // Or nothing was merged.
}

TEST_CASE("With merging on, the mean latency of a long run under load is within 6%", "[reference]") {
  Simulator simulator;
  double worst = 0;
  for (int seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    Scenario scenario = mixing_scenario(seed, 8);
    const Hertz at_60_percent_load{0.6 / simulator.run(scenario).makespan.value};
    for (Tenant& tenant : scenario.tenants) {
      tenant.arrivals = Poisson{at_60_percent_load};
      tenant.requests = 300;
    }
    const Result& result = simulator.run(scenario, {.merge = true});
    const ReferenceResult reference = simulate_block_by_block(scenario);
    for (std::size_t i = 0; i < result.tenants.size(); ++i) {
      worst =
          std::max(worst, error(result.tenants[i].latency[Statistic::mean].value, reference.tenants[i].mean_latency()));
    }
  }
  fmt::print("merged, long runs: worst error of a tenant's mean latency {:.2f}%\n", 100 * worst);
  CHECK(worst <= 0.06);
}

}  // namespace roofshare::testing
