#pragma once

#include "models/occupancy.hpp"
#include "traces/inspection/inspection.hpp"

namespace roofshare {

/// What can be said of one launch. What cannot is unset, empty or NaN.
struct LaunchFacts {
  std::optional<Occupancy> fit;
  double waves = unmeasured;
  Evidence evidence = Evidence::estimated;
  std::string_view kind;  ///< That its estimates rest on.
  std::optional<Demand> demand;
  std::string_view bottleneck;
  double flops = unmeasured;  ///< As counted, like the bytes.
  double dram_bytes = unmeasured;
  double intensity = unmeasured;  ///< FLOPs for each byte of DRAM traffic.
  bool intensity_is_measured = false;
};

LaunchFacts facts_of(const ProfileEvent& launch, const Inspection& inspection);

}  // namespace roofshare
