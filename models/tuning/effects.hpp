#pragma once

#include <optional>
#include <span>
#include <vector>

#include "models/device.hpp"
#include "models/kernel.hpp"
#include "models/tuning/access.hpp"

// How the size and shape of a block slow a kernel down. docs/tuner-model.md has the equations.
namespace roofshare {

inline constexpr std::size_t max_candidates = 10'000;

/// One way to launch the kernel.
struct Candidate {
  Extent block{1, 1, 1};
  std::optional<int> registers{};      ///< For each thread.
  std::optional<int> shared_memory{};  ///< Bytes for the block.
  std::optional<Extent> grid{};

  bool operator==(const Candidate&) const = default;

  [[nodiscard]] int threads() const { return static_cast<int>(volume(block)); }
  [[nodiscard]] BlockShape shape() const {
    return {threads(), registers.value_or(BlockShape{}.registers), shared_memory.value_or(0)};
  }
};

/// What is known beforehand, which may be nothing.
struct KernelTraits {
  std::optional<Device> device{};
  std::optional<Extent> global{};  ///< Threads in the whole launch.
  std::vector<Access> accesses{};
  std::optional<Extent> halo{};  ///< How far a thread reads beyond its own element of the first array.
  Bytes footprint{};             ///< What a thread reads again and again, and shares with no other.
  double variation = 0;          ///< The standard deviation of the work of a warp or a block, over its mean.

  [[nodiscard]] bool describes_memory() const { return !accesses.empty() || halo || footprint.value > 0; }
};

/// Dao and Lee's four.
struct Factor {
  enum Index : int { occupancy, coalescing, cache, variation, count };
};
inline constexpr std::array<std::string_view, Factor::count> factor_names{"occupancy", "coalescing", "cache",
                                                                          "variation"};

/// The parts of the factors. The logarithm of a kernel's time is a weighted sum of them, with weights of its own.
struct Effect {
  // clang-format off
  enum Index : int {
    idle_lanes, idle_wide_lanes, empty_small_sm, empty_medium_sm, empty_large_sm, block_starts, block_drain,
    idle_schedulers, wave_tail,
    row_lines, row_sectors, column_sectors, narrow_rows, stated_lines, stated_sectors,
    halo, many_rows, long_rows, stated_footprint,
    ragged_edge, uneven_work,
    count
  };
  // clang-format on
};
using Effects = Eigen::Matrix<double, Effect::count, 1>;
/// A row for each candidate.
using EffectTable = Eigen::Matrix<double, Eigen::Dynamic, Effect::count>;

constexpr Factor::Index factor_of(int effect) {
  if (effect < Effect::row_lines) return Factor::occupancy;
  if (effect < Effect::halo) return Factor::coalescing;
  return effect < Effect::ragged_edge ? Factor::cache : Factor::variation;
}

Effects effects_of(const Candidate& candidate, const KernelTraits& traits);

/// Only differences between candidates matter, so each column is less its mean.
EffectTable centred_effects(std::span<const Candidate> candidates, const KernelTraits& traits);

}  // namespace roofshare
