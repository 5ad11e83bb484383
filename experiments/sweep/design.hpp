#pragma once

#include "experiments/space/space.hpp"

// Which points a sweep takes, and which shard has each. All is worked out from a point's number, and so takes no
// memory. Stored sweeps are resumed and merged by these rules: they must not change.
namespace roofshare {

struct Design {
  enum class Kind { grid, random, latin };

  Kind kind = Kind::grid;
  std::vector<std::size_t> sizes{};
  std::size_t points = 1;
  std::uint64_t seed = 1;

  void locate(std::size_t number, Point& point) const;
};

/// The ways to choose `size` of `count` things.
double subset_count(std::size_t count, std::size_t size);
/// The one with that number, in the order of a dictionary.
std::vector<std::size_t> subset(std::size_t number, std::size_t count, std::size_t size);

}  // namespace roofshare
