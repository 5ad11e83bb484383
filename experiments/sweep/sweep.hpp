#pragma once

#include "experiments/sweep/design.hpp"
#include "sim/simulator.hpp"
#include "traces/results/csv.hpp"
#include "traces/results/json.hpp"

namespace roofshare {

/// The keys under `sweep` in a scenario, which are also the command's options.
inline constexpr std::array sweep_keys = std::to_array<std::string_view>(
    {"vary", "pair", "random", "latin", "sample_seed", "mixes", "replications", "fields"});

/// Some points of a space of scenarios, each of which gives a line of CSV.
class Sweep {
 public:
  /// `plan` has the `sweep_keys`. Throws an InputError for what is wrong with the sweep as a whole. A point that is
  /// merely illegal becomes a row that says why.
  Sweep(ScenarioDocument document, const NodePtr& plan);

  [[nodiscard]] std::size_t points() const { return design_.points; }
  [[nodiscard]] const std::vector<std::string>& notes() { return space_.reader().notes(); }
  [[nodiscard]] const std::vector<Axis>& axes() const { return space_.axes(); }
  /// Whether any tenant has open arrivals.
  [[nodiscard]] bool has_queues() const { return has_queues_; }
  /// The keys, then `status`, then the figures.
  [[nodiscard]] const std::vector<std::string>& titles() const { return titles_; }
  /// All that decides the rows. docs/sweeps.md describes it.
  [[nodiscard]] const Json& record() const { return record_; }

  /// Returns whether the point is legal. A row never depends on those before it.
  bool append_row(std::size_t number, std::string& rows);

 private:
  void read_design(const Fields& plan, std::size_t tenants);
  void name_columns(const Fields& plan, const Scenario& any);
  void append_outcome(const Scenario& scenario, std::string& rows);

  Space space_;
  Simulator simulator_;
  Design design_;  ///< With mixes, they are its first dimension.
  std::size_t mix_size_ = 0;
  std::vector<std::string> tenant_names_;
  int replications_ = 1;
  bool has_queues_ = false;
  FigureColumns columns_;
  std::vector<std::string> titles_;
  Json record_;
  Point point_;
};

}  // namespace roofshare
