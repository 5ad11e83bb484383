#include "traces/inspection/launch_facts.hpp"

#include "models/estimates.hpp"

namespace roofshare {
namespace {

using R = Resource;

void add_demand(LaunchFacts& facts, const Kernel& kernel, const Counters* counters, const Device& device) {
  const Demand& demand = facts.demand.emplace(demand_of(kernel, counters, device));
  if (facts.evidence != Evidence::measured) facts.kind = estimate_demand(kernel, device).kind;
  facts.bottleneck = bottleneck_of(demand.utilization);
  // The counters say how busy the SM's busiest unit was, and not which unit that is.
  const auto busiest = std::ranges::find(resource_names, facts.bottleneck) - resource_names.begin();
  if (facts.evidence == Evidence::measured && busiest < R::compute_count && !demand.measured[busiest]) {
    facts.bottleneck = "compute";
  }

  const ResourceVector work =
      demand.utilization.cwiseProduct(device.peak) * std::get<MeasuredWork>(kernel.work).duration.value;
  const bool flops_are_measured = !std::isnan(facts.flops) && (demand.measured[R::tensor] || work[R::tensor] == 0);
  facts.intensity_is_measured = flops_are_measured && demand.measured[R::dram];
  facts.intensity =
      ((std::isnan(facts.flops) ? work[R::fp32] + work[R::fp64] : facts.flops) + work[R::tensor]) / work[R::dram];
}

/// With no device or no shape to go on.
void add_counters_alone(LaunchFacts& facts, const Counters& counters, KernelFamily family) {
  if (!std::isnan(counters.busiest_unit) && !std::isnan(counters.utilization[R::dram])) {
    ResourceVector utilization = counters.utilization;
    const bool unit_is_unknown = !(utilization.array() >= counters.busiest_unit).any();
    if (unit_is_unknown) utilization[R::issue] = counters.busiest_unit;
    facts.bottleneck = bottleneck_of(utilization);
    if (unit_is_unknown && facts.bottleneck == resource_names[R::issue]) facts.bottleneck = "compute";
  }
  if (family == KernelFamily::tensor_core && counters.work[R::tensor] != 0) return;
  facts.intensity = facts.flops / facts.dram_bytes;
  facts.intensity_is_measured = !std::isnan(facts.intensity);
}

}  // namespace

LaunchFacts facts_of(const ProfileEvent& launch, const Inspection& inspection) {
  const Profile& profile = inspection.profile;
  const Counters* counters = profile.counters_of(launch);
  const Kernel kernel = profile.kernel_of(launch);
  LaunchFacts facts{.evidence = evidence_of(counters)};
  if (counters != nullptr) {
    facts.flops = counters->flops * counters->scale_to(launch.size);
    facts.dram_bytes = counters->dram_bytes(launch.size, launch.duration);
  }
  if (const auto& device = inspection.device; device && launch.has_shape()) {
    const int blocks_per_sm = facts.fit.emplace(occupancy(device->sm, kernel.shape)).blocks_per_sm;
    if (blocks_per_sm > 0) facts.waves = static_cast<double>(kernel.blocks) / (blocks_per_sm * device->sms);
  }
  if (const auto& device = inspection.measured_on;
      device && launch.has_shape() && occupancy(device->sm, kernel.shape).blocks_per_sm > 0) {
    add_demand(facts, kernel, counters, *device);
  } else if (counters != nullptr) {
    add_counters_alone(facts, *counters, profile.names[launch.name].family);
  }
  return facts;
}

}  // namespace roofshare
