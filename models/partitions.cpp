#include "models/partitions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "models/input_error.hpp"

namespace roofshare {
namespace {

/// Keeps a share such as 1/3 of 108 SMs from rounding down to 35.
constexpr double share_tolerance = 1e-9;

/// Above any layout's squared distance from the wishes, in compute slices.
constexpr double error_of_too_little_memory = 1000;

bool place(std::span<const int> profiles, std::span<int> starts, unsigned taken) {
  if (profiles.empty()) return true;
  const MigProfile& profile = mig_profiles.at(profiles.front());
  return std::ranges::any_of(profile.starts, [&](char start) {
    const unsigned slices = ((1U << profile.memory_slices) - 1) << (starts.front() = start - '0');
    return (slices & taken) == 0 && place(profiles.subspan(1), starts.subspan(1), taken | slices);
  });
}

}  // namespace

const std::vector<std::vector<int>>& mig_layouts() {
  static const std::vector<std::vector<int>> all = [] {
    std::vector<std::vector<int>> found{{}};
    for (std::size_t i = 0; i < found.size(); ++i) {
      const int largest = found[i].empty() ? static_cast<int>(mig_profiles.size()) - 1 : found[i].back();
      for (int profile = 0; profile <= largest; ++profile) {
        std::vector<int> longer = found[i];
        longer.push_back(profile);
        if (mig_layout_exists(longer)) found.push_back(std::move(longer));
      }
    }
    return found;
  }();
  return all;
}

int mps_sms(const Device& device, double share) {
  if (share >= 1) return device.sms;
  const int step = device.sharing.mps_step;
  return std::min(device.sms, step * std::max(1, static_cast<int>(share * device.sms / step + share_tolerance)));
}

std::vector<int> split_sms(int sms, int minimum, int step, std::span<const Claim> claims) {
  std::vector<int> granted(claims.size(), minimum);
  std::vector<std::size_t> unspecified;
  int left = sms;
  for (std::size_t i = 0; i < claims.size(); ++i) {
    const Claim& claim = claims[i];
    if (claim.size) {
      granted[i] = std::max(minimum, (*claim.size + step - 1) / step * step);
      if (*claim.size <= sms) granted[i] = std::min(granted[i], sms);
    } else if (claim.share) {
      const auto steps = static_cast<int>(std::ceil(*claim.share * sms / step - 0.5 - share_tolerance));
      granted[i] = *claim.share >= 1 ? sms : std::max(minimum, steps * step);
    } else {
      unspecified.push_back(i);
    }
    left -= granted[i];
  }

  // Shares that fit before rounding must fit after it: round down instead, where that costs least.
  const auto rounded_up_by = [&](std::size_t i) {
    return claims[i].share && !claims[i].size && granted[i] - step >= minimum ? granted[i] - *claims[i].share * sms : 0;
  };
  while (left < 0) {
    std::size_t most = 0;
    for (std::size_t i = 1; i < claims.size(); ++i) most = rounded_up_by(i) >= rounded_up_by(most) ? i : most;
    if (rounded_up_by(most) <= share_tolerance) {
      throw InputError(fmt::format("the tenants need {} = {} SMs of their own, and there are {}",
                                   fmt::join(granted, " + "), sms - left, sms));
    }
    granted[most] -= step;
    left += step;
  }

  for (std::size_t turn = 0; !unspecified.empty() && left >= step; ++turn, left -= step) {
    granted[unspecified[turn % unspecified.size()]] += step;
  }
  if (claims.size() == 1 && unspecified.size() == 1) granted.front() = sms;
  return granted;
}

std::optional<std::vector<int>> mig_placement(std::span<const int> profiles) {
  std::vector<int> starts(profiles.size());
  return place(profiles, starts, 0) ? std::optional(starts) : std::nullopt;
}

std::vector<int> choose_mig_profiles(std::span<const Claim> claims) {
  if (claims.size() > mig_compute_slices) {
    throw InputError(fmt::format("MIG has at most {} instances, not {}", mig_compute_slices, claims.size()));
  }
  std::vector<double> wish(claims.size());  // In compute slices.
  std::vector<std::size_t> open;
  std::vector<std::string_view> names;
  double shares = 0;
  for (std::size_t i = 0; i < claims.size(); ++i) {
    const Claim& claim = claims[i];
    wish[i] = claim.size ? mig_profiles.at(*claim.size).compute_slices : claim.share.value_or(0) * mig_compute_slices;
    names.push_back(claim.size ? mig_profiles.at(*claim.size).name : "any");
    if (claim.size) continue;
    open.push_back(i);
    shares += claim.share.value_or(0);
  }
  if (shares > 1 + share_tolerance) {
    throw InputError(fmt::format("the shares sum to {:.4g}%, and MIG instances cannot overlap", shares * 100));
  }
  const double unclaimed = mig_compute_slices - std::accumulate(wish.begin(), wish.end(), 0.0);
  const auto unspecified = static_cast<double>(std::ranges::count(wish, 0.0));
  if (unspecified > 0) std::ranges::replace(wish, 0.0, unclaimed / unspecified);
  const auto holds = [&](std::size_t i, const MigProfile& profile) {
    return claims[i].memory * mig_memory_slices <= profile.memory_slices;
  };
  for (const std::size_t i : open) {
    const auto* least = std::find_if(mig_profiles.begin(), mig_profiles.end() - 1,
                                     [&](const MigProfile& profile) { return holds(i, profile); });
    if (claims[i].memory > 0) wish[i] = std::max<double>(wish[i], least->compute_slices);
  }
  std::ranges::stable_sort(open, std::greater{}, [&](std::size_t i) { return std::pair(wish[i], claims[i].memory); });

  std::vector<int> best;
  double least_error = std::numeric_limits<double>::infinity();
  std::vector<int> chosen(claims.size());
  std::vector<int> rest;
  for (const std::vector<int>& layout : mig_layouts()) {
    if (layout.size() != claims.size()) continue;
    rest = layout;
    for (std::size_t i = 0; i < claims.size(); ++i) {
      chosen[i] = claims[i].size.value_or(-1);
      if (const auto match = std::ranges::find(rest, chosen[i]); match != rest.end()) rest.erase(match);
    }
    if (rest.size() != open.size()) continue;
    double error = 0;
    for (std::size_t i = 0; i < open.size(); ++i) {
      chosen[open[i]] = rest[i];
      const MigProfile& profile = mig_profiles.at(rest[i]);
      error +=
          holds(open[i], profile) ? std::pow(profile.compute_slices - wish[open[i]], 2) : error_of_too_little_memory;
    }
    if (error >= least_error - share_tolerance) continue;
    least_error = error;
    best = chosen;
  }
  if (best.empty()) {
    throw InputError(fmt::format("no MIG layout holds {}: the instances have no placement on the {} memory slices",
                                 fmt::join(names, " + "), mig_memory_slices));
  }
  return best;
}

}  // namespace roofshare
