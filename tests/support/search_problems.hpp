#pragma once

#include <fmt/format.h>

#include "experiments/search/search.hpp"
#include "tests/support/random_scenarios.hpp"

namespace roofshare::testing {

/// A search of 5,000 to 8,500 points over tenants of two random kernels each. The seed picks one of five kinds.
inline std::unique_ptr<Search> search_problem(std::uint64_t seed) {
  Random random(seed);
  const auto tenants = [&random](int count) {
    std::string text;
    for (char name = 'a'; name < 'a' + count; ++name) {
      text += fmt::format("{{name: {}, kernels: [", name);
      for (int kernel = 0; kernel < 2; ++kernel) {
        const double blocks = random.log_uniform(20, 4000);
        const int threads = random.pick({128, 256, 512});
        const int registers = random.pick({32, 64, 96});
        const double flops = random.log_uniform(1e8, 1e10);
        text += fmt::format("{{blocks: {:.0f}, threads: {}, registers: {}, flops: {:.0f}, bytes: {:.0f}}},", blocks,
                            threads, registers, flops, random.log_uniform(1e7, 1e9));
      }
      text += "]},";
    }
    return text;
  };
  const std::string goal = random.pick({"minimize: makespan_s", "minimize: antt", "maximize: stp"});
  struct Kind {
    std::string_view policy;
    int tenants;
    std::string plan;
  };
  const std::array kinds{
      Kind{"mps", 3,
           "vary: {tenants.a.share: '5%:100%:5%', tenants.b.share: '5%:100%:5%', tenants.c.share: '5%:100%:5%'}, " +
               goal},
      Kind{"green", 3,
           "vary: {tenants.a.sms: '4:100:2', tenants.b.sms: '4:100:2', tenants.c.start: '0us:200us:100us'}, " + goal},
      Kind{"streams", 7, "schedule: order, " + goal}, Kind{"mps", 4, "schedule: [order, pairing], " + goal},
      Kind{"mps", 3,
           "vary: {device.sms: '8:160:2', device.dram_bandwidth: '200GB/s:4000GB/s:50GB/s'}, minimize: makespan_s, "
           "subject_to: "
           "['utilization.dram>=40%', 'utilization.occupancy>=25%']"}};
  const Kind& kind = kinds.at(seed % kinds.size());
  const NodePtr root =
      parse_value(fmt::format("{{device: a100, policy: {}, tenants: [{}]}}", kind.policy, tenants(kind.tenants)), {});
  return std::make_unique<Search>(ScenarioDocument{root, root, {}}, parse_value("{" + kind.plan + "}", {}));
}

}  // namespace roofshare::testing
