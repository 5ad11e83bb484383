#pragma once

#include <string>

#include "sim/result.hpp"

namespace roofshare {

/// The tables that `run` prints. They end with the main cause, in a sentence.
std::string summary(const Scenario& scenario, const Result& result);

/// A policy as the user named it, with its technique of preemption if that went unsaid.
std::string with_technique(const std::string& policy, const Result& result);

/// Two decimals, or "-" for a value that is not finite.
std::string format_ratio(double ratio);

}  // namespace roofshare
