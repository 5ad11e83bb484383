#pragma once

#include "experiments/accuracy/known_errors.hpp"
#include "experiments/advice/ways.hpp"
#include "experiments/workers.hpp"
#include "traces/scenario/reader.hpp"

namespace roofshare {

/// The best way of one family. A load is a factor on the rate of every tenant with open arrivals.
struct Recommendation {
  /// At the rates given.
  struct TenantOutcome {
    std::array<double, latency_statistics.size()> latency{};  ///< In seconds.
    double miss = 0;                                          ///< The worst latency over its target; 0 with no target.
    double slowdown = 0;      ///< Of a request's service, without its wait in the tenant's own queue.
    std::size_t samples = 0;  ///< Requests that were simulated.
  };

  Way way;
  double load = 0;            ///< The most that it sustains within the targets. With no rates, 1 if it meets them.
  double load_if_slower = 0;  ///< If every request took longer by the model's error,
  double load_if_faster = 0;  ///< or less.
  double stp = 0;
  double miss = 0;  ///< The worst of the tenants' at the least load, if none is sustained.
  KnownError error{};
  std::size_t limiting_tenant = 0;
  std::string cause{};  ///< Where that tenant's time goes, in a sentence.
  std::vector<TenantOutcome> tenants{};
  std::size_t listed = 0;  ///< Ways of the family that were considered,
  std::size_t simulated = 0;
  bool settled = false;  ///< and whether each was either simulated or ruled out by its tenants' speed alone.
};

struct Advice {
  NodePtr root;
  Scenario scenario;
  bool has_rates = false;              ///< If not, ways that meet the targets rank by `stp`.
  std::vector<Recommendation> ranked;  ///< Best first. Ties go to the simpler.
  std::vector<std::pair<Family, std::string>> skipped;
};

/// The best way of each family, for each of these edits of the reader's document. `effort` multiplies the length and
/// the number of simulations. Throws an InputError if a scenario is malformed.
std::vector<Advice> advise(ScenarioReader& reader, std::span<const NodePtr> roots, double effort, std::size_t jobs,
                           const Progress& progress = {});

}  // namespace roofshare
