#include "traces/scenario/writer.hpp"

#include <fmt/format.h>
#include <yaml-cpp/emitter.h>

#include "models/presets.hpp"
#include "traces/text/files.hpp"

namespace roofshare {
namespace {

using PathChange = std::function<std::filesystem::path(const std::filesystem::path&)>;

NodePtr change_paths(const NodePtr& node, std::string_view key, const PathChange& change) {
  if (node->kind != Node::Kind::scalar) {
    Node changed = *node;
    for (auto& [name, value] : changed.entries) value = change_paths(value, name, change);
    return std::make_shared<const Node>(std::move(changed));
  }
  const bool names_device = key == "device" || key == "measured_on" || key == "base";
  const bool is_path =
      names_device ? find_preset(node->text) == nullptr : key == "profile" || key == "metrics" || key == "file";
  return is_path && !node->text.empty() ? scalar_node(change(Value{*node, key}.path()), node->origin) : node;
}

/// Lists and mappings from `flow_depth` down take one line each.
void emit(YAML::Emitter& out, const Node& node, int flow_depth) {
  if (node.kind == Node::Kind::scalar) {
    out << node.text;
    return;
  }
  const bool is_list = node.kind == Node::Kind::sequence;
  out << (flow_depth <= 0 ? YAML::Flow : YAML::Block) << (is_list ? YAML::BeginSeq : YAML::BeginMap);
  for (const auto& [key, value] : node.entries) {
    if (!is_list) out << YAML::Key << key << YAML::Value;
    emit(out, *value, key == "kernels" && flow_depth > 0 ? 1 : flow_depth - 1);
  }
  out << (is_list ? YAML::EndSeq : YAML::EndMap);
}

std::string yaml_text(const Node& node, int flow_depth) {
  YAML::Emitter out;
  emit(out, node, flow_depth);
  return out.c_str();
}

/// Measurements belong to the scenario's own device, so where that has changed they must name the old one.
NodePtr with_origin_of_measurements(ScenarioReader& reader, const NodePtr& root) {
  if (root->find("device") == reader.home()) return root;
  const Scenario& scenario = reader.read(root);
  Node tenants = *root->find("tenants");
  for (std::size_t i = 0; i < scenario.tenants.size(); ++i) {
    const Device* measured_on = scenario.tenants[i].measured_on.get();
    Node tenant = *tenants.entries[i].value;
    if (measured_on == nullptr || tenant.find("measured_on")) continue;
    if (reader.home()) {
      Device home = read_device({*reader.home(), "device"});
      home.calibration = measured_on->calibration;
      if (home != *measured_on) continue;  // Its profile names the GPU.
    }
    tenant.set("measured_on", reader.home() ? reader.home() : recorded_device_node(*measured_on));
    tenants.entries[i].value = std::make_shared<const Node>(std::move(tenant));
  }
  return with_tenants(root, std::move(tenants.entries));
}

}  // namespace

NodePtr with_paths(const NodePtr& root, const PathChange& change) { return change_paths(root, "", change); }

Json json_of(const Node& node) {
  if (node.kind == Node::Kind::scalar) return node.text;
  Json json = node.kind == Node::Kind::sequence ? Json::array() : Json::object();
  for (const auto& [key, value] : node.entries) (json.is_array() ? json.emplace_back() : json[key]) = json_of(*value);
  return json;
}

std::string value_text(const Node& node) { return node.kind == Node::Kind::scalar ? node.text : yaml_text(node, 0); }

std::string scenario_file_text(ScenarioReader& reader, const NodePtr& root, const std::filesystem::path& folder) {
  const auto from_folder = [&folder](const std::filesystem::path& path) {
    return folder.empty() ? whole_path(path) : proximate(absolute(located(path)), absolute(folder));
  };
  constexpr int tenant_keys_depth = 3;
  return yaml_text(*with_paths(with_origin_of_measurements(reader, without_studies(root)), from_folder),
                   tenant_keys_depth) +
         "\n";
}

}  // namespace roofshare
