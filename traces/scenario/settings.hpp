#pragma once

#include <span>
#include <string>
#include <vector>

#include "sim/scenario.hpp"
#include "traces/text/document.hpp"

namespace roofshare {

/// A dotted path into a scenario, with tenants by name and steps by name or number, such as `tenants.chat.share`.
class KeyPath {
 public:
  /// Throws an InputError if the path names a tenant or a step that `root` lacks.
  KeyPath(std::string_view text, const Node& root, const Origin& origin);

  /// A copy of the scenario with this key set.
  [[nodiscard]] NodePtr set(const NodePtr& root, const NodePtr& value) const;

  /// Its value there. Null if it is not written out.
  [[nodiscard]] NodePtr find(const NodePtr& root) const;

  /// Whether the key has any effect under the scenario's policy.
  [[nodiscard]] bool used_by(const Scenario& scenario) const;
  /// The error for a key that none of the policies tried has a use for.
  [[nodiscard]] InputError unused() const;

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const Origin& origin() const { return origin_; }
  [[nodiscard]] std::size_t depth() const { return parts_.size(); }
  [[nodiscard]] bool is_within(const KeyPath& other) const {
    return depth() > other.depth() && std::equal(other.parts_.begin(), other.parts_.end(), parts_.begin());
  }
  /// Whether it is `policy` or `policy.name`.
  [[nodiscard]] bool names_policy() const {
    return parts_.front().key == "policy" && (depth() == 1 || parts_[1].key == "name");
  }
  [[nodiscard]] bool same_as(const KeyPath& other) const { return parts_ == other.parts_; }

 private:
  struct Part {
    std::string key;  ///< Empty for an item of a list.
    std::size_t index = 0;

    bool operator==(const Part&) const = default;
  };

  [[nodiscard]] NodePtr set_below(const NodePtr& node, std::size_t level, const NodePtr& value) const;

  std::string text_;
  Origin origin_;
  std::vector<Part> parts_;
};

struct Setting {
  KeyPath key;
  NodePtr value;
};

/// A scenario before it is read into typed values.
struct ScenarioDocument {
  NodePtr written;  ///< As in the file, with every tenant named.
  NodePtr root;     ///< With the settings applied.
  std::vector<Setting> settings;
  std::string simtbs_file{};  ///< If the scenario is one, `root` holds only the settings.

  /// Sets a key of `edited`, and keeps the settings within it: a new `device` still has the `device.sms` that was set.
  [[nodiscard]] NodePtr with(const NodePtr& edited, const KeyPath& key, const NodePtr& value) const;

  /// Applies KEY=VALUE. `option` is how the user wrote it, for messages.
  void apply(std::string_view assignment, const std::string& option);
  /// Applies --device, --policy and each --set, in that order.
  void apply_options(const std::optional<std::string>& device, const std::optional<std::string>& policy,
                     std::span<const std::string> assignments);

  /// Throws an InputError for a setting that has no effect in any of these scenarios.
  void check_settings_are_used(std::span<const Scenario> scenarios) const;
};

/// A copy of a mapping with these keys set, or taken out where the value is null.
NodePtr with_keys(const NodePtr& mapping, std::initializer_list<Node::Entry> changes);

/// A copy of a scenario with this list of tenants.
NodePtr with_tenants(const NodePtr& root, std::vector<Node::Entry> tenants);

/// Without the keys `sweep` and `search`, which say what to do with the scenario and are no part of it.
inline NodePtr without_studies(const NodePtr& root) {
  return with_keys(root, {{"sweep", nullptr}, {"search", nullptr}});
}

/// Names a GPU as a profile records it: a preset, and any other clock.
NodePtr recorded_device_node(const Device& device);

/// Whether it names a built-in workload, perhaps with parameters, and no file.
bool names_workload(const std::string& operand);

/// One scenario file, of ours or of SimTBS, or profiles and workloads that each become a closed tenant.
ScenarioDocument load_scenario(std::span<const std::string> inputs);
/// The same, from what a scenario file would hold.
ScenarioDocument scenario_from(const NodePtr& written);

/// Splits KEY=VALUE at the first equals sign.
std::pair<std::string_view, std::string_view> split_assignment(std::string_view assignment, const Origin& origin);

}  // namespace roofshare
