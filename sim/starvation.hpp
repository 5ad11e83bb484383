#pragma once

#include <span>
#include <vector>

#include "sim/tenant_run.hpp"

namespace roofshare {

/// Closed tenants go on until the others are done, and may keep them out for ever. This notices when they do.
class StarvationWatch {
 public:
  void reset() { requests_at_start_.clear(); }

  /// Call when a request has ended. True once every tenant that still owes requests has got nowhere while
  /// each of the others that can run has gone round many times.
  template <class Owes>
  bool starving(Seconds now, std::span<const TenantRun> tenants, std::span<const TenantView> views,
                std::span<const TenantOrder> orders, const Owes& owes) {
    bool settled = !requests_at_start_.empty();
    bool any_going_round = false;
    for (std::size_t i = 0; i < tenants.size(); ++i) {
      const Ledger& ledger = tenants[i].ledger;
      if (views[i].finished) continue;
      const Seconds stuck_since = orders[i].gains_by_waiting ? never : tenants[i].stuck_since(now);
      if (owes(i) && stuck_since > (requests_at_start_.empty() ? now : start_)) {
        reset();
        return false;
      }
      const bool going_round = settled && ledger.requests() >= requests_at_start_[i] + rounds;
      settled = settled && (going_round || stuck_since <= start_);
      any_going_round = any_going_round || going_round;
    }
    if (requests_at_start_.empty()) {
      start_ = now;
      for (const TenantRun& tenant : tenants) requests_at_start_.push_back(tenant.ledger.requests());
    }
    return settled && any_going_round;
  }

 private:
  static constexpr int rounds = 1000;

  Seconds start_;
  std::vector<std::int64_t> requests_at_start_;
};

}  // namespace roofshare
