#pragma once

#include <map>

#include "sim/observer.hpp"
#include "sim/policy_guard.hpp"

namespace roofshare {

/// A run that is not as the hardware would have it.
class Breach : public PolicyError {
 public:
  using PolicyError::PolicyError;
};

inline void expect(bool holds, const char* otherwise) {
  if (!holds) throw Breach(otherwise);
}

inline constexpr double audit_slack = 1 + 1e-6;
inline bool nearly_equal(double one, double other, double part = 1e-6) {
  return std::abs(one - other) <= std::max(1e-15, part * std::abs(other));
}

/// Checks a run against the scenario's own steps and the hardware's limits, from the outside. It throws a Breach.
class Auditor : public Observer {
 public:
  explicit Auditor(const Scenario& scenario);

  void on_begin(Seconds now, int stream, const Operation& operation) override;
  void on_end(Seconds now, int stream) override;
  void on_interval(Seconds now, Seconds length, const Partition& partition, const SmClasses& classes) override;

  double blocks = 0;
  Seconds work_done_twice;  ///< Not known once a kernel has a spread.
  bool saw_spread = false;
  Bytes moved;
  int interrupted_saves = 0;  ///< The kernel that a save was for lost the SM before it ended.
  int interrupted_restores = 0;

 private:
  struct Issued {
    const Step* step;
    int stream;
    bool after_host;
    bool ended = false;
  };
  using TenantSteps = std::vector<Issued>;
  /// Blocks in one phase: their progress, and how many came to its end.
  struct Count {
    double progress = 0;
    double ended = 0;
  };
  struct InFlight {
    Issued* step;
    int copy_engine;
    std::map<Phase, Count> phases{};
    Seconds time_of_block{};
  };

  /// Returns the work that each of the class's SMs does in a second.
  ResourceVector follow_cohorts(const SmClass& sm_class, Seconds length);
  void check_sharing(const SmClass& sm_class) const;
  void note_interrupted_saves(const SmClass& sm_class);

  const Scenario& scenario_;
  std::vector<TenantSteps> tenants_;
  std::vector<std::size_t> owners_;  // By stream.
  std::map<int, InFlight> in_flight_;
  std::map<int, const Launch*> saving_for_;  // By SM.
  Seconds interval_end_ = never;
  int intervals_ = 0;
  int sms_in_use_ = 0;
  double memory_in_use_ = 0;
};

}  // namespace roofshare
