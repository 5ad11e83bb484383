// Do cohorts, jumps and merging give the schedule that simulating every block gives?
#include <fmt/format.h>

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

}  // namespace

TEST_CASE("With merging off, the engine matches the reference simulator to 1e-6", "[reference]") {
  Simulator simulator;
  for (const PolicyInfo& policy : policies()) {
    for (int seed = 0; seed < 250; ++seed) {
      CAPTURE(policy.name, seed);
      const Scenario scenario = varied_scenario(seed, std::string(policy.name));
      const Result& result = simulator.run(scenario, {.merge = false});
      const ReferenceResult reference = simulate_block_by_block(scenario);
      CHECK(result.makespan.value == exactly(reference.makespan.value, 1e-6));
      CHECK(result.launches == reference.launches);
      CHECK(result.utilization.sm_active == exactly(reference.sm_active, 1e-6));
      CHECK(result.utilization.occupancy == exactly(reference.occupancy, 1e-6));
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
}

TEST_CASE("With merging on, 1,000 schedules stay close to the reference simulator", "[reference]") {
  check_merged_agreement(1000, 16);
}

TEST_CASE("With merging on, schedules on a whole A100 stay close to the reference simulator", "[.][slow]") {
  check_merged_agreement(1000, 108);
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
