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

/// From this part of DRAM's peak on, a kernel is taken to draw all that its pattern of access allows. Nsight Compute
/// calls one latency-bound below 60%, and bandwidth-bound above 80%.
constexpr double bandwidth_bound = 0.75;

/// A plain thread has this many registers, and keeps about two floats in flight.
constexpr double plain_registers = 32;
constexpr double plain_bytes_in_flight = 8;
/// A streaming kernel touches each of its bytes about twice: it writes what the next one reads.
constexpr double touches_of_a_byte = 2;

/// What a block does, in terms that hold on any device.
struct BlockWork {
  ResourceVector amount = resources();
  double latency_cycles = 0;
  Seconds dram_latency{};   ///< The rest of its latency, which the SMs' clock does not change.
  double dram_penalty = 1;  ///< How much longer DRAM takes over its bytes than over a perfect stream.

  [[nodiscard]] BlockWork with_latency_times(double factor) const {
    return {amount, latency_cycles * factor, dram_latency * factor, dram_penalty};
  }
};

/// One kernel on one device.
class Target {
 public:
  Target(const Kernel& kernel, const Device& device, Model model)
      : kernel_(kernel),
        device_(device),
        model_(model),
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
    rate[Resource::dram] *= constants_.dram_efficiency / work.dram_penalty;

    BlockDemand demand{.per_warp = 1.0 / fit_.block.warps, .crowding = constants_.crowding};
    for (int resource = 0; resource < Resource::count; ++resource) {
      if (work.amount[resource] == 0) continue;
      require_unit(resource);
      demand.service[resource] = work.amount[resource] / rate[resource];
    }
    demand.find_busiest_unit();
    demand.latency = std::max(latency_of(work), least_latency * demand.service.maxCoeff());
    return demand;
  }

  /// Adds the time that a block's warps need however idle the GPU is: too few cannot fill a pipeline, and by
  /// Little's law they move only the bytes that they keep in flight in each round trip to memory. Both go by the
  /// registers that it holds, since each independent operation needs one for its result.
  [[nodiscard]] BlockWork with_natural_latency(const ResourceVector& amount) const {
    if (model_ == Model::ideal) return {amount};
    const double plain_warps = fit_.block.warps * std::clamp(kernel_.shape.registers / plain_registers, 1.0, 8.0);
    const ResourceVector cycles = demand({amount}).service * device_.clock.value;
    const double compute = std::max(cycles[Resource::issue] * constants_.warps_to_saturate / plain_warps,
                                    cycles.head<Resource::compute_count>().maxCoeff() * schedulers / fit_.block.warps);
    const double in_flight = plain_warps * device_.sm.warp_size * plain_bytes_in_flight;
    return {amount,
            compute + std::max(amount[Resource::l2], amount[Resource::dram]) / in_flight * constants_.l2_latency_cycles,
            amount[Resource::dram] / in_flight * constants_.dram_latency};
  }

  [[nodiscard]] Seconds time_alone(const BlockWork& work) const {
    return run_alone(demand(work), kernel_.blocks, fit_.blocks_per_sm, device_.sms).time;
  }

  /// The work of a block, if the whole kernel takes `time` on this device.
  [[nodiscard]] BlockWork fit_to(const MeasuredWork& measured, const ResourceVector& utilization, Seconds time) const {
    for (int resource = 0; resource < Resource::count; ++resource) {
      if (utilization[resource] > 0) require_unit(resource);
    }
    const ResourceVector amount =
        utilization.cwiseProduct(device_.peak) * (measured.duration.value / static_cast<double>(kernel_.blocks));
    const BlockWork natural = with_natural_latency(amount);
    const double scale = time / time_alone(natural);

    // Measured counters fix the work. The rest of the time is DRAM's if that is nearly full, and otherwise latency.
    const double filled = time_alone({amount}) / time;
    if (measured.utilization && filled < 1 - 1e-9) {
      const double dram_use = utilization[Resource::dram] * (measured.duration / time);
      const bool draws_all = model_ == Model::calibrated && dram_use >= bandwidth_bound && scale > 1;
      return draws_all ? with_penalty_to_fit(natural, time, 1 / dram_use) : with_latency_to_fit(natural, time);
    }
    // Otherwise only the proportions can be kept. A kernel that was measured at a peak was not held back by latency,
    // whatever its shape suggests.
    if (measured.utilization && scale * filled < nearly_full) {
      return with_latency_to_fit(with_natural_latency(amount * (nearly_full / filled)), time);
    }
    // Time is proportional to work and latency together.
    BlockWork scaled = natural.with_latency_times(scale);
    scaled.amount *= scale;
    return scaled;
  }

  /// What a block would add to DRAM's work and to its own latency if it found nothing in L2.
  [[nodiscard]] CachedData cached_data(const BlockWork& work, Bytes footprint) const {
    const double hits = work.amount[Resource::l2] - work.amount[Resource::dram];
    const double growth = hits / work.amount[Resource::dram];
    return {footprint / device_.l2_size, hits, demand(work).service[Resource::dram] * growth,
            work.dram_latency.value * growth};
  }

 private:
  [[nodiscard]] double latency_of(const BlockWork& work) const {
    return work.latency_cycles / device_.clock.value + work.dram_latency.value;
  }

  [[nodiscard]] BlockWork with_latency_to_fit(BlockWork work, Seconds time) const {
    if (latency_of(work) == 0) work.latency_cycles = 1;
    const auto error = [&](double factor) { return time_alone(work.with_latency_times(factor)) / time - 1; };
    const double most = time.value / latency_of(work);
    return work.with_latency_times(rising_root(error, 0, error(0), most, most, 1e-13));
  }

  [[nodiscard]] BlockWork with_penalty_to_fit(BlockWork work, Seconds time, double most) const {
    const auto error = [&](double penalty) {
      work.dram_penalty = penalty;
      return time_alone(work) / time - 1;
    };
    rising_root(error, 1, error(1), most, most * constants_.dram_efficiency, 1e-13);
    return work;
  }

  void require_unit(int resource) const {
    if (device_.peak[resource] == 0) {
      throw InputError(fmt::format("{} has no {} unit", device_.name, resource_names[resource]));
    }
  }

  const Kernel& kernel_;
  const Device& device_;
  Model model_;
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
  KernelCost cost{.blocks_per_sm = target.fit().blocks_per_sm,
                  .block = target.fit().block,
                  .shape = kernel.shape,
                  .flushable_until = kernel.idempotent ? kernel.idempotent_until : -1,
                  .block_spread = kernel.block_spread};
  if (const auto* fixed = std::get_if<FixedWork>(&kernel.work)) {
    cost.demand.latency = fixed->block_time.value;
    cost.fixed_time = true;
    return with_blocks(cost, kernel.blocks, device);
  }

  BlockWork work;
  if (const auto* roofline = std::get_if<RooflineWork>(&kernel.work)) {
    ResourceVector amount = roofline->total / static_cast<double>(kernel.blocks);
    if (!roofline->needs_tensor_cores) fall_back_from_tensor_cores(amount, device);
    work = target.with_natural_latency(model == Model::ideal ? amount : with_implied_work(amount));
    cost.overhead = target.constants().kernel_overhead;
  } else {
    const auto& measured = std::get<MeasuredWork>(kernel.work);
    const auto regrouped_from =
        measured.grid ? std::optional(Kernel{kernel.name, measured.grid->blocks, measured.grid->shape, measured})
                      : std::nullopt;
    const Kernel& original = regrouped_from ? *regrouped_from : kernel;
    const Target source(original, measured_on, model);
    cost.overhead = overhead_within(measured.duration, source.constants());
    const DemandEstimate known = measured.utilization ? DemandEstimate{.utilization = *measured.utilization}
                                                      : estimate_demand(original, measured_on);
    work = source.fit_to(measured, known.utilization, measured.duration - cost.overhead);
    // Each thread does as much as before, so the latency stays.
    if (regrouped_from) work.amount *= static_cast<double>(original.blocks) / static_cast<double>(kernel.blocks);
    fall_back_from_tensor_cores(work.amount, device);
    if (known.lives_in_l2 && model == Model::calibrated) {
      const Bytes traffic{work.amount[Resource::l2] * static_cast<double>(kernel.blocks)};
      cost.cached = target.cached_data(work, std::min(traffic / touches_of_a_byte, measured_on.l2_size));
    }
  }
  cost.demand = target.demand(work);
  cost.block_work = work.amount;
  confine_to_l2_share(cost, 1);
  return with_blocks(cost, kernel.blocks, device);
}

KernelCost with_blocks(KernelCost cost, std::int64_t blocks, const Device& device) {
  cost.blocks = blocks;
  cost.time_alone = run_alone(cost.demand, blocks, cost.blocks_per_sm, device.sms).time;
  return cost;
}

StateTransfer state_transfer(const BlockShape& shape, const Device& device, Model model) {
  constexpr double register_bytes = 4;
  // Even a block with no registers has a program counter.
  const double bytes = std::max(register_bytes, register_bytes * shape.registers * shape.threads + shape.shared_memory);
  const KernelCost cost = cost_of(
      {.blocks = 1, .shape = shape, .work = RooflineWork{resources({{Resource::dram, bytes}})}}, device, device, model);
  return {cost.demand, cost.block_work};
}

void confine_to_l2_share(KernelCost& cost, double share) {
  CachedData& cached = cost.cached;
  if (cached.l2_share <= share) return;
  const double kept = share / cached.l2_share;
  cost.block_work[Resource::dram] += (1 - kept) * cached.bytes;
  cost.demand.service[Resource::dram] += (1 - kept) * cached.dram_service;
  cost.demand.latency += (1 - kept) * cached.latency;
  cached = {share, kept * cached.bytes, kept * cached.dram_service, kept * cached.latency};
}

}  // namespace roofshare
