#include <fmt/format.h>

#include "experiments/cli/command.hpp"
#include "experiments/cli/host.hpp"
#include "experiments/cli/report_options.hpp"
#include "experiments/sweep/output_files.hpp"
#include "sim/simulator.hpp"
#include "traces/report/run_data.hpp"
#include "traces/results/summary.hpp"
#include "traces/scenario/reader.hpp"
#include "traces/timeline/terminal.hpp"
#include "traces/timeline/trace_writer.hpp"

namespace roofshare::cli {
namespace {

void declare_run(options::options_description& description) {
  declare_scenario_options(description);
  description.add_options()                                                                                         //
      ("at", many("KEY=VALUE"), "change a key as a point of a sweep does, even one that the policy does not read")  //
      ("tenant", many("NAME"), "run only these tenants, as a sweep's --mixes does; may be repeated")                //
      ("fail-on-miss", "exit with status 1 if a deadline or a target is missed")                                    //
      ("draw", "show a timeline in the terminal; a small run has one anyway")                                       //
      ("timeline", one("F.json"), "also write a Chrome trace, for Perfetto");
  declare_report(description);
  declare_window(description);
  description.add_options()("force", "overwrite those files if they exist");
}

bool can_miss(const Tenant& tenant) {
  return deadline_of(tenant) != never || std::ranges::any_of(tenant.target, &std::optional<Seconds>::has_value);
}

void fail_on_miss(const Scenario& scenario, const Result& result) {
  std::vector<std::string> misses;
  for (std::size_t i = 0; i < result.tenants.size(); ++i) {
    const TenantResult& tenant = result.tenants[i];
    if (tenant.starved && can_miss(scenario.tenants[i])) {
      misses.push_back(fmt::format("'{}' starves", tenant.name));
      continue;
    }
    if (const std::int64_t late = tenant.deadline_misses.value_or(0); late > 0) {
      misses.push_back(fmt::format("'{}' missed {} of {} deadlines, by up to {}", tenant.name, late,
                                   std::max(late, tenant.requests), format_time(tenant.max_lateness)));
    }
    if (tenant.target_met == false) misses.push_back(fmt::format("'{}' missed its target", tenant.name));
  }
  if (!misses.empty()) throw std::runtime_error(fmt::to_string(fmt::join(misses, "; ")));
}

void keep_named_tenants(const Call& call, Scenario& scenario) {
  const std::vector<std::string> wanted = call.texts("tenant");
  if (wanted.empty()) return;
  if (scenario.table) throw InputError(origin_in("--tenant"), "the kernels of a SimTBS file cannot be mixed");
  std::vector<std::string_view> names(scenario.tenants.size());
  std::ranges::transform(scenario.tenants, names.begin(), &Tenant::name);
  for (const std::string& name : wanted) {
    if (std::ranges::count(names, name) == 0)
      throw InputError(origin_in("--tenant"), unknown_word("tenant", name, names));
  }
  std::erase_if(scenario.tenants, [&wanted](const Tenant& it) { return std::ranges::count(wanted, it.name) == 0; });
}

/// Writes the files that are asked for, and returns any timeline for the terminal.
std::string draw(const Call& call, const Scenario& scenario, const Result& result, Report& report, TraceWriter* trace) {
  constexpr std::int64_t few_launches = 40;
  constexpr std::size_t few_tenants = 8;
  constexpr std::size_t pieces_in_terminal = 4000;
  const Window window = window_of(call);
  if (window.from >= result.makespan && call.has("window"))
    throw InputError(origin_in("--window"), "the run has ended by then, at " + format_time(result.makespan));
  const bool is_small = result.launches <= few_launches && scenario.tenants.size() <= few_tenants && !scenario.table;
  const bool in_terminal = !call.has("json") && call.host == nullptr && (is_small || call.has("draw"));
  std::optional<Digest> for_report;
  std::optional<Digest> for_terminal;
  std::vector<TimelineSink*> sinks;
  if (report) sinks.push_back(&for_report.emplace(scenario, window, pieces_in_report));
  if (in_terminal) sinks.push_back(&for_terminal.emplace(scenario, window, pieces_in_terminal));
  if (trace != nullptr) sinks.push_back(trace);
  // It is run again, so that asking for a picture changes no figure, even by rounding.
  if (!sinks.empty()) record(scenario, sinks);
  if (report) report.write({{"kind", "run"}, {"run", run_data(scenario, result, *for_report)}});
  if (trace != nullptr) trace->commit();
  return in_terminal ? terminal_timeline(scenario, *for_terminal, result.makespan) + "\n" : "";
}

void do_run(const Call& call) {
  Report report(call);
  ScenarioDocument document = scenario_document(call);
  const FilesRead inputs;
  ScenarioReader reader(document);
  for (const std::string& setting : call.texts("at")) document.apply(setting, fmt::format("--at {:.80}", setting));
  Scenario scenario = reader.read(document.root);
  if (!call.has("at")) document.check_settings_are_used({&scenario, 1});
  keep_named_tenants(call, scenario);
  if (call.has("fail-on-miss") && std::ranges::none_of(scenario.tenants, can_miss)) {
    throw InputError(origin_in("--fail-on-miss"), "no tenant has a 'deadline', a period or a 'target' to miss");
  }
  if (scenario.table && (call.has("timeline") || call.has("draw")))
    throw InputError("a file of SimTBS has no timeline");
  std::optional<TraceWriter> trace;
  if (call.has("timeline")) {
    for (const std::string& operand : call.operands) refuse_to_replace(operand, call.text("timeline"));
    for (const std::filesystem::path& input : inputs.paths) refuse_to_replace(located(input), call.text("timeline"));
    trace.emplace(scenario, window_of(call), call.text("timeline"), call.has("force"));
  }
  call.note(reader.notes());
  const Result result = simulate(scenario);
  const std::string picture = draw(call, scenario, result, report, trace ? &*trace : nullptr);
  call.answer(to_json(scenario, result), picture + summary(scenario, result));
  if (call.has("fail-on-miss")) fail_on_miss(scenario, result);
}

}  // namespace

const Command run_command{
    "run",
    "Simulate one schedule, and say where each tenant's time goes",
    "SCENARIO | PROFILE... | WORKLOAD... [OPTIONS]",
    R"(Profiles and built-in workloads may stand in place of the scenario: each is a tenant that repeats its work.

  roofshare run serving.yaml --policy mps --set tenants.batch.share=30%
  roofshare run resnet.csv bert.csv --device a100 --policy timeslice:quantum=1ms
  roofshare run serving.yaml --report run.html --timeline run.json
  roofshare run deadlines.yaml --policy edf:preemption=switch --fail-on-miss
)",
    1,
    max_tenants,
    declare_run,
    do_run};

}  // namespace roofshare::cli
