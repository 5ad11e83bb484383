#pragma once

#include <stdexcept>

#include "sim/orders.hpp"
#include "sim/scenario.hpp"
#include "sim/view.hpp"

namespace roofshare {

/// The policy is at fault, and not the scenario.
class PolicyError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Holds a policy to the rules in orders.hpp, so that a faulty one is told what it did, where it would otherwise hang
/// the engine or get more GPU than there is. Each check throws a PolicyError.
class PolicyGuard {
 public:
  void check_first(const Scenario& scenario, const Orders& orders);
  void check_decision(Seconds now, const Orders& orders);
  void check_kernels(Seconds now, const Orders& orders) const;

  /// For each time that the policy's timer is the only thing left to happen. `busy` is the GPU's time at work so far.
  void check_progress(Seconds busy, const View& view, const Orders& orders);
  [[noreturn]] void report_stall(const View& view, const Orders& orders) const;

 private:
  void check_partitions(Seconds now, const Orders& orders) const;
  [[noreturn]] void fail(Seconds now, std::string_view fault) const;

  const Scenario* scenario_ = nullptr;
  Orders first_;
  Seconds last_decision_;
  int decisions_at_instant_ = 0;
  Seconds last_busy_;
  int idle_timers_ = 0;
};

}  // namespace roofshare
