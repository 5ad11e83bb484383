#pragma once

#include "traces/text/keys.hpp"

// Every key of a scenario. docs/scenarios.md says more of each.
namespace roofshare {

/// These two follow the policies that are registered.
Keys scenario_keys();
Keys policy_keys();

const Keys& device_keys();
const Keys& tenant_keys();
const Keys& step_keys();

}  // namespace roofshare
