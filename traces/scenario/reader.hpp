#pragma once

#include "sim/scenario.hpp"
#include "traces/notes.hpp"
#include "traces/scenario/sections.hpp"
#include "traces/scenario/settings.hpp"
#include "traces/scenario/work_reader.hpp"
#include "traces/text/fields.hpp"

namespace roofshare {

/// Turns a document, and edits of it, into typed scenarios. It reads each file once, and of an edit only the parts
/// that changed. What it returns never depends on what it read before.
class ScenarioReader {
 public:
  explicit ScenarioReader(const ScenarioDocument& document);

  /// Valid until the next call. Throws an InputError with the file, the line and the cause.
  const Scenario& read(const NodePtr& root);

  /// The device that measurements belong to unless they say otherwise. Null if the scenario names none.
  [[nodiscard]] const NodePtr& home() const { return home_node_; }
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_.all(); }

 private:
  /// What a tenant was last read from, and the costly part of the outcome.
  struct TenantSource {
    NodePtr node;
    std::array<NodePtr, work_keys.size()> work_nodes;
    Work work;
  };

  void change_simtbs_scenario(const NodePtr& root);
  void read_tenants(const Value& list);
  Tenant read_tenant(const Node& node, TenantSource& source);
  std::optional<Device> recorded_device(const Node& root);
  const Device& default_device(const Node& root);

  NodePtr first_root_;
  NodePtr home_node_;
  Scenario scenario_;
  std::optional<Scenario> simtbs_file_;
  std::optional<Device> default_device_;       ///< Finding it scans a profile, so it is kept until some work changes.
  std::optional<OwnCalibration> calibration_;  ///< What the tenants were read with.
  NodePtr device_node_;
  NodePtr policy_node_;
  std::vector<TenantSource> tenant_sources_;
  WorkReader work_reader_;
  ArrivalLogs arrival_logs_;
  Notes notes_;
};

/// Reads a scenario file, or profiles, with no settings.
Scenario read_scenario(const std::vector<std::string>& inputs);

}  // namespace roofshare
