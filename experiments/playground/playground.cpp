#include "experiments/playground/playground.hpp"

#include <fmt/format.h>

#include "experiments/space/axis.hpp"
#include "experiments/workers.hpp"
#include "models/presets.hpp"
#include "sim/simulator.hpp"
#include "traces/report/run_data.hpp"
#include "traces/scenario/writer.hpp"
#include "traces/text/files.hpp"

namespace roofshare {
namespace {

constexpr std::size_t most_positions = 101;
constexpr std::size_t most_knobs = 12;
/// Fewer than in a report, so that the charts keep up with a slider.
constexpr std::size_t pieces_in_playground = 2000;

bool same_value(const std::string& one, const std::string& other) {
  try {
    return one == other || std::abs(any_quantity(one) - any_quantity(other)) <= 1e-9 * any_quantity(one);
  } catch (const InputError&) {
    return false;
  }
}

Json knob_of(const Axis& axis, const NodePtr& root) {
  Json knob{{"key", axis.key().text()}, {"values", Json::array()}, {"start", nullptr}};
  const NodePtr written = axis.key().find(root);
  if (written) knob["written"] = value_text(*written);
  const std::size_t positions = std::min(axis.size(), most_positions);
  for (std::size_t i = 0; i < positions; ++i) {
    const std::string text = axis.text(i * (axis.size() - 1) / std::max<std::size_t>(1, positions - 1));
    if (written && same_value(text, written->text)) knob["start"] = i;
    knob["values"].push_back(text);
  }
  return knob;
}

/// For a scenario that names none: those that have an effect under its policy.
Json usual_knobs(const NodePtr& root, const Scenario& written, const Scenario& now) {
  const int sms = written.device.sms;
  std::vector<std::pair<std::string, std::string>> axes{
      {"device.sms", fmt::format("1:{}:1", std::min(max_sms, 2 * sms))},
      {"policy.quantum", "0.125ms:32ms:x2"},
      {"policy.preemption", "none,drain,switch,flush,chimera,dual-kernel"}};
  for (const Tenant& tenant : written.tenants) {
    axes.emplace_back(fmt::format("tenants.{}.share", tenant.name), "5%:100%:5%");
    axes.emplace_back(fmt::format("tenants.{}.priority", tenant.name), "0:3:1");
  }
  Json knobs = Json::array();
  for (const auto& [key, values] : axes) {
    const Axis axis(key, *scalar_node(values, {}), *root);
    if (axis.key().used_by(now) && knobs.size() < most_knobs) knobs.push_back(knob_of(axis, root));
  }
  if (Json& size = knobs[0]; size["start"].is_null()) {
    const std::size_t middle = (size["values"].size() - 1) / 2;
    size["start"] = middle;
    size["values"][middle] = fmt::to_string(sms);
  }
  return knobs;
}

}  // namespace

Playground::Playground(std::filesystem::path file, bool has_files) : file_(std::move(file)), has_files_(has_files) {
  // Each run's process then finds SimGrid started.
  const Workload wait{{HostWork{1.0_us}}};
  simulate({.device = *find_preset("toy"), .tenants = {{.workload = std::make_shared<const Workload>(wait)}}});
}

void Playground::fill(const Json& request, Json& answer) const {
  const std::filesystem::path folder = absolute(file_).parent_path();
  confine_inputs(has_files_ ? folder : "");
  const ScenarioDocument document = scenario_from(parse_document(request.at("text"), origin_in(file_)));
  ScenarioReader reader(document);
  NodePtr edited = document.root;
  const auto set = [&](const std::string& key) {
    for (const Json& setting : request.at("settings")) {
      const Origin origin = origin_in(file_);
      if (setting.at(0) != key) continue;
      // A knob's path counts from the scenario, as the file's own do.
      Node value = *parse_value(setting.at(1).get<std::string>(), origin);
      value.in_file = true;
      edited = KeyPath(key, *document.root, origin).set(edited, std::make_shared<const Node>(value));
    }
  };
  set("policy");

  Json knobs = Json::array();
  const NodePtr& sweep = document.root->find("sweep");
  if (const NodePtr vary = sweep ? sweep->find("vary") : nullptr) {
    for (const auto& [key, values] : vary->entries) {
      if (key != "policy") knobs.push_back(knob_of(Axis(key, *values, *document.root), document.root));
    }
  } else {
    const Scenario written = reader.read(document.root);
    knobs = usual_knobs(document.root, written, reader.read(edited));
  }
  answer["knobs"] = knobs;
  // `device` goes before `device.sms`.
  std::stable_sort(knobs.begin(), knobs.end(), [](const Json& a, const Json& b) {
    return a["key"].get<std::string>().size() < b["key"].get<std::string>().size();
  });
  for (const Json& knob : knobs) set(knob["key"]);

  if (edited != document.root) answer["saved"] = scenario_file_text(reader, edited, folder);
  const Scenario& scenario = reader.read(edited);
  Digest digest(scenario, {}, pieces_in_playground);
  answer["run"] = run_data(scenario, record(scenario, {&digest}), digest);
  answer["notes"] = reader.notes();
}

std::string Playground::answer(const std::string& request) {
  const std::scoped_lock lock(one_at_a_time_);
  const auto make = [&] {
    Json reply = Json::object();
    try {
      fill(Json::parse(request), reply);
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& error) {
      reply["error"] = error.what();
    }
    return compact_json(reply);
  };
  return make_within_limits(make, most_time, most_memory)
      .value_or(compact_json(
          {{"error", fmt::format("This run takes more than {} s or {} GB, which is all that the playground gives. "
                                 "Shorten it, or use 'roofshare run --report'.",
                                 most_time.value, most_memory.value / 1e9)}}));
}

}  // namespace roofshare
