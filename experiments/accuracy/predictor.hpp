#pragma once

#include <map>
#include <span>

#include "sim/simulator.hpp"
#include "traces/measurements/measurement.hpp"
#include "traces/scenario/reader.hpp"

namespace roofshare {

/// Values in place of the devices' own, by their place in `constants()`.
using ConstantValues = std::map<std::size_t, double>;

/// The slowdown of one measured tenant.
struct Prediction {
  std::size_t run = 0;
  std::size_t tenant = 0;
  int sms = 0;  ///< Those that it was granted.
  double measured = 0;
  double predicted = 0;
  double by_share = 0;        ///< What the simple rules say: 1 / its part of the SMs and of the clock,
  double by_utilization = 0;  ///< and the busy times of those who share its SMs, summed, over their part of the GPU.

  [[nodiscard]] double error() const { return predicted / measured - 1; }
};

/// Simulates measured runs, each as the scenario that a user would write for it.
class Predictor {
 public:
  /// `device` is a preset or a file. It stands for the runs' devices that are unknown or are its base. If it is empty,
  /// every run must name its own. Throws an InputError for work that cannot be read.
  Predictor(std::vector<MeasuredRun> runs, const std::string& device, std::size_t jobs);

  [[nodiscard]] const std::vector<MeasuredRun>& runs() const { return runs_; }
  [[nodiscard]] std::vector<std::string> notes() const;
  /// The one given, or else that of most runs.
  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] const std::string& device_name() const { return device_node_->text; }
  [[nodiscard]] bool is_on_device(std::size_t run) const { return devices_[run] == device_node_; }

  /// For each set of values, the points of the runs chosen, in order. A constant of one device changes on `device()`
  /// only.
  std::vector<std::vector<Prediction>> predict(std::span<const std::size_t> chosen,
                                               std::span<const ConstantValues> trials);

 private:
  struct Alone {
    Seconds latency;
    double busy;
    int sms;
  };

  NodePtr device_of(const MeasuredRun& run, bool given);
  NodePtr scenario_of(const MeasuredRun& run, const NodePtr& device, const ConstantValues& values) const;
  const Scenario& read(const MeasuredRun& run, const NodePtr& device, const ConstantValues& values);
  const Result& simulate(const MeasuredRun& run, const NodePtr& device, const ConstantValues& values);
  const Alone& alone(const MeasuredTenant& tenant, std::size_t run, const ConstantValues& values);
  void add_points(std::size_t run, const ConstantValues& values, std::vector<Prediction>& points);

  std::vector<MeasuredRun> runs_;
  std::size_t jobs_;
  NodePtr device_node_;
  Device device_;
  std::map<std::string, NodePtr> device_nodes_;
  std::vector<NodePtr> devices_;               ///< By run.
  std::map<NodePtr, ScenarioReader> readers_;  ///< By device, to which the times that name no GPU belong.
  Simulator simulator_;
  ConstantValues alone_values_;  ///< Those under which `alone_` holds.
  std::map<std::tuple<NodePtr, NodePtr, std::string>, Alone> alone_;
};

}  // namespace roofshare
