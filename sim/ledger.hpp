#pragma once

#include <deque>

#include "sim/observer.hpp"
#include "sim/result.hpp"

namespace roofshare {

/// One tenant's account of its requests: how long each took, and why.
class Ledger {
 public:
  /// `solo` is the time of one request alone. The last two may be null.
  void reset(const Scenario& scenario, std::size_t tenant, Seconds solo, std::vector<Seconds>* service_times,
             Observer* observer);

  /// The request that arrived at `arrival` comes to the head of the tenant's queue.
  void open(Seconds arrival, Seconds now);
  /// From now on, time goes to `cause`; if that is waiting, also to the tenant `behind`.
  void charge_to(Cause::Index cause, int behind, Seconds now);
  /// Until `date`, what would count as host time is a kernel's fixed overhead.
  void overhead_until(Seconds date) { overhead_end_ = std::max(overhead_end_, date); }
  /// A kernel has ended after more than its time `alone` on the same SMs. Moves the excess from running to its causes.
  /// `charged` is how much of the tenant's running time was this kernel's.
  void explain(const Launch& launch, Seconds alone, Seconds charged);
  /// Counts a miss if the open request is late by now.
  void check_deadline(Seconds now);
  void close(Seconds now);
  /// The other tenants are stopping, so a closed tenant's request in progress would have taken at least as long as it
  /// now does. That says something only if it is slow, and so it is timed only if it is slower than the mean.
  void note_end_of_sharing() { sharing_ended_ = true; }

  /// With those of the warm-up.
  [[nodiscard]] std::int64_t served() const { return requests() + warming_; }
  [[nodiscard]] std::int64_t requests() const { return std::ssize(latencies_) + untimed_; }
  /// Since when the tenant has done nothing but wait for room, or `never`.
  [[nodiscard]] Seconds waiting_since() const { return waiting_since_; }

  /// Fills in what the ledger knows. It reorders the latencies.
  void report(TenantResult& result);

 private:
  [[nodiscard]] bool is_warming() const;

  const Tenant* tenant_ = nullptr;
  std::vector<Seconds>* service_times_ = nullptr;
  Observer* observer_ = nullptr;
  int number_ = 0;
  Seconds warmup_;
  Seconds deadline_;
  Seconds solo_;

  Cause::Index cause_ = Cause::host;
  int behind_ = no_tenant;
  Seconds since_;
  Seconds waiting_since_;
  Seconds overhead_end_;
  Seconds arrival_;
  TimeSplit request_;  ///< Kept apart, since a starved run ends in the middle of a request.

  TimeSplit total_;
  std::deque<Seconds> latencies_;  ///< A deque grows without holding two copies.
  Seconds latency_sum_;
  std::int64_t misses_ = 0;
  Seconds lateness_sum_;
  Seconds max_lateness_;
  std::int64_t untimed_ = 0;
  std::int64_t warming_ = 0;
  bool sharing_ended_ = false;
  Seconds first_arrival_;
  Seconds last_arrival_;
  Seconds first_block_;
  Seconds last_end_;
  // The same arrivals, served alone.
  Seconds last_latency_alone_;
  Seconds latency_sum_alone_;
};

inline constexpr std::array<std::pair<Statistic::Index, int>, 4> percentiles{
    {{Statistic::p50, 50}, {Statistic::p95, 95}, {Statistic::p99, 99}, {Statistic::max, 100}}};
/// A percentile is the least latency that so many of the requests do not exceed.
constexpr std::int64_t nearest_rank(std::int64_t requests, int percent) { return (requests * percent + 99) / 100; }

/// Reorders `latencies`.
std::array<Seconds, latency_statistics.size()> latency_figures(std::deque<Seconds>& latencies, Seconds mean);

/// Sets `stp`, `antt` and `fairness` from the tenants' slowdowns.
void sum_up_slowdowns(Result& result);

}  // namespace roofshare
