#pragma once

#include <string_view>

#include "models/device.hpp"
#include "models/kernel.hpp"

namespace roofshare {

/// What a kernel's name says of it. Long names make this slow, so a trace asks once for each.
KernelFamily family_of(std::string_view name);

/// A guess at what a kernel does, for a profile with no counters.
struct DemandEstimate {
  std::string_view kind;
  /// The parts of each peak that it would use on a device filled with it. Only their proportions matter: the measured
  /// duration sets the scale.
  ResourceVector utilization = resources();
  bool lives_in_l2 = false;  ///< Its traffic would go to DRAM if L2 were smaller.
};

/// From a measured kernel's name, grid and duration on `device`.
DemandEstimate estimate_demand(const Kernel& kernel, const Device& device);

/// Raises the use of L2 and of the SMs' ports to what the traffic that passes through them implies.
void pass_traffic_through(ResourceVector& utilization, const Device& device);

}  // namespace roofshare
