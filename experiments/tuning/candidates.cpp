#include "experiments/tuning/candidates.hpp"

#include <fmt/format.h>

#include <bit>
#include <functional>

#include "models/occupancy.hpp"

namespace roofshare {
namespace {

constexpr SmLimits usual_sm;
/// In CUDA.
constexpr std::int64_t most_along_z = 64;

/// Keeps those that fill their warps, unless none does.
std::vector<Candidate> with_sides(const std::function<bool(int axis, std::int64_t side)>& allowed,
                                  double least_filled) {
  std::array<std::vector<std::int64_t>, 3> sides;
  for (int axis = 0; axis < 3; ++axis) {
    for (std::int64_t side = 1; side <= (axis == 2 ? most_along_z : usual_sm.threads_per_block); ++side) {
      if (allowed(axis, side)) sides[axis].push_back(side);
    }
  }
  std::vector<Candidate> all;
  for (const std::int64_t z : sides[2]) {
    for (const std::int64_t y : sides[1]) {
      for (const std::int64_t x : sides[0]) {
        if (x * y * z <= usual_sm.threads_per_block) all.push_back({{x, y, z}});
      }
    }
  }
  const auto wastes_lanes = [least_filled](const Candidate& candidate) {
    const std::int64_t lanes = groups_of(candidate.threads(), usual_sm.warp_size) * usual_sm.warp_size;
    return candidate.threads() < least_filled * static_cast<double>(lanes);
  };
  if (!std::ranges::all_of(all, wastes_lanes)) std::erase_if(all, wastes_lanes);
  return all;
}

}  // namespace

std::vector<Candidate> usual_candidates(int dimensions, const std::optional<Extent>& global) {
  const auto allowed = [&](int axis, std::int64_t side) {
    const auto needed = std::bit_ceil(static_cast<std::uint64_t>(axis >= dimensions ? 1
                                                                 : global           ? (*global)[axis]
                                                                                    : max_side));
    return std::cmp_less_equal(side, needed) &&
           (std::has_single_bit(static_cast<std::uint64_t>(side)) || (axis == 0 && side % usual_sm.warp_size == 0));
  };
  return with_sides(allowed, 1);
}

std::string misfit(const Device& device, const BlockShape& shape) {
  const Occupancy fit = occupancy(device.sm, shape);
  if (fit.blocks_per_sm > 0) return "";
  return fmt::format("it needs more {} than {} allows a block",
                     fit.limiter == "shared_memory" ? "shared memory" : fit.limiter, device.name);
}

std::vector<Candidate> dividing_candidates(const Extent& global) {
  return with_sides([&global](int axis, std::int64_t side) { return global[axis] % side == 0; }, 0.75);
}

}  // namespace roofshare
