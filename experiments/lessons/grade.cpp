#include "experiments/lessons/grade.hpp"

#include <fmt/format.h>

#include <numeric>

#include "experiments/space/space.hpp"
#include "models/random.hpp"
#include "sim/simulator.hpp"

namespace roofshare {
namespace {

/// An SM of toy holds so many of the graded kernels' blocks.
constexpr std::size_t graded_blocks_per_sm = 4;

/// Tries every order of the tenants, with every limit on the blocks that each but the last may have on an SM.
void try_fixed_schedules(const Scenario& scenario, Simulator& simulator, GradedWorkload& graded) {
  const std::size_t tenants = scenario.tenants.size();
  const std::vector sizes(tenants - 1, graded_blocks_per_sm);
  std::vector<std::size_t> order(tenants);
  std::iota(order.begin(), order.end(), 0);
  std::vector<KernelOrder> orders(tenants);
  Point fewer;
  do {
    for (std::size_t number = 0; static_cast<double>(number) < grid_size(sizes); ++number) {
      point_in_grid(number, sizes, fewer);
      fewer.push_back(0);
      for (std::size_t place = 0; place < tenants; ++place)
        orders[order[place]] = {.rank = static_cast<double>(place),
                                .limit = static_cast<int>(graded_blocks_per_sm - fewer[place])};
      const double antt = simulator.run(scenario, {.kernel_orders = orders}).antt;
      if (antt >= graded.best_antt * (1 - 1e-9)) continue;
      graded.best_antt = antt;
      graded.best_by = "order and limits:";
      for (const std::size_t tenant : order)
        graded.best_by += fmt::format(" {}={}", scenario.tenants[tenant].name, orders[tenant].limit);
    }
  } while (std::ranges::next_permutation(order).found);
}

}  // namespace

std::string graded_scenario(std::uint64_t seed) {
  RandomBits random(seed);
  std::string text = "device: toy\ntenants:\n";
  for (const char name : std::string_view("abcd")) {
    text += fmt::format("  - name: {}\n    kernels:\n", name);
    const bool computes = random() % 2 == 0;
    const double milliseconds = random.log_uniform(0.5, 6);
    for (std::uint64_t kernels = 1 + random() % 3; kernels > 0; --kernels) {
      const std::uint64_t blocks = 16 * (2 + random() % 12);
      const double busy = milliseconds * random.log_uniform(0.7, 1.4);
      const double idle = busy * random.log_uniform(0.05, 0.3);
      // In a millisecond, toy does 4 GFLOP or moves 400 MB.
      text += fmt::format("      - {{blocks: {}, threads: 512, flops: {:.2f}GFLOP, bytes: {:.0f}MB}}\n", blocks,
                          4 * (computes ? busy : idle), 400 * (computes ? idle : busy));
    }
  }
  return text;
}

GradedWorkload grade(const std::string& policy, std::uint64_t seed) {
  const Origin origin = origin_in(fmt::format("workload {}", seed));
  const ScenarioDocument document = scenario_from(parse_document(graded_scenario(seed), origin));
  ScenarioReader reader(document);
  Simulator simulator;
  const auto antt_under = [&](const std::string& name) {
    ScenarioDocument edited = document;
    edited.apply_options({}, name, {});
    return simulator.run(reader.read(edited.root)).antt;
  };
  GradedWorkload graded{seed, antt_under(policy), never.value};
  try_fixed_schedules(reader.read(document.root), simulator, graded);
  for (const char* other :
       {"streams", "spatial", "smk", "warped-slicer", "lookahead", "srtf", "srtf:preemption=switch"}) {
    if (const double antt = antt_under(other); antt < graded.best_antt * (1 - 1e-9))
      graded = {seed, graded.antt, antt, other};
  }
  return graded;
}

}  // namespace roofshare
