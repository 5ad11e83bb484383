#pragma once

#include "experiments/accuracy/predictor.hpp"
#include "traces/report/charts.hpp"

namespace roofshare {

/// Of the sizes of the relative errors.
struct ErrorScore {
  double mean = 0;
  double median = 0;
  double p90 = 0;
  double rank_correlation = 0;  ///< Spearman's, of predicted with measured. NaN if either never varies.
};

ErrorScore score(const std::vector<double>& predicted, const std::vector<double>& measured);

inline constexpr std::array<std::string_view, 4> predictor_names{"roofshare", "no_change", "one_over_share",
                                                                 "summed_utilization"};

struct TaskScores {
  std::string task;
  std::size_t points = 0;
  std::array<ErrorScore, predictor_names.size()> by_predictor{};
};

/// In the order in which the tasks first appear.
std::vector<TaskScores> score_tasks(const std::vector<MeasuredRun>& runs, std::span<const Prediction> points);

/// A CSV, with a row for each.
std::string points_table(const std::vector<MeasuredRun>& runs, std::span<const Prediction> points);

/// A chart for each task, with a line of points for each family.
std::vector<Chart> prediction_charts(const std::vector<MeasuredRun>& runs, std::span<const Prediction> points,
                                     std::span<const TaskScores> tasks);

}  // namespace roofshare
