// Scenarios that are loaded once and run many times.
#include <fmt/format.h>

#include <iostream>

#include "experiments/cli/command.hpp"
#include "experiments/lessons/lessons.hpp"
#include "experiments/python/binding.hpp"
#include "sim/simulator.hpp"
#include "traces/results/explain.hpp"
#include "traces/results/figures.hpp"
#include "traces/results/summary.hpp"
#include "traces/scenario/reader.hpp"

namespace roofshare::python {
namespace {

/// A dict has no lines, so a message names the place in it, such as `tenants[1].kernels[0]`.
NodePtr with_places(const Node& node, std::string place, const Origin& outer) {
  // A slash would be taken for the folder of its paths.
  std::ranges::replace(place, '/', '_');
  Node placed = node;
  placed.in_file = true;
  placed.origin = node.kind == Node::Kind::scalar || place.empty() ? outer : origin_in(place);
  for (std::size_t index = 0; auto& [key, value] : placed.entries) {
    const std::string inner = node.kind == Node::Kind::sequence
                                  ? fmt::format("{}[{}]", place, index++)
                                  : fmt::format("{}{}{}", place, place.empty() ? "" : ".", key);
    value = with_places(*value, inner, placed.origin);
  }
  return std::make_shared<const Node>(std::move(placed));
}

struct Outcome {
  Scenario scenario;
  Result result;

  /// Of the tenant with that number, or with -1 of the run. Ellipsis for a group of figures, and NotImplemented if only
  /// the JSON could tell. This spares an optimiser the JSON, which takes as long as a small schedule.
  [[nodiscard]] nb::object figure(int tenant, const std::string& path) const {
    const TenantResult* owner = tenant < 0 ? nullptr : &result.tenants.at(tenant);
    const std::size_t dot = path.rfind('.');
    const std::string_view group = std::string_view(path).substr(0, dot == std::string::npos ? 0 : dot);
    const std::string_view name = std::string_view(path).substr(dot + 1);
    nb::object found = nb::not_implemented();
    for_each_figure(result, [&](const Figure& figure) {
      if (figure.tenant != owner) return;
      if (figure.group == path && !path.empty()) found = nb::ellipsis();
      if (figure.name != name || figure.group != group) return;
      const Json value = json_value(figure);
      found = value.is_null()           ? nb::none()
              : value.is_boolean()      ? nb::cast(value.get<bool>())
              : value.is_number_float() ? nb::cast(value.get<double>())
                                        : nb::cast(value.get<std::int64_t>());
    });
    return found;
  }
};

class Evaluator {
 public:
  explicit Evaluator(Document& document) : document_(document), reader_(document.scenario) {}

  /// Reads every file, and returns the policy's name.
  std::string load() {
    const StandIns stand_ins(document_.files);
    const FilesRead read;
    const Scenario& scenario = reader_.read(document_.scenario.root);
    document_.scenario.check_settings_are_used({&scenario, 1});
    document_.pin(read);
    return scenario.policy.name;
  }

  /// It also gives any new notes.
  std::tuple<Outcome, Arguments> run(const std::optional<std::string>& device, const std::optional<std::string>& policy,
                                     const Arguments& settings) {
    if (running_) throw std::runtime_error("a simulation cannot start inside another");
    running_ = true;
    const std::unique_ptr<bool, void (*)(bool*)> ended(&running_, [](bool* running) { *running = false; });

    const StandIns stand_ins(document_.files);
    ScenarioDocument edited = document_.scenario;
    edited.apply_options(device, policy, settings);
    const Scenario& scenario = reader_.read(edited.root);
    // Those given at the load have been checked, under the policy of that time.
    edited.settings.erase(edited.settings.begin(), edited.settings.begin() + std::ssize(document_.scenario.settings));
    edited.check_settings_are_used({&scenario, 1});
    const Result& result = simulator_.run(scenario);
    Arguments notes = take_notes();
    if (std::ranges::any_of(result.tenants, &TenantResult::starved)) notes.push_back(caveats(result).back());
    return {Outcome{scenario, result}, std::move(notes)};
  }

  Arguments take_notes() {
    const Arguments& all = reader_.notes();
    return {all.begin() + std::exchange(notes_taken_, std::ssize(all)), all.end()};
  }

 private:
  Document& document_;
  ScenarioReader reader_;
  Simulator simulator_;
  std::ptrdiff_t notes_taken_ = 0;
  bool running_ = false;
};

}  // namespace

Document::Document(const Arguments& arguments, const std::optional<std::string>& text, StandIns::Paths known_files)
    : files(std::move(known_files)) {
  const StandIns stand_ins(files);
  const FilesRead read;
  const cli::Call call = cli::read_call(arguments, std::cout, std::cerr).value();
  const Origin origin = origin_in("scenario");
  scenario = with_scenario_options(text ? scenario_from(with_places(*parse_value(*text, origin), "", origin))
                                        : load_lesson_or_scenario(call.operands),
                                   call);
  if (!scenario.simtbs_file.empty()) FilesRead::add(scenario.simtbs_file);
  pin(read);
  const auto operands = std::ranges::find(arguments, "--");
  source = text ? Arguments{"/dev/stdin"} : call.operands;
  source.insert(source.end(), arguments.begin() + 1, operands);
  is_dict = text.has_value();
}

void Document::pin(const FilesRead& read) {
  for (const std::filesystem::path& path : read.paths) files.try_emplace(path, absolute(path));
}

void bind_scenarios(nb::module_& module) {
  nb::class_<Document>(module, "Document")
      .def(nb::init<const Arguments&, const std::optional<std::string>&, StandIns::Paths>(), nb::arg("arguments"),
           nb::arg("text").none(), nb::arg("files"), WithoutGil())
      .def_ro("files", &Document::files);
  nb::class_<Outcome>(module, "Outcome")
      .def("figure", &Outcome::figure)
      .def("names",
           [](const Outcome& it) {
             Arguments names(it.result.tenants.size());
             std::ranges::transform(it.result.tenants, names.begin(), &TenantResult::name);
             return names;
           })
      .def("json", [](const Outcome& it) { return json_text(to_json(it.scenario, it.result)); })
      .def("table", [](const Outcome& it) { return shown(summary(it.scenario, it.result)); });
  nb::class_<Evaluator>(module, "Evaluator")
      .def(
          "__init__",
          [](Evaluator* self, Document& document) {
            const StandIns stand_ins(document.files);
            new (self) Evaluator(document);
          },
          nb::keep_alive<1, 2>())
      .def("load", &Evaluator::load, WithoutGil())
      .def("run", &Evaluator::run, nb::arg("device").none(), nb::arg("policy").none(), nb::arg("settings"),
           WithoutGil())
      .def("take_notes", &Evaluator::take_notes);
}

}  // namespace roofshare::python
