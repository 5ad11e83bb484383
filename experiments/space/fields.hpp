#pragma once

#include "models/words.hpp"
#include "sim/result.hpp"

// The fields of a result, by the paths that users rank and constrain them by.
namespace roofshare {

/// The worst p99, each as a multiple of its tenant's target or, with none, of its time alone.
inline constexpr std::string_view worst_tail = "worst_p99_ratio";

/// NaN where there is none. Throws an InputError at `origin` if there is no such field.
double field_value(const Scenario& scenario, const Result& result, std::string_view path, const Origin& origin);

/// What sharing is judged by, unless the user says otherwise.
std::string_view usual_field(const Scenario& scenario);

bool more_is_better(std::string_view path);

inline bool is_time_field(std::string_view path) {
  return path.ends_with("_s") ? !path.ends_with("_per_s")
                              : holds(path, "latency_s.") || holds(path, "lateness_s.") || holds(path, "time_s.");
}

}  // namespace roofshare
