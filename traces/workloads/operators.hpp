#pragma once

#include <string>

#include "models/kernel.hpp"

// Kernels for common operations, from their shapes. Each has the operation's FLOPs and its least DRAM traffic, on a
// grid like a library's. Sizes are doubles, since their products may pass 64 bits; each throws an InputError, without
// an origin, if its grid would pass the limit.
namespace roofshare::operators {

struct Precision {
  double bytes;
  Resource::Index matrix_unit;
  Resource::Index unit;
};

/// `count` products of an m x k matrix and a k x n matrix.
struct Product {
  double m, n, k;
  double count = 1;

  [[nodiscard]] double inputs() const { return count * k * (m + n); }
  [[nodiscard]] double outputs() const { return count * m * n; }
};

/// `elements_moved` is less than a product's own where its operands overlap, as a convolution's do.
Kernel gemm(std::string name, const Product& product, double elements_moved, const Precision& precision);

/// `queries` new tokens of each sequence attend to its last `context` tokens, themselves included.
struct Attention {
  double batch, queries, context, heads, kv_heads, head_width;
};
Kernel attention(std::string name, const Attention& shape, const Precision& precision);

/// Each of `elements` results takes this many FLOPs, and moves this many elements to or from memory.
Kernel pointwise(std::string name, double elements, double flops, double elements_moved, const Precision& precision);

/// The same, with one block for each row.
Kernel row_wise(std::string name, double rows, double width, double flops, double elements_moved,
                const Precision& precision);

}  // namespace roofshare::operators
