#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "models/device.hpp"

// Which partitions a GPU allows. Each function throws an InputError, without an origin, if there is no legal one.
namespace roofshare {

/// What a tenant asks for: an exact size, else a share of the device, else an even part of what is left.
struct Claim {
  std::optional<int> size;
  std::optional<double> share;
  double memory = 0;  ///< The part of the device's memory that it needs. Only MIG divides memory.
};

/// The SMs under an MPS cap: rounded down to a step, but at least one step.
int mps_sms(const Device& device, double share);

/// Disjoint counts of SMs, each at least `minimum` and a multiple of `step`. Exact sizes round up.
std::vector<int> split_sms(int sms, int minimum, int step, std::span<const Claim> claims);

struct MigProfile {
  std::string_view name;
  int compute_slices;
  int memory_slices;
  std::string_view starts;  ///< The memory slices at which it may begin, a digit each.
  int id;                   ///< In `nvidia-smi mig`.
};

inline constexpr int mig_compute_slices = 7;
inline constexpr int mig_memory_slices = 8;
inline constexpr std::array<MigProfile, 5> mig_profiles{{{"1g", 1, 1, "0123456", 19},
                                                         {"2g", 2, 2, "024", 14},
                                                         {"3g", 3, 4, "04", 9},
                                                         {"4g", 4, 4, "0", 5},
                                                         {"7g", 7, 8, "0", 0}}};

/// The memory slice at which each instance starts, given their profiles as indices into `mig_profiles`. Null if they
/// have no placement together.
std::optional<std::vector<int>> mig_placement(std::span<const int> profiles);
inline bool mig_layout_exists(std::span<const int> profiles) { return mig_placement(profiles).has_value(); }

/// Every set of instances that has a placement, each with its largest first, and smaller sets of a size first.
const std::vector<std::vector<int>>& mig_layouts();

/// The legal layout nearest to the claims, whose sizes are indices into `mig_profiles`, as are the answers.
std::vector<int> choose_mig_profiles(std::span<const Claim> claims);

}  // namespace roofshare
