#include "experiments/compare.hpp"

#include <fmt/format.h>

#include "experiments/cli/command.hpp"
#include "experiments/cli/comparison_columns.hpp"
#include "experiments/cli/report_options.hpp"
#include "experiments/report/comparison.hpp"
#include "experiments/space/axis.hpp"
#include "traces/results/explain.hpp"
#include "traces/results/summary.hpp"
#include "traces/results/text_table.hpp"

namespace roofshare::cli {
namespace {

void declare_compare(options::options_description& description) {
  description.add_options()                                                              //
      ("policies", one("A,B,...|all"), "the policies to try, each with any parameters")  //
      ("rank-by", one("FIELD"), "a field of the result, such as makespan_s or tenants.chat.latency_s.p99");
  declare_scenario_options(description);
  declare_report(description);
  declare_window(description);
  description.add_options()("force", "overwrite the report if it exists");
}

Json as_json(const Comparison& comparison) {
  Json json{{"ranked_by", comparison.ranked_by},
            {"targets_first", comparison.targets_first},

            {"results", Json::array()},
            {"skipped", Json::array()}};
  for (const Comparison::Entry& entry : comparison.ranked) {
    Json result{{"rank", json["results"].size() + 1},
                {"score", entry.score},
                {"model_error", entry.model_error.error},
                {"model_error_is_assumed", entry.model_error.is_assumed},
                {"close_to_best", entry.close_to_best}};
    result.update(to_json(entry.scenario, entry.result));
    result["policy"] = entry.label;
    json["results"].push_back(std::move(result));
  }
  for (const auto& [policy, reason] : comparison.skipped) {
    json["skipped"].push_back({{"policy", policy}, {"reason", reason}});
  }
  return json;
}

std::string close_calls(const Comparison& comparison) {
  std::vector<std::string_view> close;
  KnownError known = comparison.ranked.front().model_error;
  for (const Comparison::Entry& entry : comparison.ranked) {
    if (!entry.close_to_best) continue;
    close.emplace_back(entry.label);
    known = {std::max(known.error, entry.model_error.error), known.is_assumed || entry.model_error.is_assumed};
  }
  if (close.empty()) return {};
  return fmt::format("Too close to call: {}{}{} {} nearer to {} than the model's {} error for such input, {:.0f}%.\n",
                     fmt::join(close.begin(), close.end() - 1, ", "), close.size() > 1 ? " and " : "", close.back(),
                     close.size() > 1 ? "are" : "is", comparison.ranked.front().label,
                     known.is_assumed ? "assumed" : "measured", 100 * known.error);
}

/// The ranking goes by targets, and not by deadlines.
std::string fewer_misses(const Comparison& comparison) {
  const auto misses = [](const Comparison::Entry& entry) { return entry.result.deadline_misses.value_or(0); };
  const Comparison::Entry& safest = *std::ranges::min_element(comparison.ranked, {}, misses);
  if (&safest == &comparison.ranked.front()) return {};
  return fmt::format("But {} misses fewer deadlines, {} against {}; --rank-by deadline_misses ranks by those.\n",
                     safest.label, misses(safest), misses(comparison.ranked.front()));
}

std::string as_table(const Comparison& comparison) {
  const Comparison::Entry& best = comparison.ranked.front();
  std::vector<std::string> titles{"", "<policy"};
  std::ranges::move(comparison_titles(comparison), std::back_inserter(titles));
  titles.emplace_back("<SMs");

  TextTable table(titles);
  Notes notes;
  for (int rank = 0; const Comparison::Entry& entry : comparison.ranked) {
    const Result& result = entry.result;
    std::vector<std::string> row{fmt::to_string(++rank), with_technique(entry.label, result)};
    std::ranges::move(comparison_cells(entry), std::back_inserter(row));
    std::vector<int> sms(result.tenants.size());
    std::ranges::transform(result.tenants, sms.begin(), &TenantResult::sms_granted);
    const bool whole = std::ranges::count(sms, entry.scenario.device.sms) == std::ssize(sms);
    row.push_back(whole ? "all" : fmt::to_string(fmt::join(sms, "+")));
    table.add(row);
    for (const std::string& caveat : caveats(result)) notes.add(caveat);
  }

  std::string text =
      fmt::format("Ways to share {}, ranked by {}{}\n\n{}\n", best.scenario.device.name,
                  comparison.targets_first ? "targets met, then " : "", comparison.ranked_by, table.text());
  for (const auto& [policy, reason] : comparison.skipped) {
    text += fmt::format("Skipped {}\n", reason.starts_with(policy) ? reason : fmt::format("{}: {}", policy, reason));
  }
  for (const std::string& note : notes.all()) text += note + "\n";
  if (best.result.launches == 0) return text + "No kernel ends before the run stops, so none is best.\n";
  return text + fmt::format("Best: {}. {}\n", best.label, main_cause(best.scenario, best.result)) +
         fewer_misses(comparison) + close_calls(comparison);
}

void do_compare(const Call& call) {
  Report report(call);
  const Window window = window_of(call);
  const ScenarioDocument document = scenario_document(call);
  const bool listed = call.has("policies") && call.text("policies") != "all";
  ScenarioReader reader(document);
  const Scenario& written = reader.read(document.root);
  std::vector<std::string> policies =
      listed ? split_list(call.text("policies")) : policies_to_compare(written, call.has("policies"));
  // A policy named on the command line joins the others. Its parameters are in the document.
  const std::string named = written.policy.name;
  if (std::ranges::any_of(document.settings, &KeyPath::names_policy, &Setting::key) &&
      std::ranges::count(policies, named) == 0) {
    policies.push_back(named);
  }
  const Comparison comparison = compare(document, reader, policies, call.text("rank-by"));
  call.note(reader.notes());
  const std::string table = as_table(comparison);
  if (report)
    report.write({{"kind", "compare"}, {"runs", comparison_data(comparison.ranked, window)}, {"table", table}});
  call.answer(as_json(comparison), table);
}

}  // namespace

const Command compare_command{
    "compare",
    "Run the same work under several policies, and rank them",
    "SCENARIO | PROFILE... | WORKLOAD... [OPTIONS]",
    R"(By default it tries serial and the ways of sharing between processes that the device offers; --policy adds one.
It ranks by targets met; then, with open arrivals, by the worst p99 over its target (or its time alone), and
otherwise by system throughput, stp.

  roofshare compare resnet.csv bert.csv --device a100
  roofshare compare rodinia/hotspot gemm:m=512 --device h100
  roofshare compare serving.yaml --policies mps,timeslice:quantum=1ms --rank-by tenants.chat.latency_s.p99
)",
    1,
    max_tenants,
    declare_compare,
    do_compare};

}  // namespace roofshare::cli
