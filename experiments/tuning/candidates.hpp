#pragma once

#include "models/tuning/effects.hpp"

namespace roofshare {

/// The shapes worth trying when the user lists none: 32 to 1,024 threads, with sides that are powers of two or, along
/// x, multiples of 32. None is larger than it need be to cover `global`.
std::vector<Candidate> usual_candidates(int dimensions, const std::optional<Extent>& global);

/// Those of up to 1,024 threads that divide `global`, less those that leave over a quarter of their warps' lanes idle.
std::vector<Candidate> dividing_candidates(const Extent& global);

/// Why no SM can hold such a block, in words that are the same for all with that cause. Empty if one can.
std::string misfit(const Device& device, const BlockShape& shape);

}  // namespace roofshare
