// The library as another project uses it: read a scenario, change it, run it again and again, and add a policy.
#include <cmath>
#include <iostream>

#include "experiments/conformance/conformance.hpp"
#include "sim/simulator.hpp"
#include "traces/scenario/reader.hpp"

namespace {

using namespace roofshare;

std::unique_ptr<Policy> one_sm_each(const Scenario& scenario, Orders& orders) {
  for (std::size_t tenant = 0; tenant < scenario.tenants.size(); ++tenant) {
    for (KernelOrder& order : orders.change_kernels_of(tenant))
      order.sms = sm_window(static_cast<int>(tenant), 1, scenario.device.sms);
  }
  return nullptr;
}

const PolicyRegistration own_policy{{.name = "one-each", .summary = "One SM for each tenant", .start = one_sm_each}};

}  // namespace

int main(int argc, char** argv) try {
  Scenario scenario = read_scenario({argv + 1, argv + argc});
  Simulator simulator;
  // In neighbours.yaml, the first tenant is compute-bound on a device of four SMs.
  const auto is_slowed_as_on = [&](int sms) {
    const double slowdown = simulator.run(scenario).tenants[0].slowdown;
    std::cout << scenario.policy.name << ": slowdown " << slowdown << "\n";
    return std::abs(slowdown - 4.0 / sms) < 1e-9;
  };
  for (const int sms : {1, 2}) {
    scenario.tenants[0].sms = sms;
    if (!is_slowed_as_on(sms)) return 1;
  }
  scenario.policy.name = "one-each";
  return is_slowed_as_on(1) && check_conformance(scenario.policy, {.scenarios = 50}).passed == 50 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 2;
}
