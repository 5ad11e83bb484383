#pragma once

#include "traces/notes.hpp"
#include "traces/profiles/profile.hpp"

namespace roofshare {

/// Gives each launch of `trace` the counters of the like launch in `metrics`: by name, then by grid, then by order.
/// Throws an InputError if the two have no kernel in common.
void join_metrics(Profile& trace, const Profile& metrics, Notes& notes);

}  // namespace roofshare
