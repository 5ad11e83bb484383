#pragma once

#include "sim/scenario.hpp"

// A tenant serves its requests one at a time. So a short simulation need only tell how long a request takes in company:
// a queue of those times, fed with all the arrivals, then gives the latencies of a run of any length. A *load* is a
// factor on the rate of every tenant with open arrivals.
namespace roofshare {

inline constexpr double least_load = 0.01;
inline constexpr double most_load = 1000;

using ServiceTimes = std::vector<std::vector<Seconds>>;

class Traffic {
 public:
  /// `solo` is the time of each tenant's request alone.
  Traffic(Scenario scenario, std::vector<Seconds> solo);

  [[nodiscard]] bool has_rates() const;

  /// The scenario at that load, cut down to about so many launches.
  [[nodiscard]] Scenario sample(Scenario scenario, double load, double launches) const;

  /// With the service times, taken in turn and multiplied by `scale`. Infinite if there are none.
  [[nodiscard]] std::array<Seconds, latency_statistics.size()> latencies(std::size_t tenant,
                                                                         std::span<const Seconds> service, double load,
                                                                         double scale = 1) const;
  /// The worst of its latencies over their targets; 0 with no target.
  [[nodiscard]] double miss(std::size_t tenant, std::span<const Seconds> service, double load) const;
  /// The most at which it meets its targets and keeps up; 0 if that is under `least_load`.
  [[nodiscard]] double sustained_load(std::size_t tenant, std::span<const Seconds> service, double scale = 1) const;

 private:
  struct Source {
    Tenant tenant;
    Seconds solo;
    double launches = 0;              ///< In a request.
    std::vector<Seconds> arrivals{};  ///< Empty for a closed tenant.

    [[nodiscard]] Seconds mean_gap() const;
  };

  template <class Visit>
  void queue(const Source& source, std::span<const Seconds> service, double load, double scale,
             const Visit& visit) const;
  [[nodiscard]] bool meets_targets(const Source& source, std::span<const Seconds> service, double load,
                                   double scale) const;
  static std::vector<Seconds> excerpt(const Source& source, Seconds window);

  std::vector<Source> sources_;
  Seconds horizon_;
  Seconds drawn_span_ = never;  ///< No sample may be longer, or a tenant would run out of arrivals.
};

}  // namespace roofshare
