#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "models/device.hpp"
#include "sim/workload.hpp"

namespace roofshare {

inline constexpr std::size_t max_tenants = 1024;
/// In one run, over all tenants. Each costs 8 bytes, for exact percentiles.
inline constexpr std::int64_t max_requests = 100'000'000;

struct OneRequest {};
struct Closed {};
struct Periodic {
  Seconds period{};
  Seconds jitter{};  ///< Each request is late by a uniform draw of up to this, which is at most the period.
};
struct Poisson {
  Hertz rate{};
};
/// Gaps from a gamma distribution.
struct Bursty {
  Hertz rate{};
  double variation = 3;  ///< The gaps' standard deviation over their mean. Poisson arrivals have 1.
};
struct Recorded {
  std::shared_ptr<const std::vector<Seconds>> offsets;  ///< From the tenant's `start`; sorted, and not empty.
  double rate_scale = 1;

  [[nodiscard]] Seconds offset(std::size_t index) const { return (*offsets)[index] / rate_scale; }
};
using Arrivals = std::variant<OneRequest, Closed, Periodic, Poisson, Bursty, Recorded>;

inline constexpr std::array<std::string_view, 5> latency_statistics{"mean", "p50", "p95", "p99", "max"};
struct Statistic {
  enum Index : std::size_t { mean, p50, p95, p99, max };
};

/// The most that one launch of a kernel may have: blocks, or time alone.
using KernelSlice = std::variant<std::int64_t, Seconds>;
/// Of one kernel.
inline constexpr std::int64_t max_slices = 1'000'000;

struct Tenant {
  std::string name;
  std::shared_ptr<const Workload> workload;
  std::shared_ptr<const Device> measured_on{};  ///< Null for the scenario's device.
  Arrivals arrivals{};
  std::optional<std::int64_t> requests{};
  Seconds start{};
  std::optional<Seconds> deadline{};
  std::array<std::optional<Seconds>, latency_statistics.size()> target{};
  Bytes memory{};
  int priority = 0;
  std::optional<double> share{};
  std::optional<int> sms{};
  std::optional<int> slice{};  ///< An index into `mig_profiles`.
  std::string instance{};
  Origin origin{};
  std::optional<KernelSlice> kernel_slice{};
};

inline bool is_closed(const Tenant& tenant) { return std::holds_alternative<Closed>(tenant.arrivals); }
inline bool is_open(const Tenant& tenant) {
  return !is_closed(tenant) && !std::holds_alternative<OneRequest>(tenant.arrivals);
}

/// From a request's arrival; `never` if it has none.
inline Seconds deadline_of(const Tenant& tenant) {
  const auto* periodic = std::get_if<Periodic>(&tenant.arrivals);
  return tenant.deadline.value_or(periodic != nullptr ? periodic->period : never);
}

/// A policy by name. Parameters that it does not declare are ignored.
struct PolicyChoice {
  std::string name = "streams";
  std::map<std::string, Seconds, std::less<>> parameters{};  ///< Those that are times.
  Origin origin{};
  std::map<std::string, std::string, std::less<>> words{};
  std::map<std::string, double, std::less<>> shares{};
  std::map<std::string, double, std::less<>> numbers{};
};

struct TableScenario;

struct Scenario {
  Device device;
  Model model = Model::calibrated;
  PolicyChoice policy{};
  std::optional<Seconds> duration{};
  std::uint64_t seed = 1;
  std::vector<Tenant> tenants{};
  /// Under `Model::table`, this is the device and the work, and `device` and `tenants` only name them.
  std::shared_ptr<const TableScenario> table{};
  Seconds warmup{};  ///< Requests that arrive before this are served, but count in no tenant's figures.
};

}  // namespace roofshare
