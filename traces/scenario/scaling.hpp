#pragma once

#include <functional>

#include "sim/scenario.hpp"
#include "traces/notes.hpp"
#include "traces/text/fields.hpp"

namespace roofshare {

/// A tenant's `scaling`: its latency alone on parts of the GPU. Changes the constants of its own `measured_on` that say
/// how its time splits between SMs, latency and the host, until those latencies come out. Its time on the whole GPU
/// stays. Throws an InputError for a part that the GPU does not offer.
void tighten(Device& measured_on, const Value& scaling, bool is_job,
             const std::function<Workload(const Device&)>& make_steps, Notes& notes);

}  // namespace roofshare
