#include "models/tuning/access.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

namespace roofshare {
namespace {

/// From the smallest stride to the largest. Axes along which the element stays the same come last.
std::array<int, 3> axes_by_stride(const Access& access) {
  std::array axes{0, 1, 2};
  std::ranges::stable_sort(axes, {}, [&](int axis) { return static_cast<std::uint64_t>(access.stride[axis] - 1); });
  return axes;
}

}  // namespace

double segments_requested(const Access& access, const Extent& block, int warp_size, int segment_bytes) {
  Extent step{};
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t bytes = access.stride[axis] * access.element_bytes;
    step[axis] = bytes > segment_bytes ? groups_of(bytes, segment_bytes) * segment_bytes : bytes;
  }
  const int along_row = axes_by_stride(access).front();
  const std::int64_t alignment = std::gcd(step[along_row] * block[along_row], segment_bytes);

  std::vector<std::int64_t> addresses;
  addresses.reserve(static_cast<std::size_t>(volume(block)));
  for (std::int64_t z = 0; z < block[2]; ++z) {
    for (std::int64_t y = 0; y < block[1]; ++y) {
      for (std::int64_t x = 0; x < block[0]; ++x) addresses.push_back(x * step[0] + y * step[1] + z * step[2]);
    }
  }

  // A gap between neighbouring addresses opens a segment for those starts that put a boundary inside it.
  const std::int64_t starts = segment_bytes / alignment;
  std::int64_t segments = 0;
  for (auto warp = addresses.begin(); warp != addresses.end();) {
    const auto end = warp + std::min<std::ptrdiff_t>(warp_size, addresses.end() - warp);
    std::sort(warp, end);
    segments += starts;
    for (++warp; warp != end; ++warp) segments += std::min(starts, warp[0] / alignment - warp[-1] / alignment);
  }
  return static_cast<double>(segments) / static_cast<double>(starts) *
         static_cast<double>(groups_of(access.element_bytes, segment_bytes));
}

double segments_covered(const Access& access, const Extent& box, int segment_bytes) {
  double run_bytes = access.element_bytes;
  double runs = 1;
  for (const int axis : axes_by_stride(access)) {
    const auto step = static_cast<double>(access.stride[axis] * access.element_bytes);
    const auto count = static_cast<double>(box[axis]);
    if (step < run_bytes + segment_bytes) {
      run_bytes += (count - 1) * step;
    } else {
      runs *= count;
    }
  }
  return runs * std::max(1.0, run_bytes / segment_bytes);
}

}  // namespace roofshare
