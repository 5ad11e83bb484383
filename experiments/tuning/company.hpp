#pragma once

#include "experiments/compare.hpp"
#include "models/tuning/effects.hpp"

// Tuning for company: the block size of one tenant's kernel that is best for all who share the GPU.
namespace roofshare {

struct CompanyQuestion {
  std::string tenant{};  ///< May be empty if there is only one.
  std::string kernel{};  ///< A name, or a part that only one has. Empty for the one that takes the most time.
  /// Only their threads, registers and shared memory count. Empty for every whole number of warps.
  std::vector<Candidate> candidates{};
  /// For candidates that state none. Otherwise the kernel's own grows and shrinks with the block, as a tile does.
  std::optional<int> shared_memory{};
  std::string rank_by{};  ///< As for `compare`.
};

struct CompanyAnswer {
  struct Size {
    BlockShape shape;
    std::int64_t blocks = 0;  ///< Of the kernel's first launch.
    Seconds alone{};          ///< A request of its tenant, with the GPU to itself.
  };

  std::size_t tenant = 0;
  std::string kernel;
  /// Its labels are the keys of `sizes`. The tenant's `solo` and `slowdown` go by the size that was given, so that a
  /// size gains nothing by being slow alone.
  Comparison comparison;
  std::map<std::string, Size> sizes;
  std::string given;
  std::string best_alone;
};

/// Simulates the scenario with each size, keeping the kernel's threads and work. Ties go to the size that is faster
/// alone, and then to the nearest to the one given. Throws an InputError if the question or the scenario is illegal.
CompanyAnswer tune_for_company(const ScenarioDocument& document, const Scenario& scenario,
                               const CompanyQuestion& question);

}  // namespace roofshare
