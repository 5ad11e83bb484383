#pragma once

#include <bitset>
#include <cmath>
#include <string_view>

#include "models/device.hpp"
#include "models/kernel.hpp"

namespace roofshare {

inline constexpr double unmeasured = std::numeric_limits<double>::quiet_NaN();

/// What hardware counters say of one launch, or of a kernel's mean launch.
struct Counters {
  ResourceVector work = ResourceVector::Constant(unmeasured);         ///< Operations and bytes.
  ResourceVector utilization = ResourceVector::Constant(unmeasured);  ///< Parts of each peak, over the launch.
  double busiest_unit = unmeasured;  ///< The utilisation of an SM's busiest unit, whichever that is.
  double flops = unmeasured;         ///< Outside the tensor cores. Less than `work`, where lanes idle or do not fuse.
  double dram_rate = unmeasured;     ///< Bytes a second.

  // The launch that was counted. Zero if unknown.
  double blocks = 0;
  Seconds duration{};
  Hertz clock{};

  [[nodiscard]] bool empty() const {
    return work.array().isNaN().all() && utilization.array().isNaN().all() && std::isnan(busiest_unit) &&
           std::isnan(dram_rate);
  }
  /// Of a launch with this many blocks, over those of the launch counted.
  [[nodiscard]] double scale_to(std::int64_t launched) const {
    return blocks > 0 && launched > 0 ? static_cast<double>(launched) / blocks : 1;
  }
  /// The same for a utilisation, which also falls as the same work takes longer.
  [[nodiscard]] double stretch_to(std::int64_t launched, Seconds taking) const {
    return duration > Seconds{} ? scale_to(launched) * (duration / taking) : 1;
  }
  [[nodiscard]] double dram_bytes(std::int64_t launched, Seconds taking) const {
    const double counted = work[Resource::dram];
    return std::isnan(counted) ? dram_rate * stretch_to(launched, taking) * taking.value : counted * scale_to(launched);
  }
};

enum class Evidence { estimated, partly_measured, measured };
inline constexpr std::array<std::string_view, 3> evidence_names{"estimated", "partly measured", "measured"};

/// "Measured" takes counters for DRAM and for the SMs' use as a whole; the rest may still be estimates. Null is
/// allowed.
Evidence evidence_of(const Counters* counters);

/// What a launch asks of the device that it was measured on.
struct Demand {
  ResourceVector utilization = resources();
  std::bitset<Resource::count> measured;
};

/// Counters where there are any, and estimates for the rest. `kernel` is measured, has no utilisation yet, and fits.
Demand demand_of(const Kernel& kernel, const Counters* counters, const Device& device);

/// The busiest resource, or "latency" if none is used enough to hold the kernel back. NaN counts as zero.
std::string_view bottleneck_of(const ResourceVector& utilization);

}  // namespace roofshare
