#pragma once

#include "sim/workload.hpp"
#include "traces/text/fields.hpp"

// What scenarios and workload files say of a kernel or a copy in the same words.
namespace roofshare {

/// Whole bytes, of something as small as a block's shared memory.
inline int read_small_size(const Value& size) {
  const double bytes = std::ceil(size.quantity(Dimension::bytes, Zero::allowed));
  if (bytes > 1e9) size.out_of_range("at most 1GB");
  return static_cast<int>(bytes);
}

/// The keys `threads`, `registers` and `shared_memory`.
inline BlockShape read_shape(const Fields& fields) {
  BlockShape shape{fields.required("threads").count()};
  if (const auto registers = fields["registers"]) shape.registers = registers->count(0);
  if (const auto size = fields["shared_memory"]) shape.shared_memory = read_small_size(*size);
  return shape;
}

/// The key `direction`.
inline Direction read_direction(const Fields& fields) {
  const auto direction = fields["direction"];
  return direction ? static_cast<Direction>(direction->choice(direction_names)) : Direction::to_device;
}

/// A mapping from the names of the first `count` resources to quantities. Those left out keep their value. Where
/// compute units have FLOPs, memory has bytes.
inline void read_by_resource(const Value& value, int count, Dimension dimension, ResourceVector& vector) {
  const Fields fields(value, std::span(resource_names).first(count));
  for (int resource = 0; resource < count; ++resource) {
    if (const auto amount = fields[resource_names.at(resource)]) {
      const bool in_bytes = dimension == Dimension::flops && resource >= Resource::compute_count;
      vector[resource] = amount->quantity(in_bytes ? Dimension::bytes : dimension, Zero::allowed);
    }
  }
}

}  // namespace roofshare
