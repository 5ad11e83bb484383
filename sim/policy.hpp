#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "sim/orders.hpp"
#include "sim/policy_guard.hpp"
#include "sim/scenario.hpp"
#include "sim/view.hpp"

namespace roofshare {

/// The part of a policy that reacts during a run.
///
/// An instant has its completions and arrivals, then admits requests, then queues the kernels that are ready, then
/// dispatches. `decide` is called before admission for `Wake::requests`, and before dispatch for the other reasons and
/// the timer. Its orders hold until the next call, which is what lets the engine jump over waves.
class Policy {
 public:
  virtual ~Policy() = default;
  virtual void decide(const View& view, Orders& orders) = 0;
};

/// A time, one of some words, a share or a number. A name has the same of these kinds under every policy.
struct Parameter {
  std::string_view name;
  std::string_view summary;
  Seconds (*default_value)(const Calibration&) = nullptr;
  Seconds minimum{};
  std::span<const std::string_view> words{};
  std::size_t default_word = 0;
  std::optional<double> default_share{};
  std::optional<double> default_number{};

  [[nodiscard]] Seconds value_in(const Scenario& scenario) const;
  /// Its index among `words`.
  [[nodiscard]] std::size_t word_in(const Scenario& scenario) const;
  [[nodiscard]] double share_in(const Scenario& scenario) const;
  [[nodiscard]] double number_in(const Scenario& scenario) const;
};

/// All that the rest of the program knows of a policy.
struct PolicyInfo {
  std::string_view name;
  std::string_view summary;
  std::vector<Parameter> parameters{};
  std::vector<std::string_view> tenant_keys{};  ///< Those it reads, of the ones that only some policies do.
  bool compared_by_default = false;
  bool is_of_simtbs = false;  ///< It orders only a placement and a unit cap, and so can run a file of SimTBS.
  /// Gives the first orders. Returns null if they hold for the whole run. Throws an InputError if the device cannot
  /// be shared in this way.
  std::unique_ptr<Policy> (*start)(const Scenario& scenario, Orders& orders) = nullptr;
  /// For a parameter or a tenant key whose use depends on the parameters. Null if all are always used.
  bool (*uses)(const Scenario& scenario, std::string_view key) = nullptr;
  /// Changes with the code of a policy that is not compiled in, so that a sweep does not go on under another version.
  std::string_view revision{};
};

/// Define one at namespace scope to add a policy. It replaces any of the same name. Throws an InputError if one of its
/// parameters is of another kind under another policy. Never make one during a run.
struct PolicyRegistration {
  explicit PolicyRegistration(PolicyInfo info);
};

/// Sorted by name.
const std::vector<PolicyInfo>& policies();

/// Of those that have this flag; with null, of all.
std::vector<std::string_view> policy_names(bool PolicyInfo::*flag = nullptr);

/// Throws an InputError if there is no such policy.
const PolicyInfo& find_policy(std::string_view name, const Origin& origin = {});

/// Calls the scenario's policy for its first orders, which must have been reset, and checks them, and that the tenants
/// fit in the memory that they are given.
std::unique_ptr<Policy> start_policy(const Scenario& scenario, Orders& orders, PolicyGuard& guard);
inline std::unique_ptr<Policy> start_policy(const Scenario& scenario, Orders& orders) {
  PolicyGuard guard;
  return start_policy(scenario, orders, guard);
}

}  // namespace roofshare
