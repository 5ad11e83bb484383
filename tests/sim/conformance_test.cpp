// What must hold under every registered policy, whatever it decides.
#include "sim/policy.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/random_scenarios.hpp"

namespace roofshare::testing {
namespace {

Technique technique_in(const Scenario& scenario) {
  Orders orders;
  orders.reset(scenario.device.sms, std::vector(scenario.tenants.size(), 1));
  start_policy(scenario, orders);
  return orders.eviction().value_or(Preemption{Technique::none}).technique;
}

}  // namespace

TEST_CASE("Every policy runs each block once, within the hardware's limits and in stream order", "[conformance]") {
  for (const PolicyChoice& policy : every_policy()) {
    CAPTURE(label(policy));
    const int scenarios = policy.words.empty() ? 200 : 100;
    const Conformance report = check_conformance(policy, {1000, scenarios, late_flushes_under(policy)});
    for (const auto& [seed, scenario, cause] : report.faults) FAIL_CHECK("seed " << seed << ": " << cause);
    CHECK(report.passed == scenarios);

    // The scenarios must reach what they are meant to test.
    const Technique technique = technique_in(varied_scenario(3, policy));
    CHECK((report.preemptions > 0) == (technique != Technique::none));
    // Those that go by epochs seldom change their minds within one save.
    if (!policy.words.contains("preemption") || policy.name == "roofline" || policy.name == "cd-search") continue;
    const bool moves_state = technique == Technique::context_switch || Preemption{technique}.aims_at_bound();
    CHECK((report.interrupted_saves > 0) == moves_state);
    CHECK((report.interrupted_restores > 0) == moves_state);
  }
}

}  // namespace roofshare::testing
