#pragma once

#include <functional>
#include <span>

#include "traces/profiles/profile.hpp"

namespace roofshare {

/// Some of a profile's events, and the devices on which to judge them. Either may be unknown.
struct Inspection {
  const Profile& profile;
  std::span<const std::uint32_t> events;
  std::optional<Device> device;       ///< For occupancy and waves.
  std::optional<Device> measured_on;  ///< For demands.
};

/// Where the time goes, kernel by kernel.
std::string inspection_table(const Inspection& inspection);

/// Every launch, given to `write` a piece at a time.
void write_inspection_json(const Inspection& inspection, const std::function<void(std::string_view)>& write);

}  // namespace roofshare
