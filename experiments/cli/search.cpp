#include "experiments/search/search.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "experiments/cli/command.hpp"
#include "experiments/cli/progress.hpp"
#include "experiments/cli/report_options.hpp"
#include "experiments/report/points.hpp"
#include "experiments/space/fields.hpp"
#include "sim/lower_bound.hpp"
#include "sim/policy.hpp"
#include "traces/report/run_data.hpp"
#include "traces/results/explain.hpp"
#include "traces/results/text_table.hpp"
#include "traces/scenario/writer.hpp"
#include "traces/text/files.hpp"

namespace roofshare::cli {
namespace {

void declare_search(options::options_description& description) {
  description.add_options()                                                                                           //
      ("vary", many("KEY=VALUES"), "as for sweep, or an interval from:to or from:to:log; may be repeated")            //
      ("pair", many("KEY,KEY..."), "these varied keys move together")                                                 //
      ("schedule", many("A,B,..."), "also search the launch 'order', the 'pairing' into rounds, or the 'partition'")  //
      ("worst-case", one("TENANT"), "search for the start offsets that make its latency worst")                       //
      ("minimize", many("FIELD"), "a field of the result, or a varied key; several give a Pareto front")              //
      ("maximize", many("FIELD"), "the same")                                                                         //
      ("subject-to", many("'FIELD<=VALUE'"), "or >= or =; the tenants' targets hold anyway")                          //
      ("evaluations", one("N|all"), "points to try; default: from 200 to 10000, by how long each takes")              //
      ("search-seed", one("N"), "of the optimiser; default 1")                                                        //
      ("output,o", one("F.yaml"), "write the answer as a scenario; a front goes to F-1.yaml, F-2.yaml...")            //
      ("force", "overwrite those files if they exist");
  declare_report(description);
  declare_workers(description);
  declare_scenario_options(description);
}

std::string figure_text(std::string_view path, double value) {
  if (!std::isfinite(value)) return "-";
  return is_time_field(path) ? format_time(Seconds{value}) : fmt::format("{:.5g}", value);
}

std::string answer_path(const Call& call, const Search& search, std::size_t index) {
  std::filesystem::path path = call.text("output");
  if (search.objectives().size() == 1) return path;
  return path.replace_filename(fmt::format("{}-{}{}", path.stem().string(), index + 1, path.extension().string()));
}

/// Returns the file of each answer. None is written unless all may be.
std::vector<std::string> write_answers(const Call& call, Search& search, std::span<const Search::Answer> answers) {
  std::vector<std::string> paths;
  for (std::size_t i = 0; call.has("output") && i < answers.size(); ++i) {
    check_overwrite(paths.emplace_back(answer_path(call, search, i)), call.has("force"));
  }
  for (std::size_t i = 0; i < paths.size(); ++i) {
    WholeFile file(paths[i], true);
    file.write(scenario_file_text(search.space().reader(), answers[i].root,
                                  std::filesystem::absolute(paths[i]).parent_path()));
    file.commit();
  }
  if (const std::string next = paths.empty() ? "" : answer_path(call, search, paths.size());
      search.objectives().size() > 1 && std::filesystem::exists(next)) {
    call.note({fmt::format("'{}' and any after it are of an earlier search", next)});
  }
  return paths;
}

/// How each policy does on the same work, best first.
Json policy_gaps(Search& search, const Search::Answer& answer, std::size_t jobs) {
  const std::vector<std::string_view> names = policy_names();
  const auto make = [&](std::size_t index, std::string& piece) {
    try {
      piece = Json{{"policy", names[index]}, {"value", search.under_policy(answer, names[index])}}.dump();
    } catch (const InputError&) {
      piece = R"({"value": null})";
    }
  };
  std::vector<Json> rows{Json{{"policy", "the search"}, {"value", answer.objectives.front()}}};
  make_in_order(names.size(), jobs, make, [&rows](std::string_view piece) {
    if (const Json row = Json::parse(piece); row["value"].is_number()) rows.push_back(row);
  });
  const double sign = search.objectives().front().maximize ? -1 : 1;
  // As floats, so that rounding errors break no tie.
  std::ranges::stable_sort(rows, {},
                           [sign](const Json& row) { return static_cast<float>(sign * row["value"].get<double>()); });
  const double best = rows.front()["value"];
  for (Json& row : rows) row["gap"] = row["value"] == best ? 0 : std::abs(row["value"].get<double>() / best - 1);
  return rows;
}

std::string answers_table(Search& search, const Search::Outcome& outcome, const std::vector<std::string>& files) {
  std::vector<std::string> titles;
  for (const Axis& axis : search.space().axes()) titles.push_back(axis.key().text());
  titles.emplace_back("<schedule");
  const std::vector<std::string> keys = titles;
  for (const Search::Objective& objective : search.objectives()) titles.push_back(objective.path);
  titles.emplace_back("<scenario");
  TextTable table(titles);
  for (std::size_t i = 0; i < outcome.answers.size(); ++i) {
    const Search::Answer& answer = outcome.answers[i];
    std::vector<std::string> row = answer.values;
    row.push_back(answer.schedule);
    for (auto value = answer.objectives.begin(); const Search::Objective& objective : search.objectives()) {
      const std::string text = figure_text(objective.path, *value++);
      row.push_back(std::ranges::count(keys, objective.path) > 0 ? "" : text);
    }
    row.push_back(files.empty() ? "" : files[i]);
    table.add(row);
  }
  return table.text();
}

std::string as_text(Search& search, const Search::Outcome& outcome, const Json& json,
                    const std::vector<std::string>& files) {
  const Search::Answer& best = outcome.answers.front();
  std::vector<std::string> goals;
  for (const auto& [path, maximize, origin] : search.objectives())
    goals.push_back((maximize ? "most " : "least ") + path);
  const bool all = json["exhaustive"];
  std::string text =
      fmt::format("{} {}, of {} {:.8g} points{}\n\n{}\n",
                  !best.unmet.empty() ? "The nearest point, in search of the"
                  : goals.size() > 1  ? "Pareto front of"
                                      : "The point with the",
                  fmt::join(goals, " and "), all ? "all" : fmt::format("{} tried among", outcome.evaluated),
                  outcome.points, outcome.illegal > 0 ? fmt::format("; {} are illegal", outcome.illegal) : "",
                  answers_table(search, outcome, files));
  if (!best.unmet.empty()) {
    text += fmt::format("No point{} meets all that is asked. This one comes closest, and misses {}.\n{}\n",
                        all ? "" : " tried", fmt::join(best.unmet, " and "), main_cause(best.scenario, best.result));
  }
  if (search.seeks_worst_case()) text += "That is the worst found, and no guarantee.\n";
  if (json.contains("policies")) {
    TextTable table({"<policy", search.objectives().front().path, "gap to the best found"});
    for (const Json& row : json["policies"]) {
      table.add({row["policy"], figure_text(search.objectives().front().path, row["value"]),
                 fmt::format("{:.1f}%", 100 * row["gap"].get<double>())});
    }
    text += table.text() + "\n";
  }
  if (const Json& bound = json["answers"][0]["lower_bound"];
      search.objectives().front().path == "makespan_s" && goals.size() == 1) {
    const Seconds least{bound["makespan_s"].get<double>()};
    text += fmt::format("No schedule ends before {}, because of {}. This one ends {:.1f}% later.\n", format_time(least),
                        bound["cause"].get<std::string>(), 100 * (best.result.makespan / least - 1));
  }
  for (const std::string& caveat : caveats(best.result)) text += caveat + "\n";
  return files.empty() ? text + "-o F.yaml writes the answer as a scenario for 'run'.\n" : text;
}

Json answer_json(Search& search, const Search::Answer& answer) {
  const MakespanBound bound = makespan_bound(answer.scenario);
  Json json{{"settings", Json::object()},
            {"schedule", answer.schedule.empty() ? Json() : Json(answer.schedule)},
            {"objectives", Json::object()},
            {"unmet", answer.unmet},
            {"lower_bound", {{"makespan_s", bound.time.value}, {"cause", bound.cause}}},
            {"scenario", scenario_file_text(search.space().reader(), answer.root, {})},
            {"result", to_json(answer.scenario, answer.result)}};
  for (std::size_t i = 0; i < answer.values.size(); ++i)
    json["settings"][search.space().axes()[i].key().text()] = answer.values[i];
  for (std::size_t i = 0; i < answer.objectives.size(); ++i)
    json["objectives"][search.objectives()[i].path] = answer.objectives[i];
  return json;
}

void do_search(const Call& call) {
  const int jobs = workers(call);
  Report report(call);
  const ScenarioDocument document = scenario_document(call);
  const NodePtr plan = study_plan(call, document, "search", search_keys);
  Search search(document, plan);
  call.note(search.notes());
  // What would stop it from writing is known before the wait.
  if (call.has("output")) const WholeFile probe(answer_path(call, search, 0), call.has("force"));
  const Search::Outcome outcome = [&] {
    ProgressBar bar(call.err);
    return search.run(jobs, std::ref(bar), report ? points_in_report : 0);
  }();
  const Search::Answer& best = outcome.answers.front();
  const std::vector<std::string> files = write_answers(call, search, outcome.answers);

  Json json{{"points", outcome.points},       {"evaluated", outcome.evaluated},
            {"illegal", outcome.illegal},     {"exhaustive", static_cast<double>(outcome.evaluated) == outcome.points},
            {"feasible", best.unmet.empty()}, {"answers", Json::array()}};
  for (std::size_t i = 0; i < outcome.answers.size(); ++i) {
    json["answers"].emplace_back(answer_json(search, outcome.answers[i]))["file"] =
        files.empty() ? Json() : Json(files[i]);
  }
  if (plan->find("schedule") && search.objectives().size() == 1 && std::isfinite(best.objectives.front())) {
    json["policies"] = policy_gaps(search, best, jobs);
  }
  const std::string text = as_text(search, outcome, json, files);
  if (report) {
    Json data = search_data(search, outcome, run_command_of(call));
    data["best"] = run_data(best.scenario, best.result, Window{}, pieces_in_report / 2);
    data["table"] = text;
    report.write(std::move(data));
  }
  call.answer(json, text);
}

}  // namespace

const Command search_command{
    "search",
    "Find the best design or schedule, or the Pareto front of several objectives",
    "SCENARIO | PROFILE... | WORKLOAD... [OPTIONS]",
    R"(A small space is tried in full, and a large one by an optimiser. With no objective, it takes worst_p99_ratio for open
arrivals, stp for closed ones, and otherwise makespan_s. The options from --vary to --search-seed may stand under
'search' in the scenario.

  roofshare search serving.yaml --policy mps --set tenants.batch.share=50% --vary device.sms=20:160 --minimize device.sms
  roofshare search rodinia/hotspot parboil/lbm parboil/cutcp parboil/sgemm --device a100 --schedule order,pairing,partition
  roofshare search deadlines.yaml --worst-case camera -o worst.yaml
)",
    1,
    max_tenants,
    declare_search,
    do_search};

}  // namespace roofshare::cli
