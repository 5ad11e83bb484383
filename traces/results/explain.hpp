#pragma once

#include <string>
#include <vector>

#include "sim/result.hpp"

// A result in plain sentences.
namespace roofshare {

/// Where the time of the most slowed tenant goes.
std::string main_cause(const Scenario& scenario, const Result& result);

/// Where the time of that tenant goes.
std::string cause_for(const Scenario& scenario, const Result& result, std::size_t tenant);

/// What a reader must know to trust the figures: estimates, overload and starvation.
std::vector<std::string> caveats(const Result& result);

}  // namespace roofshare
