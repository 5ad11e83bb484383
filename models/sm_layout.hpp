#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "models/occupancy.hpp"

namespace roofshare {

/// Where blocks lie in the register file and the shared memory of an SM that two kernels share.
enum class Allocator : std::uint8_t {
  opposite_ends,  ///< Each kernel counts from its own end, in steps of its block's size.
  first_fit,      ///< Both count from one end, and a block takes the first gap that is large enough.
};
inline constexpr std::array<std::string_view, 2> allocator_names{"opposite-ends", "first-fit"};

/// Where a block's two ranges start, counted from its kernel's end.
struct Place {
  int registers = 0;
  int shared_memory = 0;

  /// The place that is `blocks` such blocks further on.
  [[nodiscard]] Place after(const Room& block, int blocks) const {
    return {registers + block.registers * blocks, shared_memory + block.shared_memory * blocks};
  }
  bool operator==(const Place&) const = default;
};

/// The ranges that are taken on one SM, as a kernel that is looking for room sees them.
class SmLayout {
 public:
  /// An empty SM of this size, for a kernel whose blocks hold `block`.
  void reset(Allocator allocator, const Room& sm, const Room& block);
  /// Blocks that lie side by side from `place`: the kernel's own, or those of the other kernel.
  void take(Place place, const Room& block, int blocks, bool own);

  /// How many more blocks have a place, up to `most`.
  [[nodiscard]] int capacity(int most) const;

  struct Run {
    Place place;
    int blocks = 0;
  };
  /// Where the next block goes, and how many would lie side by side there, up to `most`. None if it has no place.
  [[nodiscard]] Run next(int most) const;

 private:
  /// An address space, with the intervals that are taken in order of their starts.
  struct Line {
    int length = 0;
    int step = 0;  ///< What a block needs of it.
    std::vector<std::pair<int, int>> taken;

    void take(int start, int end);
    /// Calls `visit` with the start of each gap and the blocks that it holds, until that returns false.
    template <class Visit>
    void for_each_gap(const Visit& visit) const;
  };

  Allocator allocator_ = Allocator::opposite_ends;
  Room sm_;
  Room block_;
  /// First fit has a line for each resource. From opposite ends the two move together, so one line counts blocks.
  std::array<Line, 2> lines_;
};

}  // namespace roofshare
