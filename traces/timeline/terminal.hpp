#pragma once

#include "sim/timeline/digest.hpp"

namespace roofshare {

/// The digest's detail in rows of letters: for groups of SMs, and for each stream. Each letter shows what takes the
/// most of its time.
std::string terminal_timeline(const Scenario& scenario, const Digest& digest, Seconds makespan);

}  // namespace roofshare
