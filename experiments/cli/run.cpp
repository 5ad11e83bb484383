#include "experiments/cli/command.hpp"
#include "sim/simulator.hpp"
#include "traces/results/summary.hpp"
#include "traces/scenario/reader.hpp"

namespace roofshare::cli {
namespace {

void run(const Call& call) {
  const ScenarioDocument document = scenario_document(call);
  ScenarioReader reader(document);
  const Scenario& scenario = reader.read(document.root);
  document.check_settings_are_used({&scenario, 1});
  call.note(reader.notes());
  const Result result = simulate(scenario);
  call.answer(to_json(scenario, result), summary(scenario, result));
}

}  // namespace

const Command run_command{
    "run",
    "Simulate one schedule, and say where each tenant's time goes",
    "SCENARIO | PROFILE... | WORKLOAD... [OPTIONS]",
    R"(Profiles and built-in workloads may stand in place of the scenario: each is a tenant that repeats its work.

  roofshare run serving.yaml --policy mps --set tenants.batch.share=30%
  roofshare run resnet.csv bert.csv --device a100 --policy timeslice:quantum=1ms
)",
    1,
    max_tenants,
    declare_scenario_options,
    run};

}  // namespace roofshare::cli
