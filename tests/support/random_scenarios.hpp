#pragma once

#include "experiments/conformance/conformance.hpp"

namespace roofshare::testing {

/// Every registered policy. One that can preempt comes once for each technique, and for each allocator, and
/// `spatial` for each split.
std::vector<PolicyChoice> every_policy();
LateFlushes late_flushes_under(const PolicyChoice& policy);

/// Two to four tenants of four roofline kernels each, that meet on SMs: under `streams`, or `mps` with and without
/// caps.
Scenario mixing_scenario(std::uint64_t seed, int sms);

/// On 16 SMs, a closed tenant of long kernels and 100 urgent requests, which for even seeds have only a few blocks.
Scenario preempting_scenario(std::uint64_t seed, const PolicyChoice& policy);

/// The name of a policy that only tests register. It keeps changing every kind of kernel order, and preempts if
/// it is given a technique.
inline const std::string restless_policy = "restless";

}  // namespace roofshare::testing
