#pragma once

#include "sim/timeline/digest.hpp"
#include "traces/results/json.hpp"

namespace roofshare {

/// What one page has room for, in all its timelines: about 2 MB.
inline constexpr std::size_t pieces_in_report = 24'000;

/// All that web/run.js draws of one run. It sorts the digest's latencies.
Json run_data(const Scenario& scenario, const Result& result, Digest& digest);

/// The same, of a result whose scenario is simulated again for the digest.
Json run_data(const Scenario& scenario, const Result& result, Window window, std::size_t most_pieces);

}  // namespace roofshare
