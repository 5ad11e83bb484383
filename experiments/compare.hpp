#pragma once

#include <string>
#include <vector>

#include "experiments/accuracy/known_errors.hpp"
#include "sim/result.hpp"
#include "traces/scenario/reader.hpp"

namespace roofshare {

struct Comparison {
  struct Entry {
    std::string label;  ///< The policy as it was asked for, with any parameters.
    Scenario scenario;
    Result result;
    double score = 0;  ///< The value of `ranked_by`.
    KnownError model_error{};
    bool close_to_best = false;  ///< It is not the best, but is nearer to it than the larger of their errors.
  };
  struct Skipped {
    std::string label;
    std::string reason;
  };

  std::string ranked_by;
  bool targets_first = false;

  std::vector<Entry> ranked;  ///< Best first. Ties keep the order asked for.
  std::vector<Skipped> skipped;
};

/// The ways of sharing between processes, beside `serial`; or, with `all`, every policy.
std::vector<std::string> policies_to_compare(const Scenario& scenario, bool all);

/// Scores and sorts the entries, of which there must be some, and marks the close calls.
void rank(Comparison& comparison, const ScenarioDocument& document, const std::string& rank_by);

/// Runs the document under each policy. A policy that cannot share the device in this way is skipped. `rank_by` is a
/// figure's path, or empty for the usual order. Throws an InputError if no policy can run.
Comparison compare(const ScenarioDocument& document, ScenarioReader& reader, const std::vector<std::string>& policies,
                   const std::string& rank_by = {});

}  // namespace roofshare
