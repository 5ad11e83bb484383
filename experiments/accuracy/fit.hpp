#pragma once

#include <functional>

#include "experiments/accuracy/predictor.hpp"

namespace roofshare {

struct FitPlan {
  std::vector<std::size_t> fitted;  ///< Places in `constants()`.
  bool from_first_guesses = false;  ///< In place of the device's values, for the constants that are not fitted too.
  std::size_t runs_in_a_task = 0;   ///< Of those with several tenants, which cost the most. The rest are passed over.
  std::function<void(const std::string&)> progress = [](const std::string&) {};
};

/// Those that the predictor's runs can tell.
std::vector<std::size_t> constants_to_fit(const Predictor& predictor);

/// Of each task, all the runs of one tenant, and up to `most` of the others, evenly spread and the same every time.
std::vector<std::size_t> sample_runs(const std::vector<MeasuredRun>& runs, std::span<const std::size_t> among,
                                     std::size_t most);

/// The runs that a fit may use, less those in which the family takes part, if one is given.
std::vector<std::size_t> runs_to_fit(const std::vector<MeasuredRun>& runs, const std::string& without_family = {});

ConstantValues starting_values(const Device& device, const FitPlan& plan);

/// Lowers the mean absolute error over a sample of these runs, with every task counting alike.
ConstantValues fit_constants(Predictor& predictor, std::span<const std::size_t> runs, const FitPlan& plan);

/// The points of the chosen runs, each predicted by constants that were fitted on no run in which its family took part.
std::vector<Prediction> predict_held_out(Predictor& predictor, std::span<const std::size_t> chosen,
                                         const FitPlan& plan);

}  // namespace roofshare
