#include <fmt/format.h>

#include "experiments/cli/command.hpp"
#include "experiments/conformance/conformance.hpp"
#include "sim/policy_guard.hpp"
#include "traces/results/text_table.hpp"
#include "traces/scenario/sections.hpp"

namespace roofshare::cli {
namespace {

void declare_conform(options::options_description& description) {
  description.add_options()                                                     //
      ("scenarios", one("N"), "for each technique of preemption; default 200")  //
      ("seed", one("N"), "of the first scenario; default 1000");
}

void do_conform(const Call& call) {
  ConformanceOptions options;
  if (call.has("scenarios")) options.scenarios = Value{*call.node("scenarios"), "scenarios"}.count();
  if (call.has("seed")) options.first_seed = Value{*call.node("seed"), "seed"}.count(0);

  Json json{{"conforms", true}, {"results", Json::array()}};
  TextTable table({"<policy", "passed", "refused", "faults"});
  std::vector<std::string> faults;
  for (const PolicyChoice& policy : with_each_technique(read_policy(parse_value(call.operands.front(), {})))) {
    const Conformance report = check_conformance(policy, options);
    if (report.refused == options.scenarios) throw InputError("every scenario is refused: " + report.first_refusal);
    Json& row = json["results"].emplace_back(Json{
        {"policy", label(policy)}, {"passed", report.passed}, {"refused", report.refused}, {"faults", Json::array()}});
    for (const auto& [seed, scenario, cause] : report.faults) {
      row["faults"].push_back({{"seed", seed}, {"scenario", scenario}, {"cause", cause}});
      faults.push_back(fmt::format("{}, seed {}, with {}: {}", label(policy), seed, scenario, cause));
    }
    table.add({label(policy), fmt::to_string(report.passed), fmt::to_string(report.refused),
               fmt::to_string(report.faults.size())});
  }
  json["conforms"] = faults.empty();
  call.answer(json, table.text() + (faults.empty() ? "\nIt conforms.\n" : ""));
  if (!faults.empty()) throw PolicyError(fmt::format("it does not conform:\n{}", fmt::join(faults, "\n")));
}

}  // namespace

const Command conform_command{
    "conform",
    "Hold a policy to the conformance suite",
    "POLICY [OPTIONS]",
    R"(It runs small seeded scenarios with a little of everything. Each must end, starve nobody, run every block once within
the hardware's limits, and end in the same way a second time. If one does not, the exit status is 1.

  LD_PRELOAD=./libmine.so roofshare conform mine
)",
    1,
    1,
    declare_conform,
    do_conform};

}  // namespace roofshare::cli
