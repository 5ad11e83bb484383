#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace roofshare {

/// A size along x, y and z: of a block in threads, of a grid in blocks, or of a whole launch in threads.
using Extent = std::array<std::int64_t, 3>;

/// Limits that keep every product of sizes exact.
inline constexpr std::int64_t max_block_threads = 8192;
inline constexpr std::int64_t max_side = std::int64_t{1} << 40;

constexpr double volume(const Extent& extent) {
  return static_cast<double>(extent[0]) * static_cast<double>(extent[1]) * static_cast<double>(extent[2]);
}

constexpr std::int64_t groups_of(std::int64_t items, std::int64_t size) { return (items + size - 1) / size; }

/// The blocks that cover `global`.
constexpr Extent grid_for(const Extent& global, const Extent& block) {
  return {groups_of(global[0], block[0]), groups_of(global[1], block[1]), groups_of(global[2], block[2])};
}

constexpr bool divides(const Extent& block, const Extent& global) {
  return global[0] % block[0] == 0 && global[1] % block[1] == 0 && global[2] % block[2] == 0;
}

/// "32x8", without the trailing sides of 1.
inline std::string extent_text(const Extent& extent) {
  std::string text = std::to_string(extent[0]);
  if (extent[1] > 1 || extent[2] > 1) text.append("x").append(std::to_string(extent[1]));
  if (extent[2] > 1) text.append("x").append(std::to_string(extent[2]));
  return text;
}

}  // namespace roofshare
