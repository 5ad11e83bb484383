#include "models/counters.hpp"

#include "models/estimates.hpp"
#include "models/kernel_cost.hpp"

namespace roofshare {
namespace {

using R = Resource;

/// Nsight Compute's own rule takes a kernel that uses less than this of both compute and memory for latency-bound.
constexpr double least_bottleneck = 0.6;

/// Turns a utilisation during the counted launch into one during this launch. Profilers often lock the clock low.
double stretch(const Counters& counters, const Kernel& kernel, const Device& device, int resource) {
  const Seconds duration = std::get<MeasuredWork>(kernel.work).duration;
  const bool follows_clock = resource != R::dram && counters.clock > Hertz{};
  return counters.stretch_to(kernel.blocks, duration) * (follows_clock ? counters.clock / device.clock : 1);
}

/// NaN if there is no counter for it.
double measured_utilization(const Counters& counters, const Kernel& kernel, const Device& device, int resource) {
  const Seconds duration = std::get<MeasuredWork>(kernel.work).duration;
  const double work = resource == R::dram ? counters.dram_bytes(kernel.blocks, duration)
                                          : counters.work[resource] * counters.scale_to(kernel.blocks);
  const double by_work = work / (device.peak[resource] * duration.value);
  const double by_share = counters.utilization[resource] * stretch(counters, kernel, device, resource);
  // Bytes are exact. A count of instructions misses those that borrow the unit, such as conversions.
  return resource == R::dram && !std::isnan(by_work) ? by_work : std::fmax(by_work, by_share);
}

/// Keeps the estimated units within what the counters say of the SM as a whole.
void bound_estimates(Demand& demand, double busiest_unit) {
  double most_measured = 0;
  double most_estimated = 0;
  for (int unit = 0; unit < R::compute_count; ++unit) {
    double& most = demand.measured[unit] ? most_measured : most_estimated;
    most = std::max(most, demand.utilization[unit]);
  }
  const bool busiest_is_estimated = most_measured < 0.9 * busiest_unit && most_estimated > 0;
  for (int unit = 0; unit < R::compute_count; ++unit) {
    if (demand.measured[unit]) continue;
    double& used = demand.utilization[unit];
    used = busiest_is_estimated ? used * busiest_unit / most_estimated : std::fmin(used, busiest_unit);
    if (std::isnan(busiest_unit) && demand.measured[R::issue] && unit != R::tensor) {
      used = std::min(used, demand.utilization[R::issue]);
    }
  }
}

}  // namespace

Evidence evidence_of(const Counters* counters) {
  if (counters == nullptr) return Evidence::estimated;
  const auto known = [counters](int resource) {
    return !std::isnan(counters->work[resource]) || !std::isnan(counters->utilization[resource]);
  };
  const bool dram = known(R::dram) || !std::isnan(counters->dram_rate);
  return dram && (known(R::issue) || !std::isnan(counters->busiest_unit)) ? Evidence::measured
                                                                          : Evidence::partly_measured;
}

Demand demand_of(const Kernel& kernel, const Counters* counters, const Device& device) {
  const ResourceVector work =
      cost_of(kernel, device, device, Model::calibrated).block_work * static_cast<double>(kernel.blocks);
  const ResourceVector capacity = device.peak * std::get<MeasuredWork>(kernel.work).duration.value;
  Demand demand{(capacity.array() > 0).select(work.cwiseQuotient(capacity), 0), {}};
  if (counters == nullptr) return demand;

  for (int resource = 0; resource < R::count; ++resource) {
    const double used = measured_utilization(*counters, kernel, device, resource);
    if (std::isnan(used) || device.peak[resource] == 0) continue;
    demand.utilization[resource] = used;
    demand.measured.set(resource);
  }
  bound_estimates(demand, counters->busiest_unit * stretch(*counters, kernel, device, R::issue));
  pass_traffic_through(demand.utilization, device);
  return demand;
}

std::string_view bottleneck_of(const ResourceVector& utilization) {
  int busiest = 0;
  const double most = utilization.array().isNaN().select(0, utilization).eval().maxCoeff(&busiest);
  return most < least_bottleneck ? "latency" : resource_names.at(busiest);
}

}  // namespace roofshare
