#pragma once

#include "models/tuning/extent.hpp"

namespace roofshare {

/// How a kernel's threads index one array. Memory moves in aligned segments, on which each row of the array starts.
struct Access {
  Extent stride{};  ///< Elements between the threads that are neighbours along x, y and z.
  int element_bytes = 4;
};

/// Floats in long rows, as a[z][y][x] and as a[z][x][y].
inline constexpr Access along_rows{{1, 1 << 16, std::int64_t{1} << 32}};
inline constexpr Access along_columns{{1 << 16, 1, std::int64_t{1} << 32}};

/// The segments that the warps of a block ask for when each thread reads one element: a mean over the blocks of a row,
/// which start at different places in a segment.
double segments_requested(const Access& access, const Extent& block, int warp_size, int segment_bytes);

/// The segments that hold the elements of a box of threads, on average.
double segments_covered(const Access& access, const Extent& box, int segment_bytes);

}  // namespace roofshare
