#include "experiments/lessons/grade.hpp"

#include <fmt/format.h>

#include "experiments/search/search.hpp"

namespace roofshare {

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
  GradedWorkload graded{seed, antt_under(policy)};

  Search search(document, parse_value("{schedule: [order, partition], minimize: antt, evaluations: 3000}", origin));
  const Search::Answer best = search.run(1).answers.front();
  graded.best_antt = best.result.antt;
  graded.best_by = best.schedule;
  for (const char* other :
       {"streams", "spatial", "smk", "warped-slicer", "lookahead", "srtf", "srtf:preemption=switch"}) {
    if (const double antt = antt_under(other); antt < graded.best_antt * (1 - 1e-9))
      graded = {seed, graded.antt, antt, other};
  }
  return graded;
}

}  // namespace roofshare
