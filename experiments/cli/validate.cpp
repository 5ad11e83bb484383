#include <fmt/format.h>

#include <numeric>

#include "experiments/accuracy/dispatch.hpp"
#include "experiments/accuracy/scores.hpp"
#include "experiments/accuracy/variants.hpp"
#include "experiments/cli/measurement_options.hpp"
#include "experiments/cli/report_options.hpp"
#include "traces/results/text_table.hpp"
#include "traces/text/files.hpp"

namespace roofshare::cli {
namespace {

void declare_validate(options::options_description& description) {
  declare_report(description);
  description.add_options()                                                                                  //
      ("leave-out", "predict each family with constants fitted on the others; this takes one fit for each")  //
      ("scaling", "also score each task with one and two runs of each tenant given as its 'scaling'")        //
      ("output,o", one("FILE.csv"), "write every measured and predicted slowdown");
  declare_measurement_options(description);
}

Json as_json(const std::vector<TaskScores>& tasks, const std::vector<DispatchScore>& dispatch, bool held_out) {
  Json json{{"held_out", held_out}, {"tasks", Json::array()}, {"dispatch", Json::array()}};
  for (const TaskScores& task : tasks) {
    Json& entry = json["tasks"].emplace_back(Json{{"task", task.task}, {"points", task.points}});
    for (std::size_t i = 0; const ErrorScore& score : task.by_predictor) {
      entry[predictor_names.at(i++)] = {{"mean", score.mean},
                                        {"median", score.median},
                                        {"p90", score.p90},
                                        {"rank_correlation", score.rank_correlation}};
    }
  }
  for (const auto& [waves, runs, measured, predicted, agreeing] : dispatch) {
    json["dispatch"].push_back({{"waves", waves},
                                {"runs", runs},
                                {"late_measured", measured},
                                {"late_predicted", predicted},
                                {"agreeing", agreeing}});
  }
  return json;
}

std::string tasks_table(const std::vector<TaskScores>& tasks, const char* constants) {
  if (tasks.empty()) return {};
  TextTable table({"<task", "points", "mean", "median", "p90", "rank", "no change", "1/share", "summed utilisation"});
  for (const auto& [task, points, scores] : tasks) {
    const ErrorScore& ours = scores[0];
    table.add({task, fmt::to_string(points), percent(ours.mean), percent(ours.median), percent(ours.p90),
               std::isnan(ours.rank_correlation) ? "-" : fmt::format("{:.2f}", ours.rank_correlation),
               percent(scores[1].mean), percent(scores[2].mean), percent(scores[3].mean)});
  }
  return fmt::format(
      "Absolute error of the slowdown, its rank correlation, and the mean error of three simple rules\n\n{}\n{}",
      table.text(), constants);
}

std::string dispatch_table(const std::vector<DispatchScore>& dispatch) {
  if (dispatch.empty()) return {};
  TextTable table({"<waves of the first", "runs", "measured", "predicted", "runs that agree"});
  for (const auto& [waves, runs, measured, predicted, agreeing] : dispatch) {
    const double all = runs;
    table.add({std::string(waves), fmt::to_string(runs), percent(measured / all), percent(predicted / all),
               percent(agreeing / all)});
  }
  return fmt::format("\nPairs of kernels in which the second starts in the last fifth of the first\n\n{}",
                     table.text());
}

void do_validate(const Call& call) {
  const bool held_out = call.has("leave-out");
  if (call.has("fit") && !held_out) throw InputError("--fit goes with --leave-out");
  Report report(call);
  const Measurements measurements = measurements_of(call);
  std::vector<MeasuredRun> runs = measurements.runs;
  std::ranges::move(without_batch(measurements.runs), std::back_inserter(runs));
  if (call.has("scaling")) {
    if (with_scaling(measurements.runs, 1).empty()) {
      call.note(
          {"--scaling adds nothing: it needs a job or a profile with a 'latency' alone under mps or mig, and another "
           "run"});
    }
    for (const std::size_t count : {1, 2})
      std::ranges::move(with_scaling(measurements.runs, count), std::back_inserter(runs));
  }
  Predictor predictor(std::move(runs), call.text("device"), workers(call));
  call.note(predictor.notes());
  std::optional<WholeFile> file;
  if (call.has("output")) file.emplace(output_path(call, measurements), call.has("force"));

  std::vector<std::size_t> chosen(predictor.runs().size());
  std::iota(chosen.begin(), chosen.end(), 0);
  chosen = sample_runs(predictor.runs(), chosen, sample_size(call, chosen.size()));
  const std::vector<Prediction> points =
      held_out ? predict_held_out(predictor, chosen, plan_of(call, predictor, measurements))
               : predictor.predict(chosen, std::array{ConstantValues{}}).front();
  const std::vector<TaskScores> tasks = score_tasks(predictor.runs(), points);
  const std::vector<DispatchScore> dispatch = score_dispatch(measurements.kernel_pairs);
  if (file) {
    file->write(points_table(predictor.runs(), points));
    file->commit();
  }
  const char* constants = held_out                       ? "Each family is predicted by constants fitted without it.\n"
                          : measurements.has_public_runs ? "The shipped constants were fitted on these data sets, but "
                                                           "for the copies. --leave-out gives held-out errors.\n"
                                                         : "";
  const std::string text = tasks_table(tasks, constants) + dispatch_table(dispatch);
  if (report) {
    const ChartRow charts{"", prediction_charts(predictor.runs(), points, tasks)};
    report.write(
        chart_data({{"Predicted against measured slowdowns", "The grey band is 10% either way.", {charts}, text}}));
  }
  call.answer(as_json(tasks, dispatch, held_out), text);
}

}  // namespace

const Command validate_command{
    "validate",
    "Simulate runs that were measured on a GPU, and give the errors",
    "FOLDER | FILE.csv... [OPTIONS]",
    R"(A CSV has a row for each tenant of each run, with a scenario's keys as columns, and a slowdown or a latency:

  run,device,policy,name,profile,share,latency
  1,a100,mps,resnet,resnet.sqlite,50%,6.1ms
  1,a100,mps,bert,bert.json.gz,50%,19.4ms

A folder may hold such files, and the public data sets that the manual lists.

  roofshare validate measured.csv -o points.csv
  roofshare validate measured.csv --leave-out
)",
    1,
    max_tenants,
    declare_validate,
    do_validate};

}  // namespace roofshare::cli
