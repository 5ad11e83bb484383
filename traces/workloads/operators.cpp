#include "traces/workloads/operators.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "models/input_error.hpp"

namespace roofshare::operators {
namespace {

constexpr int kib = 1024;
constexpr double tile = 128;
constexpr BlockShape tile_block{256, 128, 32 * kib};
/// For work that is bound by reading one operand once.
constexpr BlockShape thin_block{128, 128, 8 * kib};
/// Libraries split a long sum among blocks until the grid is about this large.
constexpr double enough_thin_blocks = 1024;
constexpr double shortest_split = 256;

Kernel kernel(std::string name, double blocks, const BlockShape& shape, Resource::Index unit, double flops,
              double bytes) {
  if (blocks > max_blocks) {
    throw InputError(fmt::format("'{}' would have {:.3g} blocks, and the limit is {}", name, blocks, max_blocks));
  }
  return {std::move(name), static_cast<std::int64_t>(blocks), shape,
          RooflineWork{.total = resources({{unit, flops}, {Resource::dram, bytes}}), .needs_tensor_cores = false}};
}

double split(double blocks, double length) {
  return blocks * std::max(1.0, std::min(std::ceil(enough_thin_blocks / blocks), std::floor(length / shortest_split)));
}

}  // namespace

Kernel gemm(std::string name, const Product& product, double elements_moved, const Precision& precision) {
  const auto [m, n, k, count] = product;
  const double tiles = count * std::ceil(m / tile) * std::ceil(n / tile);
  const bool thin = std::min(m, n) < tile || tiles < tile / 2;
  constexpr double thin_tile = 64;
  const double blocks = thin ? split(count * std::ceil(m / thin_tile) * std::ceil(n / thin_tile), k) : tiles;
  return kernel(std::move(name), blocks, thin ? thin_block : tile_block, precision.matrix_unit, 2 * count * m * n * k,
                elements_moved * precision.bytes);
}

Kernel attention(std::string name, const Attention& shape, const Precision& precision) {
  const auto [batch, queries, context, heads, kv_heads, head_width] = shape;
  // A query sees no later token. Scores and their weighted sum each take a multiply-add, and never leave the SM.
  const double pairs = queries * (context - (queries - 1) / 2);
  const double elements = 2 * batch * head_width * (queries * heads + context * kv_heads);
  const bool thin = queries < tile;
  const double blocks = thin ? split(batch * kv_heads, context) : batch * heads * std::ceil(queries / tile);
  return kernel(std::move(name), blocks, thin ? thin_block : tile_block, precision.matrix_unit,
                4 * batch * heads * head_width * pairs, elements * precision.bytes);
}

Kernel pointwise(std::string name, double elements, double flops, double elements_moved, const Precision& precision) {
  constexpr BlockShape block{256};
  constexpr double elements_per_thread = 4;
  return kernel(std::move(name), std::ceil(elements / block.threads / elements_per_thread), block, precision.unit,
                elements * flops, elements * elements_moved * precision.bytes);
}

Kernel row_wise(std::string name, double rows, double width, double flops, double elements_moved,
                const Precision& precision) {
  const BlockShape block{static_cast<int>(std::clamp(std::ceil(width / 128), 1.0, 32.0)) * 32};
  return kernel(std::move(name), rows, block, precision.unit, rows * width * flops,
                rows * width * elements_moved * precision.bytes);
}

}  // namespace roofshare::operators
