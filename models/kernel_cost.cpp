#include "models/kernel_cost.hpp"

#include <fmt/format.h>

#include "models/estimates.hpp"
#include "models/input_error.hpp"
#include "models/root.hpp"
#include "models/waves.hpp"

namespace roofshare {
namespace {

/// The fixed overhead takes at most this part of a measured duration, which leaves the shortest kernels some work.
constexpr double most_overhead = 0.8;
/// A latency this far below the longest service changes no result, and keeps every speed finite.
constexpr double least_latency = 1e-13;

/// Of its duration, what a kernel that was measured at or above a peak spends on its work.
constexpr double nearly_full = 0.99;

/// What a block does, in terms that hold on any device.
struct BlockWork {
  ResourceVector amount = resources();
  double latency_cycles = 0;
};

/// One kernel on one device.
class Target {
 public:
  Target(const Kernel& kernel, const Device& device, Model model)
      : kernel_(kernel),
        device_(device),
        constants_(calibration_of(device, model)),
        fit_(occupancy(device.sm, kernel.shape)) {
    if (fit_.blocks_per_sm == 0) {
      throw InputError("it can never fit on an SM: " + why_it_never_fits(device, kernel.shape));
    }
  }

  [[nodiscard]] const Occupancy& fit() const { return fit_; }
  [[nodiscard]] const Calibration& constants() const { return constants_; }

  [[nodiscard]] BlockDemand demand(const BlockWork& work) const {
    ResourceVector rate = device_.peak;
    rate.head<Resource::per_sm_count>() /= device_.sms;
    rate.head<Resource::compute_count>() *= constants_.compute_efficiency;
    rate[Resource::dram] *= constants_.dram_efficiency;

    BlockDemand demand{.per_warp = 1.0 / fit_.block.warps};
    for (int resource = 0; resource < Resource::count; ++resource) {
      if (work.amount[resource] == 0) continue;
      require_unit(resource);
      demand.service[resource] = work.amount[resource] / rate[resource];
    }
    int busiest = 0;
    demand.service.head<Resource::per_sm_count>().maxCoeff(&busiest);
    demand.busiest_unit = static_cast<Resource::Index>(busiest);
    demand.latency = std::max(work.latency_cycles / device_.clock.value, least_latency * demand.service.maxCoeff());
    return demand;
  }

  /// Adds the time that a block's warps need however idle the GPU is: too few cannot fill a pipeline, and by
  /// Little's law they move only the bytes that they keep in flight in each round trip to memory.
  [[nodiscard]] BlockWork with_natural_latency(const ResourceVector& amount) const {
    const BlockDemand alone = demand({amount});
    const double compute = alone.service.head<Resource::compute_count>().maxCoeff() * device_.clock.value *
                           constants_.warps_to_saturate / fit_.block.warps;
    // A load in flight needs a register to land in; about one register in sixteen serves for that.
    const double in_flight = fit_.block.warps * device_.sm.warp_size * std::max(kernel_.shape.registers, 32) / 4.0;
    const double l2_hits = std::max(0.0, amount[Resource::l2] - amount[Resource::dram]);
    const double memory =
        l2_hits * constants_.l2_latency_cycles + amount[Resource::dram] * constants_.dram_latency_cycles;
    return {amount, compute + memory / in_flight};
  }

  [[nodiscard]] Seconds time_alone(const BlockWork& work) const {
    return run_alone(demand(work), kernel_.blocks, fit_.blocks_per_sm, device_.sms).time;
  }

  /// The work of a block, if the whole kernel takes `time` on this device.
  [[nodiscard]] BlockWork fit_to(const MeasuredWork& measured, Seconds time) const {
    const ResourceVector utilization =
        measured.utilization ? *measured.utilization : estimate_demand(kernel_, device_).utilization;
    for (int resource = 0; resource < Resource::count; ++resource) {
      if (utilization[resource] > 0) require_unit(resource);
    }
    const ResourceVector amount =
        utilization.cwiseProduct(device_.peak) * (measured.duration.value / static_cast<double>(kernel_.blocks));

    // Measured counters fix the work, and latency explains the rest of the time.
    const auto with_latency_to_fit = [&](const ResourceVector& work, double lateness) {
      const double most = time.value * device_.clock.value;
      const auto error = [&](double cycles) { return time_alone({work, cycles}) / time - 1; };
      return BlockWork{work, rising_root(error, 0, lateness, most, most, 1e-13)};
    };
    const double filled = time_alone({amount}) / time;
    if (measured.utilization && filled < 1 - 1e-9) return with_latency_to_fit(amount, filled - 1);

    // Otherwise only the proportions can be kept. Time is proportional to work and latency together.
    const BlockWork unscaled = with_natural_latency(amount);
    const double scale = time / time_alone(unscaled);
    // A kernel that was measured at a peak was not held back by latency, whatever its shape suggests.
    if (measured.utilization && scale * filled < nearly_full) {
      return with_latency_to_fit(amount * (nearly_full / filled), nearly_full - 1);
    }
    return {unscaled.amount * scale, unscaled.latency_cycles * scale};
  }

 private:
  void require_unit(int resource) const {
    if (device_.peak[resource] == 0) {
      throw InputError(fmt::format("{} has no {} unit", device_.name, resource_names[resource]));
    }
  }

  const Kernel& kernel_;
  const Device& device_;
  Calibration constants_;
  Occupancy fit_;
};

/// On a real GPU, arithmetic also takes issue slots, and DRAM traffic also passes through L2 and the SM's port.
ResourceVector with_implied_work(ResourceVector amount) {
  using R = Resource;
  const double instructions =
      amount[R::fp32] + amount[R::fp64] + amount[R::integer] + 2 * (amount[R::special] + amount[R::load_store]);
  amount[R::issue] = std::max(amount[R::issue], instructions);
  amount[R::l2] = std::max(amount[R::l2], amount[R::dram]);
  amount[R::sm_port] = std::max(amount[R::sm_port], amount[R::l2]);
  return amount;
}

/// Libraries use the ordinary pipeline where there are no tensor cores.
void fall_back_from_tensor_cores(ResourceVector& amount, const Device& device) {
  if (device.peak[Resource::tensor] == 0) amount[Resource::fp32] += std::exchange(amount[Resource::tensor], 0);
}

}  // namespace

Seconds overhead_within(Seconds duration, const Calibration& constants) {
  return std::min(constants.kernel_overhead, most_overhead * duration);
}

KernelCost cost_of(const Kernel& kernel, const Device& device, const Device& measured_on, Model model) {
  const Target target(kernel, device, model);
  KernelCost cost{.blocks = kernel.blocks, .blocks_per_sm = target.fit().blocks_per_sm, .block = target.fit().block};
  if (const auto* fixed = std::get_if<FixedWork>(&kernel.work)) {
    cost.demand.latency = fixed->block_time.value;
    cost.fixed_time = true;
    return cost;
  }

  BlockWork work;
  if (const auto* roofline = std::get_if<RooflineWork>(&kernel.work)) {
    ResourceVector amount = roofline->total / static_cast<double>(kernel.blocks);
    if (!roofline->needs_tensor_cores) fall_back_from_tensor_cores(amount, device);
    work = target.with_natural_latency(model == Model::ideal ? amount : with_implied_work(amount));
    cost.overhead = target.constants().kernel_overhead;
  } else {
    const auto& measured = std::get<MeasuredWork>(kernel.work);
    const Target source(kernel, measured_on, model);
    cost.overhead = overhead_within(measured.duration, source.constants());
    work = source.fit_to(measured, measured.duration - cost.overhead);
    fall_back_from_tensor_cores(work.amount, device);
  }
  cost.demand = target.demand(work);
  cost.block_work = work.amount;
  return cost;
}

}  // namespace roofshare
