#pragma once

#include <string>

#include "sim/scenario.hpp"

namespace roofshare {

struct MakespanBound {
  Seconds time{};
  std::string cause{};  ///< A resource, a kind of room on the SMs, the copy engines, or a tenant's own chain of steps.
};

/// No policy, order or partition finishes the scenario's work sooner. It rests on the rooflines alone: each resource
/// must serve all that is asked of it, each block holds its room for its least time, and a tenant's steps follow one
/// another. Throws an InputError if the scenario is illegal.
MakespanBound makespan_bound(const Scenario& scenario);

}  // namespace roofshare
