#pragma once

#include <fmt/format.h>

#include "experiments/search/search.hpp"
#include "tests/support/random_scenarios.hpp"

namespace roofshare::testing {

/// A search that may try 5% of its points, over tenants of two random kernels each. The seed picks one of five kinds.
/// A small one has 5,000 to 8,000 points, and a large one 26,000 to 47,000.
inline std::unique_ptr<Search> search_problem(std::uint64_t seed, bool large = false) {
  Random random(seed);
  const auto tenants = [&random](int count) {
    std::string text;
    for (const char name : std::string_view("abcdefgh").substr(0, count)) {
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
           fmt::format("vary: {{tenants.a.share: {0}, tenants.b.share: {0}, tenants.c.share: {0}}}, {1}",
                       large ? "'4%:100%:3%'" : "'5%:100%:5%'", goal)},
      Kind{"green", 3,
           fmt::format(
               "vary: {{tenants.a.sms: '4:100:2', tenants.b.sms: '4:100:2', tenants.c.start: '0us:200us:{}us'}}, {}",
               large ? 20 : 100, goal)},
      Kind{"streams", large ? 8 : 7, "schedule: order, " + goal},
      Kind{"mps", large ? 6 : 4, (large ? "schedule: pairing, " : "schedule: [order, pairing], ") + goal},
      Kind{"mps", 3,
           fmt::format("vary: {{device.sms: '8:160:{}', device.dram_bandwidth: '200GB/s:4000GB/s:{}GB/s'}}, minimize: "
                       "makespan_s, "
                       "subject_to: ['utilization.dram>=40%', 'utilization.occupancy>=25%']",
                       large ? 1 : 2, large ? 20 : 50)}};
  const Kind& kind = kinds.at(seed % kinds.size());
  const NodePtr root =
      parse_value(fmt::format("{{device: a100, policy: {}, tenants: [{}]}}", kind.policy, tenants(kind.tenants)), {});
  const ScenarioDocument document{root, root, {}};
  const double points = grid_size(Search(document, parse_value("{" + kind.plan + "}", {})).problem().sizes);
  return std::make_unique<Search>(
      document, parse_value(fmt::format("{{{}, evaluations: {}}}", kind.plan, std::floor(0.05 * points)), {}));
}

}  // namespace roofshare::testing
