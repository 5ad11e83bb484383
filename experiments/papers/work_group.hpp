#pragma once

#include <filesystem>

#include "experiments/papers/paper.hpp"

namespace roofshare {

/// The tuner and its baselines, replayed on a CSV of exhaustive sweeps with the columns `sweep`, `kernel` and `gpu`.
/// What the tuner knows beforehand is fitted to that file, less the GPU or the kernel in hand.
Reproduction reproduce_work_group(const std::filesystem::path& sweeps);

}  // namespace roofshare
