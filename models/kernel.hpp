#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include "models/resources.hpp"
#include "models/units.hpp"

namespace roofshare {

/// Keeps block counts, and sums of a few of them, exact in a double.
inline constexpr std::int64_t max_blocks = 10'000'000'000'000;

struct BlockShape {
  int threads = 0;
  int registers = 32;     ///< For each thread.
  int shared_memory = 0;  ///< Bytes for the block.

  auto operator<=>(const BlockShape&) const = default;
};

/// Totals for the whole kernel: operations by compute unit, and bytes under `dram`.
struct RooflineWork {
  ResourceVector total = resources();
  bool needs_tensor_cores = true;  ///< If not, a device with none does that work on its FP32 units.
};

enum class KernelFamily : std::uint8_t { matrix_vector, tensor_core, matrix, matrix_fp64, streaming, other };

struct Grid {
  std::int64_t blocks = 0;
  BlockShape shape;
};

/// As measured alone on a whole device.
struct MeasuredWork {
  Seconds duration{};
  std::optional<ResourceVector> utilization;  ///< Parts of each peak. Estimated if absent.
  bool partly_estimated = false;              ///< Counters do not bear out all of `utilization`.
  std::optional<KernelFamily> family{};       ///< For estimates. Read from the name if absent.
  std::optional<Grid> grid{};                 ///< The one that was measured, if the same work has been regrouped since.
};

/// Each block holds its place for a fixed time, and contends for nothing.
struct FixedWork {
  Seconds block_time{};
};

/// A grid of equal blocks.
struct Kernel {
  std::string name;
  std::int64_t blocks = 0;
  BlockShape shape;
  std::variant<RooflineWork, MeasuredWork, FixedWork> work;
  bool idempotent = false;      ///< A block may be dropped and run again,
  double idempotent_until = 1;  ///< up to this part of its work.
  double block_spread = 0;  ///< The standard deviation of its blocks' lengths, over their mean. Only a drain sees it.
};

/// The same threads and the same work, in blocks of another shape.
inline Kernel regrouped(Kernel kernel, const BlockShape& shape) {
  if (auto* measured = std::get_if<MeasuredWork>(&kernel.work); measured != nullptr && !measured->grid) {
    measured->grid = Grid{kernel.blocks, kernel.shape};
  }
  kernel.blocks = (kernel.blocks * kernel.shape.threads + shape.threads - 1) / shape.threads;
  kernel.shape = shape;
  return kernel;
}

inline bool has_estimated_demand(const Kernel& kernel) {
  const auto* measured = std::get_if<MeasuredWork>(&kernel.work);
  return measured != nullptr && (!measured->utilization || measured->partly_estimated);
}

}  // namespace roofshare
