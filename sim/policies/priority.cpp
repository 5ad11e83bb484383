// Fixed priorities: a kernel takes SMs from those of lower priority. Equals go first come, first served.
#include "sim/policies/common.hpp"
#include "sim/policies/preemptive.hpp"

namespace roofshare {
namespace {

std::unique_ptr<Policy> start(const Scenario& scenario, Orders& orders) {
  orders.preemption = preemptive::chosen_in(scenario);
  rank_by_priority(scenario, orders);
  return nullptr;
}

const PolicyRegistration registration{{.name = "priority",
                                       .summary = "Fixed priorities, with preemption",
                                       .parameters = preemptive::parameters(),
                                       .tenant_keys = {"priority", "idempotent", "block_spread"},
                                       .start = start,
                                       .uses = preemptive::uses}};

}  // namespace
}  // namespace roofshare
