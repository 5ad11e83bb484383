#include <fmt/format.h>

#include "experiments/cli/comparison_columns.hpp"
#include "experiments/cli/tune.hpp"
#include "experiments/tuning/company.hpp"
#include "traces/results/explain.hpp"
#include "traces/results/summary.hpp"
#include "traces/results/text_table.hpp"

namespace roofshare::cli {
namespace {

const Comparison::Entry& entry_of(const CompanyAnswer& answer, const std::string& label) {
  return *std::ranges::find(answer.comparison.ranked, label, &Comparison::Entry::label);
}

Json size_json(const CompanyAnswer& answer, const Comparison::Entry& entry) {
  const auto& [shape, blocks, alone] = answer.sizes.at(entry.label);
  return {{"x", shape.threads},
          {"y", 1},
          {"z", 1},
          {"registers", shape.registers},
          {"shared_memory_bytes", shape.shared_memory},
          {"grid", blocks},
          {"alone_s", alone.value},
          {"score", entry.score},
          {"close_to_best", entry.close_to_best}};
}

Json as_json(const CompanyAnswer& answer) {
  const Comparison& comparison = answer.comparison;
  const Comparison::Entry& best = comparison.ranked.front();
  Json json{{"tenant", best.scenario.tenants[answer.tenant].name},
            {"kernel", answer.kernel},
            {"ranked_by", comparison.ranked_by},
            {"targets_first", comparison.targets_first},
            {"best", size_json(answer, best)},
            {"best_alone", size_json(answer, entry_of(answer, answer.best_alone))},
            {"given", size_json(answer, entry_of(answer, answer.given))},
            {"trials", Json::array()},
            {"skipped", Json::array()}};
  for (const Comparison::Entry& entry : comparison.ranked) {
    json["trials"].emplace_back(size_json(answer, entry))["result"] = to_json(entry.scenario, entry.result);
  }
  for (const auto& [size, reason] : comparison.skipped)
    json["skipped"].push_back({{"shape", size}, {"reason", reason}});
  return json;
}

std::string conclusion(const CompanyAnswer& answer) {
  const Comparison::Entry& best = answer.comparison.ranked.front();
  const Comparison::Entry& alone = entry_of(answer, answer.best_alone);
  const CompanyAnswer::Size& size = answer.sizes.at(best.label);
  if (best.result.launches == 0) return "No kernel ends before the run stops, so none is best.\n";
  const Comparison::Entry& given = entry_of(answer, answer.given);
  constexpr double slight = 0.02;
  const bool by_itself = best.scenario.tenants.size() == 1;
  if (given.close_to_best || (by_itself && &given != &best && std::abs(given.score / best.score - 1) < slight)) {
    return fmt::format("Best: {} threads, but the {} given are as good, within the model's error.\n",
                       size.shape.threads, answer.sizes.at(answer.given).shape.threads);
  }
  if (&best == &alone) return fmt::format("Best, both alone and in company: {} threads.\n", size.shape.threads);
  const CompanyAnswer::Size& fastest = answer.sizes.at(alone.label);
  return fmt::format(
      "Best in company: {} threads, with {} {:#.4g}. Alone it takes {:.1f}% longer than {} threads, "
      "which give {:#.4g}.\n{}",
      size.shape.threads, answer.comparison.ranked_by, best.score, 100 * (size.alone / fastest.alone - 1),
      fastest.shape.threads, alone.score,
      alone.close_to_best ? "That is too close to call: it is within the model's error.\n" : "");
}

std::string as_table(const CompanyAnswer& answer, std::size_t rows) {
  const Comparison& comparison = answer.comparison;
  const Comparison::Entry& best = comparison.ranked.front();
  const std::string& tenant = best.scenario.tenants[answer.tenant].name;
  std::vector<std::string> titles{"", "threads", tenant + " alone"};
  std::ranges::move(comparison_titles(comparison), std::back_inserter(titles));
  titles.emplace_back("<");

  TextTable table(titles);
  for (std::size_t rank = 0; const Comparison::Entry& entry : comparison.ranked) {
    const bool given = entry.label == answer.given;
    const bool fastest = entry.label == answer.best_alone;
    if (++rank > rows && !given && !fastest) continue;
    const CompanyAnswer::Size& size = answer.sizes.at(entry.label);
    std::vector<std::string> row{fmt::to_string(rank), fmt::to_string(size.shape.threads), format_time(size.alone)};
    std::ranges::move(comparison_cells(entry), std::back_inserter(row));
    row.push_back(
        fmt::format("{}{}{}", given ? "as given" : "", given && fastest ? ", " : "", fastest ? "best alone" : ""));
    table.add(row);
  }
  Skipped skipped;
  for (const auto& [size, reason] : comparison.skipped) skipped.emplace_back(size, reason);
  std::string text = fmt::format("Block sizes for {}'s kernel '{:.80}' on {} under {}, ranked by {}{}\n\n{}\n{}",
                                 tenant, answer.kernel, best.scenario.device.name, best.scenario.policy.name,
                                 comparison.targets_first ? "targets met, then " : "", comparison.ranked_by,
                                 table.text(), skipped_lines(skipped));
  for (const std::string& caveat : caveats(best.result)) text += caveat + "\n";
  return text + conclusion(answer);
}

}  // namespace

void tune_in_company(const Call& call) {
  const std::size_t rows = rows_shown(call);
  CompanyQuestion question{
      .tenant = call.text("tenant"), .kernel = call.text("kernel"), .rank_by = call.text("rank-by")};
  if (call.has("shared-memory"))
    question.shared_memory = read_small_size({*call.node("shared-memory"), "shared-memory"});
  if (call.has("candidates"))
    question.candidates = candidates_of(chosen_rows(call, "candidates", Times::ignored).sweep());
  const ScenarioDocument document = scenario_document(call);
  ScenarioReader reader(document);
  const Scenario& scenario = reader.read(document.root);
  document.check_settings_are_used({&scenario, 1});
  const CompanyAnswer answer = tune_for_company(document, scenario, question);
  call.note(reader.notes());
  call.answer(as_json(answer), as_table(answer, rows));
}

}  // namespace roofshare::cli
