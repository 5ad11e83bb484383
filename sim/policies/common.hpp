#pragma once

#include <span>

#include "models/partitions.hpp"
#include "sim/policy.hpp"

// Orders that several policies give.
namespace roofshare {

inline void set_rank(Orders& orders, std::size_t tenant, double rank) {
  for (KernelOrder& order : orders.change_kernels_of(tenant)) order.rank = rank;
}

inline void rank_by_priority(const Scenario& scenario, Orders& orders) {
  for (std::size_t tenant = 0; tenant < scenario.tenants.size(); ++tenant) {
    set_rank(orders, tenant, -scenario.tenants[tenant].priority);
  }
}

inline void confine(Orders& orders, std::size_t tenant, const SmSet& sms) {
  for (KernelOrder& order : orders.change_kernels_of(tenant)) order.sms = sms;
}

/// Gives each tenant SMs of its own, by its `sms` or `share`, in the sizes that `minimum` and `step` allow.
inline void split_device(const Scenario& scenario, Orders& orders, int minimum, int step) {
  std::vector<Claim> claims;
  claims.reserve(scenario.tenants.size());
  for (const Tenant& tenant : scenario.tenants) claims.push_back({tenant.sms, tenant.share});
  const std::vector<int> granted = split_sms(scenario.device.sms, minimum, step, claims);
  int first = 0;
  for (std::size_t tenant = 0; tenant < granted.size(); first += granted[tenant++]) {
    confine(orders, tenant, sm_window(first, granted[tenant], scenario.device.sms));
  }
}

}  // namespace roofshare
