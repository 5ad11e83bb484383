#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "models/device.hpp"
#include "models/kernel.hpp"

namespace roofshare {

/// An SM has this many, each with its own part of every compute unit, and a warp stays with one.
inline constexpr int schedulers = 4;

/// Room on an SM: what is free, or what a block holds after rounding.
struct Room {
  int warps = 0;
  int slots = 0;
  int registers = 0;
  int shared_memory = 0;

  /// Adds what `blocks` blocks hold; a negative count takes it away.
  void add(const Room& block, int blocks) {
    warps += block.warps * blocks;
    slots += block.slots * blocks;
    registers += block.registers * blocks;
    shared_memory += block.shared_memory * blocks;
  }

  [[nodiscard]] bool holds(const Room& block) const {
    return std::min({warps - block.warps, slots - block.slots, registers - block.registers,
                     shared_memory - block.shared_memory}) >= 0;
  }

  /// What part of each resource of `whole` this is.
  [[nodiscard]] Eigen::Array4d parts_of(const Room& whole) const {
    return Eigen::Array4d(warps, slots, registers, shared_memory) /
           Eigen::Array4d(whole.warps, whole.slots, whole.registers, whole.shared_memory).max(1);
  }

  /// How many such blocks fit in this room, up to `most`.
  [[nodiscard]] int fits(const Room& block, int most) const {
    // Usually one resource is short, so only it is divided.
    const auto cap = [&most](int free, int needed) {
      if (static_cast<std::int64_t>(needed) * most > free) most = free / needed;
    };
    cap(warps, block.warps);
    cap(registers, block.registers);
    cap(shared_memory, block.shared_memory);
    cap(slots, block.slots);
    return most;
  }
};

inline Room empty_sm(const SmLimits& sm) {
  return {sm.threads / sm.warp_size, sm.blocks, sm.registers, sm.shared_memory};
}

struct Occupancy {
  int blocks_per_sm = 0;     ///< Zero if the block can never run.
  std::string_view limiter;  ///< threads, blocks, registers or shared_memory: the first of them on a tie.
  Room block;                ///< What one block holds. Meaningless if it can never run.
};

Occupancy occupancy(const SmLimits& sm, const BlockShape& shape);

/// For a block whose occupancy is zero: what it needs, and what the device allows.
std::string why_it_never_fits(const Device& device, const BlockShape& shape);

}  // namespace roofshare
