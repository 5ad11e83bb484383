#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "experiments/cli/tune.hpp"
#include "traces/results/summary.hpp"
#include "traces/results/text_table.hpp"
#include "traces/text/quantity.hpp"

namespace roofshare::cli {
namespace {

Json shape_json(const Extent& block, const std::optional<Seconds>& time) {
  return {{"x", block[0]}, {"y", block[1]}, {"z", block[2]}, {"time_s", time ? Json(time->value) : Json()}};
}

Json word_or_null(std::string_view word) { return word.empty() ? Json() : Json(word); }

/// How the tuner did, which a whole sweep can tell.
struct Hindsight {
  const ShapeRecord* best;
  double loss;
  double cost;
};

Hindsight hindsight(const TuneReport& report) {
  const auto time_of = [](const ShapeRecord& record) { return record.time.value_or(never).value; };
  const ShapeRecord& best = *std::ranges::min_element(report.recorded, {}, time_of);
  Seconds total;
  Seconds spent;
  for (const ShapeRecord& record : report.recorded) total += record.time.value_or(Seconds());
  for (const Trial& trial : report.tuning.trials) spent += trial.timing.time.value_or(Seconds());
  return {&best, *report.tuning.ranking.front().time / *best.time, spent / total};
}

std::string conclusion(const TuneReport& report) {
  const Tuning& tuning = report.tuning;
  const RankedShape& best = tuning.ranking.front();
  const std::string shape = extent_text(report.candidates[best.candidate].block);
  if (!best.time) return fmt::format("Best, by the model alone: {}. --command or --opencl would time a few.\n", shape);

  const auto failed = std::ranges::count_if(tuning.trials, [](const Trial& trial) { return !trial.timing.time; });
  std::string text =
      fmt::format("Best: {}, at {}. It tried {} of {} shapes{}", shape, format_time(*best.time), tuning.trials.size(),
                  report.candidates.size(), failed > 0 ? fmt::format(", of which {} failed", failed) : "");
  if (!report.recorded.empty()) {
    const auto [fastest, loss, cost] = hindsight(report);
    return text +
           fmt::format(", for {:.1f}% of the time of all.\nThat is {:.3f} times the best on record: {}, at {}.\n",
                       100 * cost, loss, extent_text(fastest->candidate.block), format_time(*fastest->time));
  }
  if (tuning.stopped_by == "candidates") return text + ".\n";
  text += fmt::format(", for about {:.0f}% of the time of all.\n", 100 * tuning.estimated_cost);
  if (tuning.stopped_by == "failures") return text + "It stopped as so many failed in a row.\n";
  if (const RankedShape& next = tuning.ranking.at(tuning.ranking.size() > 1 ? 1 : 0);
      next.relative_time < 1 && !next.time) {
    text += fmt::format("{} is untried, and may be faster. ", extent_text(report.candidates[next.candidate].block));
  }
  return text + "A larger --budget or --trials tries more.\n";
}

}  // namespace

std::string skipped_lines(const Skipped& skipped) {
  constexpr std::size_t most = 4;
  std::map<std::string_view, std::vector<std::string_view>> by_reason;
  std::size_t others = 0;
  for (const auto& [shape, reason] : skipped) {
    if (by_reason.size() < most || by_reason.contains(reason)) {
      by_reason[reason].push_back(shape);
    } else {
      ++others;
    }
  }
  std::string text;
  for (const auto& [reason, shapes] : by_reason) {
    const std::size_t named = std::min(shapes.size(), most);
    text += fmt::format("Skipped {}{}: {}\n", fmt::join(std::span(shapes).first(named), ", "),
                        shapes.size() > named ? fmt::format(" and {} more", shapes.size() - named) : "", reason);
  }
  return others > 0 ? text + fmt::format("Skipped {} more; --json lists all\n", others) : text;
}

Json as_json(const TuneReport& report) {
  const Tuning& tuning = report.tuning;
  const auto block_of = [&report](const auto& item) { return report.candidates[item.candidate].block; };
  Json json{{"best", shape_json(block_of(tuning.ranking.front()), tuning.ranking.front().time)},
            {"device", report.traits.device ? Json(report.traits.device->name) : Json()},
            {"opencl_device", word_or_null(report.timed_on)},
            {"candidates", report.candidates.size()},
            {"estimated_cost", tuning.estimated_cost},
            {"stopped_by", word_or_null(tuning.stopped_by)}};
  if (!report.recorded.empty()) {
    const auto [best, loss, cost] = hindsight(report);
    json["recorded"] = {{"best", shape_json(best->candidate.block, best->time)}, {"loss", loss}, {"cost", cost}};
  }
  for (const char* list : {"trials", "ranking", "skipped"}) json[list] = Json::array();
  for (const Trial& trial : tuning.trials) {
    json["trials"].emplace_back(shape_json(block_of(trial), trial.timing.time))["status"] =
        trial.timing.time ? "ok" : trial.timing.failure;
  }
  for (const RankedShape& shape : tuning.ranking) {
    Json& row = json["ranking"].emplace_back(shape_json(block_of(shape), shape.time));
    row["relative_time"] = shape.relative_time;
    row["limited_by"] = word_or_null(shape.limited_by);
    for (int factor = 0; factor < Factor::count; ++factor)
      row["factors"][std::string(factor_names[factor])] = shape.slowdown[factor];
  }
  for (const auto& [shape, reason] : report.skipped) json["skipped"].push_back({{"shape", shape}, {"reason", reason}});
  return json;
}

std::string as_table(const TuneReport& report, std::size_t rows) {
  std::vector<std::string> titles{"", "<shape", "threads", "measured", "relative"};
  titles.insert(titles.end(), factor_names.begin(), factor_names.end());
  titles.emplace_back("<held back by");
  TextTable table(titles);
  for (std::size_t rank = 0; const RankedShape& shape : report.tuning.ranking) {
    if (++rank > rows && !shape.time) continue;
    const Candidate& candidate = report.candidates[shape.candidate];
    std::vector<std::string> row{fmt::to_string(rank), extent_text(candidate.block),
                                 fmt::to_string(candidate.threads()), shape.time ? format_time(*shape.time) : "",
                                 format_ratio(shape.relative_time)};
    std::ranges::transform(shape.slowdown, std::back_inserter(row), format_ratio);
    row.emplace_back(shape.limited_by);
    table.add(row);
  }
  Skipped failures;
  for (const auto& [candidate, timing] : report.tuning.trials) {
    if (!timing.time) failures.emplace_back(extent_text(report.candidates[candidate].block), timing.failure);
  }
  const std::string device =
      report.timed_on.empty() && report.traits.device ? report.traits.device->name : report.timed_on;
  return fmt::format("Shapes{}{}, {} in all, with each one's time and factors over the best's\n\n{}\n{}{}{}",
                     device.empty() ? "" : " on ", device, report.candidates.size(), table.text(),
                     skipped_lines(report.skipped), skipped_lines(failures), conclusion(report));
}

}  // namespace roofshare::cli
