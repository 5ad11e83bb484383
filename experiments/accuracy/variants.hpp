#pragma once

#include "traces/measurements/measurement.hpp"

// The same runs, with less or more known of each tenant. They are tasks of their own, and no fit uses them.
namespace roofshare {

/// Those that have a job with `batch` or `training`, without those keys.
std::vector<MeasuredRun> without_batch(const std::vector<MeasuredRun>& runs);

/// Those whose tenants all have `count` runs alone on parts of the GPU, with these as each one's `scaling`: the nearest
/// to a fifth of the GPU, and then to a half. The runs so used are left out.
std::vector<MeasuredRun> with_scaling(const std::vector<MeasuredRun>& runs, std::size_t count);

}  // namespace roofshare
