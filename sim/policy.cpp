#include "sim/policy.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace roofshare {
namespace {

std::vector<PolicyInfo>& registry() {
  static std::vector<PolicyInfo> all;
  return all;
}

std::string_view kind_of(const Parameter& parameter) {
  if (parameter.default_share) return "a share";
  if (parameter.default_number) return "a number";
  return parameter.words.empty() ? "a time" : "a word";
}

void check_memory(const Scenario& scenario, const Orders& orders) {
  for (std::size_t i = 0; i < scenario.tenants.size(); ++i) {
    const Tenant& tenant = scenario.tenants[i];
    if (tenant.memory == Bytes{}) continue;
    const int partition = orders.tenants[i].partition;
    const double share = orders.partitions[partition].memory_share;
    // Time-sliced processes each see the whole memory, and all stay in it.
    Bytes needed;
    for (std::size_t other = orders.memory_is_per_request ? i : 0; other <= i; ++other) {
      if (share == 1 || orders.tenants[other].partition == partition) needed += scenario.tenants[other].memory;
    }
    if (needed > share * scenario.device.memory) {
      throw InputError(tenant.origin,
                       fmt::format("with tenant '{}', {:.3g} GB of memory are needed, and {} has {:.3g} GB",
                                   tenant.name, needed.value / 1e9, share == 1 ? scenario.device.name : "its instance",
                                   share * scenario.device.memory.value / 1e9));
    }
  }
}

}  // namespace

Seconds Parameter::value_in(const Scenario& scenario) const {
  const auto given = scenario.policy.parameters.find(name);
  if (given == scenario.policy.parameters.end()) return default_value(calibration_of(scenario.device, scenario.model));
  if (given->second < minimum) throw InputError(fmt::format("{} must be at least {:g} us", name, minimum.value * 1e6));
  return given->second;
}

std::size_t Parameter::word_in(const Scenario& scenario) const {
  const auto given = scenario.policy.words.find(name);
  if (given == scenario.policy.words.end()) return default_word;
  const auto found = std::ranges::find(words, given->second);
  if (found == words.end()) throw InputError(unknown_word(name, given->second, {words.begin(), words.end()}));
  return found - words.begin();
}

double Parameter::share_in(const Scenario& scenario) const {
  const auto given = scenario.policy.shares.find(name);
  return given == scenario.policy.shares.end() ? default_share.value() : given->second;
}

double Parameter::number_in(const Scenario& scenario) const {
  const auto given = scenario.policy.numbers.find(name);
  return given == scenario.policy.numbers.end() ? default_number.value() : given->second;
}

PolicyRegistration::PolicyRegistration(PolicyInfo info) {
  for (const PolicyInfo& other : registry()) {
    for (const Parameter& its : other.parameters) {
      const auto own = std::ranges::find(info.parameters, its.name, &Parameter::name);
      if (other.name == info.name || own == info.parameters.end() || kind_of(*own) == kind_of(its)) continue;
      throw InputError(fmt::format("'{}' is {} under {}, so it cannot be {} under {}; give it another name", its.name,
                                   kind_of(its), other.name, kind_of(*own), info.name));
    }
  }
  std::erase_if(registry(), [&info](const PolicyInfo& other) { return other.name == info.name; });
  const auto place = std::ranges::upper_bound(registry(), info.name, {}, &PolicyInfo::name);
  registry().insert(place, std::move(info));
}

const std::vector<PolicyInfo>& policies() { return registry(); }

std::vector<std::string_view> policy_names(bool PolicyInfo::*flag) {
  std::vector<std::string_view> names;
  for (const PolicyInfo& policy : policies()) {
    if (flag == nullptr || policy.*flag) names.push_back(policy.name);
  }
  return names;
}

const PolicyInfo& find_policy(std::string_view name, const Origin& origin) {
  const auto found = std::ranges::find(policies(), name, &PolicyInfo::name);
  if (found != policies().end()) return *found;
  throw InputError(origin, unknown_word("policy", name, policy_names()));
}

std::unique_ptr<Policy> start_policy(const Scenario& scenario, Orders& orders, PolicyGuard& guard) {
  const PolicyInfo& info = find_policy(scenario.policy.name, scenario.policy.origin);
  std::unique_ptr<Policy> policy;
  try {
    policy = info.start(scenario, orders);
  } catch (const InputError& error) {
    throw InputError(scenario.policy.origin,
                     fmt::format("{} on {}: {}", info.name, scenario.device.name, error.what()));
  }
  guard.check_first(scenario, orders);
  check_memory(scenario, orders);
  return policy;
}

}  // namespace roofshare
