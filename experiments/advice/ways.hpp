#pragma once

#include "traces/scenario/settings.hpp"

// The ways in which a real GPU can be shared, and how each is set up.
namespace roofshare {

inline constexpr std::size_t max_advised_tenants = 8;

/// From the simplest to set up to the hardest.
enum class Family { timeslice, mps, mig, mig_with_mps, green };
inline constexpr std::array<std::string_view, 5> family_names{"timeslice", "mps", "mig", "mig+mps", "green"};

/// What one tenant gets.
struct Grant {
  int size = 0;         ///< Under MPS, a percentage; for a green context, SMs; under MIG, an index into `mig_profiles`.
  int instance = 0;     ///< Under MIG.
  bool urgent = false;  ///< MPS has two priorities.

  auto operator<=>(const Grant&) const = default;
};

struct Way {
  Family family;
  std::vector<Grant> grants;

  auto operator<=>(const Way&) const = default;
};

/// Every MIG layout with every seating, every split of the SMs in steps that leave some thousands, and uncapped MPS
/// with every choice of priorities. Empty if the device lacks the feature.
std::vector<Way> ways_of(Family family, const Device& device, std::size_t tenants);

/// Those that differ by one cap, one priority or a few SMs.
std::vector<Way> neighbours_of(const Way& way, const Device& device);

/// The keys of a tenant that a way sets, or takes out.
inline constexpr std::array<const char*, 5> keys_of_ways{"share", "sms", "slice", "instance", "priority"};

/// The scenario, shared in that way, whatever it said before.
NodePtr with_way(const NodePtr& root, const Way& way);

/// Such as "30% urgent" or "3g #2".
std::string grant_text(const Way& way, std::size_t tenant);

/// Lines for a POSIX shell. The tenants' names are in comments only.
std::vector<std::string> setup_commands(const Way& way, const std::vector<Tenant>& tenants);

}  // namespace roofshare
