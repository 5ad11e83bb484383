#include "experiments/cli/measurement_options.hpp"

#include <fmt/format.h>

#include <ostream>

#include "experiments/space/axis.hpp"
#include "traces/results/text_table.hpp"

namespace roofshare::cli {
namespace {

constexpr std::size_t runs_to_fit_in_a_task = 60;

std::vector<std::size_t> named_constants(const std::string& list) {
  std::vector<std::string_view> names;
  std::ranges::transform(constants(), std::back_inserter(names), &Constant::name);
  std::vector<std::size_t> places;
  for (const std::string& name : split_list(list)) {
    const std::size_t place = Value{*scalar_node(name, origin_in("--fit")), "constant"}.choice(names);
    if (std::ranges::count(places, place) == 0) places.push_back(place);
  }

  return places;
}

/// A device file and those that it builds on, which have been read and so form no ring.
void add_device_files(std::filesystem::path file, std::set<std::filesystem::path>& files) {
  for (std::error_code absent; is_regular_file(file, absent) && files.insert(file).second;) {
    const NodePtr root = load_document(file);
    const NodePtr& base = root->kind == Node::Kind::scalar ? root : root->find("base");
    if (base) file = Value{*base, "base"}.path();
  }
}

}  // namespace

void declare_measurement_options(options::options_description& description) {
  description.add_options()                                                                                       //
      ("device", one("DEVICE"), "a preset or a device file, for the runs that name its base or no known device")  //
      ("fit", one("A,B,..."), "the constants to fit; default: all that the measurements can tell")                //
      ("sample", one("N"), "use at most N shared runs of each task; default: 60 in a fit, and otherwise all")     //
      ("force", "overwrite the output if it exists");
  declare_workers(description);
}

Measurements measurements_of(const Call& call) {
  Measurements measurements;
  Notes notes;
  for (const std::string& operand : call.operands) read_measurements(operand, measurements, notes);
  call.note(notes.all());
  return measurements;
}

std::size_t sample_size(const Call& call, std::size_t most) {
  return call.has("sample") ? Value{*call.node("sample"), "sample"}.count() : most;
}

FitPlan plan_of(const Call& call, const Predictor& predictor, const Measurements& measurements) {
  std::vector<std::size_t> fitted = call.has("fit") ? named_constants(call.text("fit")) : constants_to_fit(predictor);
  const Device& device = predictor.device();
  std::erase_if(fitted, [&](std::size_t place) {
    const std::string_view name = constants()[place].name;
    const bool stated =
        (name == "switch_cost" && device.switch_cost) || (name == "launch_latency" && device.launch_latency);
    if (stated) call.note({fmt::format("the device states its {}, so that is not fitted", name)});
    return stated;
  });
  if (fitted.empty()) throw InputError(origin_in("--fit"), "no constant is left to fit");
  return {fitted, measurements.has_public_runs, sample_size(call, runs_to_fit_in_a_task),
          [&call](const std::string& text) { call.err << printable(text) << '\n'
                                                      << std::flush; }};
}

std::string output_path(const Call& call, const Measurements& measurements) {
  std::set<std::filesystem::path> inputs;
  add_device_files(call.text("device"), inputs);
  for (const MeasuredRun& run : measurements.runs) {
    add_device_files(run.device, inputs);
    inputs.emplace(*run.origin.source);
    for (const MeasuredTenant& tenant : run.tenants) {
      for (const char* key : {"profile", "metrics"}) {
        if (const NodePtr& file = tenant.work->find(key)) inputs.emplace(file->text);
      }
    }
  }
  std::string output = call.text("output");
  for (const std::filesystem::path& input : inputs) {
    if (std::error_code absent; equivalent(input, output, absent)) {
      throw InputError(fmt::format("'{}' is one of the inputs; write to another file", output));
    }
  }
  return output;
}

std::string percent(double part) { return fmt::format("{:.1f}%", 100 * part); }

}  // namespace roofshare::cli
