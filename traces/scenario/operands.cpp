// What a command's operands stand for: a scenario file, or profiles and workloads that make one.
#include <fmt/format.h>

#include "models/words.hpp"
#include "traces/profiles/read_profile.hpp"
#include "traces/scenario/settings.hpp"
#include "traces/text/files.hpp"
#include "traces/workloads/catalog.hpp"

namespace roofshare {
namespace {

bool is_absent(const std::filesystem::path& path) {
  std::error_code unreadable;
  return !exists(located(path), unreadable) || is_directory(located(path), unreadable);
}

bool is_simtbs_file(const std::string& operand) {
  return same_word(std::filesystem::path(operand).extension().string(), ".conf");
}

bool is_scenario_file(const std::string& operand) {
  const std::filesystem::path path(operand);
  if (names_workload(operand)) return false;
  if (!path.has_extension() && is_absent(path)) {
    throw InputError(fmt::format("cannot read '{}': there is no such file. As a name: {}", operand,
                                 unknown_workload(operand.substr(0, operand.find(':')))));
  }
  const std::string extension = lower(path.extension().string());
  return (extension.empty() || extension == ".yaml" || extension == ".yml" || extension == ".json") &&
         !starts_like_a_profile(path);
}

NodePtr scenario_of_operands(std::span<const std::string> operands) {
  Node tenants{.kind = Node::Kind::sequence};
  for (const std::string& operand : operands) {
    const Origin origin = origin_in(operand);
    const bool is_workload = names_workload(operand);
    // A file that is missing is reported as that, when it is read.
    if ((is_scenario_file(operand) || is_simtbs_file(operand)) && !is_absent(operand)) {
      throw InputError(origin, "give one scenario file, or only profiles and workloads");
    }
    tenants.entries.push_back({"", mapping_node({{is_workload ? "workload" : "profile",
                                                  scalar_node(operand, is_workload ? origin : Origin{})},
                                                 {"arrivals", scalar_node("closed", origin)}},
                                                origin)});
  }
  return mapping_node({{"tenants", std::make_shared<const Node>(std::move(tenants))}}, {});
}

/// "bert" for bert.json.gz, and "hotspot" for rodinia/hotspot. Empty for work of another kind.
std::string name_of_work(const Node& tenant) {
  if (const NodePtr& workload = tenant.find("workload")) {
    const std::string& name = (workload->find("name") ? workload->find("name") : workload)->text;
    return std::filesystem::path(name.substr(0, name.find(':'))).filename();
  }
  const NodePtr& profile = tenant.find("profile");
  const std::filesystem::path path(profile ? profile->text : "");
  return (same_word(path.extension().string(), ".gz") ? path.stem() : path).stem();
}

/// Names each tenant that has no name after its work, or else after its place in the list.
NodePtr with_tenant_names(const NodePtr& root) {
  const NodePtr& written = root->find("tenants");
  if (!written || written->kind != Node::Kind::sequence || written->entries.size() > max_tenants) return root;
  Node tenants = *written;
  const auto taken = [&tenants](const std::string& name) {
    return std::ranges::any_of(tenants.entries, [&name](const Node::Entry& entry) {
      const NodePtr& other = entry.value->find("name");
      return other && other->text == name;
    });
  };
  for (int place = 0; Node::Entry & entry : tenants.entries) {
    ++place;
    if (entry.value->kind != Node::Kind::mapping || entry.value->find("name")) continue;
    const std::string stem = name_of_work(*entry.value);
    std::string name = stem.empty() ? fmt::format("tenant{}", place) : stem;
    while (taken(name)) name += fmt::format("-{}", place);
    Node named = *entry.value;
    named.set("name", scalar_node(name, named.origin));
    entry.value = std::make_shared<const Node>(std::move(named));
  }
  return with_tenants(root, std::move(tenants.entries));
}

}  // namespace

bool names_workload(const std::string& operand) {
  const std::string name = operand.substr(0, operand.find(':'));
  return name.find('.') == std::string::npos && (find_generator(name) != nullptr || find_program(name) != nullptr) &&
         is_absent(operand);
}

ScenarioDocument load_scenario(std::span<const std::string> inputs) {
  if (inputs.size() == 1 && is_simtbs_file(inputs.front())) {
    const NodePtr empty = mapping_node({}, origin_in(inputs.front()));
    return {empty, empty, {}, inputs.front()};
  }
  const bool one_file = inputs.size() == 1 && is_scenario_file(inputs.front());
  return scenario_from(one_file ? load_document(inputs.front()) : scenario_of_operands(inputs));
}

ScenarioDocument scenario_from(const NodePtr& written) {
  const NodePtr root = with_tenant_names(written);
  if (root->kind != Node::Kind::mapping) {
    throw InputError(root->origin, "a scenario is 'key: value' pairs, such as 'device: a100'");
  }
  return {root, root, {}};
}

}  // namespace roofshare
