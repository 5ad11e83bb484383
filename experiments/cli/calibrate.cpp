#include <fmt/format.h>

#include "experiments/accuracy/scores.hpp"
#include "experiments/cli/measurement_options.hpp"
#include "models/presets.hpp"
#include "traces/results/text_table.hpp"
#include "traces/text/files.hpp"

namespace roofshare::cli {
namespace {

void declare_calibrate(options::options_description& description) {
  description.add_options()("output,o", one("FILE.yaml")->required(), "the device file to write");
  declare_measurement_options(description);
}

/// The device that was fitted, as a file at `output` names it.
std::string base_for(const std::string& device, const std::filesystem::path& output) {
  if (const Device* preset = find_preset(device)) return preset->name;

  return Json(("." / proximate(std::filesystem::path(device), absolute(output).parent_path())).string()).dump();
}

std::string device_file(const std::string& base, const ConstantValues& values, std::size_t points) {
  std::string text =
      fmt::format("# Fitted by 'roofshare calibrate' to {} measurements.\nbase: {}\ncalibration:\n", points, base);
  for (const auto& [place, value] : values) {
    const Constant& constant = constants()[place];
    text += fmt::format("{:<36}# {}\n", fmt::format("  {}: {} ", constant.name, constant_text(constant, value)),
                        constant.meaning);
  }
  return text;
}

void do_calibrate(const Call& call) {
  const Measurements measurements = measurements_of(call);
  const std::vector<std::size_t> usable = runs_to_fit(measurements.runs);
  if (usable.empty()) throw InputError("these measurements serve only as checks, and no constant is fitted to them");
  Predictor predictor(measurements.runs, call.text("device"), workers(call));
  call.note(predictor.notes());
  const FitPlan plan = plan_of(call, predictor, measurements);
  const std::string path = output_path(call, measurements);
  if (!std::ranges::all_of(usable, [&predictor](std::size_t run) { return predictor.is_on_device(run); })) {
    call.note({fmt::format("one set of constants is fitted to several GPUs, and the file gives it to {} alone",
                           predictor.device_name())});
  }
  const std::string base = base_for(predictor.device_name(), path);
  WholeFile file(path, call.has("force"));

  const std::array values{starting_values(predictor.device(), plan), fit_constants(predictor, usable, plan)};
  const auto points = predictor.predict(sample_runs(predictor.runs(), usable, plan.runs_in_a_task), values);
  file.write(device_file(base, values[1], points[1].size()));
  file.commit();

  Json json{{"output", path}, {"constants", Json::object()}, {"tasks", Json::array()}};
  TextTable fitted({"<constant", "start", "fitted"});
  for (const std::size_t place : plan.fitted) {
    const Constant& constant = constants()[place];
    json["constants"][fmt::format("{}{}", constant.name, constant.unit == Constant::Unit::time ? "_s" : "")] =
        values[1].at(place);
    fitted.add({std::string(constant.name), constant_text(constant, values[0].at(place)),
                constant_text(constant, values[1].at(place))});
  }
  TextTable errors({"<task", "points", "mean error at the start", "fitted"});
  const std::vector<TaskScores> before = score_tasks(predictor.runs(), points[0]);
  for (std::size_t i = 0; const auto& [task, count, scores] : score_tasks(predictor.runs(), points[1])) {
    const double start = before[i++].by_predictor[0].mean;
    json["tasks"].push_back(
        {{"task", task}, {"points", count}, {"start_error", start}, {"fitted_error", scores[0].mean}});
    errors.add({task, fmt::to_string(count), percent(start), percent(scores[0].mean)});
  }
  call.answer(
      json,
      fmt::format("{}\n{}\nThese errors are on the runs that were fitted; 'validate --leave-out' gives held-out ones.\n"
                  "Wrote {}. Give it as a scenario's device.\n",
                  fitted.text(), errors.text(), path));
}

}  // namespace

const Command calibrate_command{
    "calibrate",
    "Fit the model's constants to measurements, and write a device file",
    "FOLDER | FILE.csv... -o FILE.yaml [OPTIONS]",
    R"(It reads what 'validate' does. A constant that the measurements leave open stays as it is.

  roofshare calibrate measured.csv -o my_gpu.yaml
  roofshare compare resnet.sqlite bert.json.gz --device my_gpu.yaml
)",
    1,
    max_tenants,
    declare_calibrate,
    do_calibrate};

}  // namespace roofshare::cli
