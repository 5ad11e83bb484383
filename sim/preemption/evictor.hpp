#pragma once

#include "sim/preemption/tally.hpp"
#include "sim/preemption/victims.hpp"
#include "sim/sm_classes.hpp"

namespace roofshare {

/// Takes blocks off the SMs and brings them back: draining, saving, flushing and restoring, and what they cost.
class Evictor {
 public:
  void reset(const Scenario& scenario, const Preemption& preemption, PreemptionTally& tally);

  /// Starts the evictions. `parts` run from the last cohort to the first.
  void evict(const SmClasses& classes, SmClass& sm_class, std::span<const Newcomer::Part> parts, const Launch& newcomer,
             Seconds now);

  /// Turns a cohort that is about to be placed into saved blocks with this much work left, on their way back.
  void restore(Cohort& cohort, double remaining) const;

  /// A cohort that is not running has finished its phase. It is left with no blocks if it is now off the SMs.
  void end_phase(const SmClasses& classes, SmClass& sm_class, Cohort& cohort);

 private:
  static void begin_transfer(Cohort& cohort, Phase phase);
  void count_transfer(const Cohort& cohort, double blocks);
  /// The kernel has this many more blocks' worth of work to do than it had.
  void add_work(Launch& launch, double blocks);
  void stretch_draining(SmClass& sm_class);

  PreemptionTally* tally_ = nullptr;
  BlockDemand stopping_;  ///< Takes the device's `preemption_cost`, and contends for nothing.
  Preemption preemption_;
  std::uint64_t seed_ = 0;
};

}  // namespace roofshare
