#pragma once

#include "traces/profiles/selection.hpp"

namespace roofshare {

/// One request that repeats the excerpt: alone on `measured_on`, it takes the excerpt's span, or `solo_latency`.
/// `origin` is where that was asked for. It may run simulations, so it cannot be called from within one.
Workload replay(const Profile& profile, const Excerpt& excerpt, const Device& measured_on,
                std::optional<Seconds> solo_latency, const Origin& origin, Notes& notes);

}  // namespace roofshare
