#include "models/tuning/effects.hpp"

#include <bit>

#include "models/normal.hpp"
#include "models/occupancy.hpp"
#include "models/presets.hpp"

namespace roofshare {
namespace {

constexpr int usual_warp = 32;
constexpr int wide_warp = 64;
constexpr int sector_bytes = 32;
constexpr int line_bytes = 128;
constexpr int banks = 32;

/// A kernel that is not described is taken for a stencil of middling reach.
constexpr double usual_halo = 4;

/// The L1 that an SM keeps however much shared memory is in use.
constexpr double least_l1_bytes = 16 * 1024;
/// A thread reads each byte of its own footprint this often.
constexpr double reuses = 4;

/// Stand-ins for a device that is not named: SMs of 1,024, 1,536 and 2,048 threads.
const Device& device_like(const KernelTraits& traits, std::string_view preset) {
  return traits.device ? *traits.device : *find_preset(preset);
}

double rounding_loss(double amount, double unit) { return std::log(std::ceil(amount / unit) * unit / amount); }

/// About the largest of so many draws from a standard normal distribution.
double expected_maximum(double draws) { return normal_quantile(draws / (draws + 1)); }

struct Launch {
  const Candidate& candidate;
  const KernelTraits& traits;
  double threads = candidate.threads();
  int warp_size = traits.device ? traits.device->sm.warp_size : usual_warp;
  double warps = std::ceil(threads / warp_size);

  [[nodiscard]] std::span<const Access> accesses() const {
    return traits.accesses.empty() ? std::span(&along_rows, 1) : std::span(traits.accesses);
  }

  [[nodiscard]] std::optional<double> blocks() const {
    if (candidate.grid) return volume(*candidate.grid);
    return traits.global ? std::optional(volume(grid_for(*traits.global, candidate.block))) : std::nullopt;
  }

  /// On the busiest SM, as a mean over its waves.
  [[nodiscard]] double resident_blocks(const Device& device) const {
    const double fit = std::max(1, occupancy(device.sm, candidate.shape()).blocks_per_sm);
    if (!traits.device || !blocks()) return fit;
    const double on_sm = std::ceil(*blocks() / device.sms);
    return on_sm / std::ceil(on_sm / fit);
  }

  [[nodiscard]] double empty_part(std::string_view preset) const {
    const Device& device = device_like(traits, preset);
    return -std::log(std::min(1.0, resident_blocks(device) * warps / empty_sm(device.sm).warps));
  }
};

void add_occupancy(const Launch& launch, Effects& effects) {
  const bool known = launch.traits.device.has_value();
  effects[Effect::idle_lanes] = rounding_loss(launch.threads, launch.warp_size);
  effects[Effect::idle_wide_lanes] = rounding_loss(launch.threads, known ? launch.warp_size : wide_warp);
  effects[Effect::empty_small_sm] = launch.empty_part("t4");
  effects[Effect::empty_medium_sm] = launch.empty_part("rtx3090");
  effects[Effect::empty_large_sm] = launch.empty_part("a100");
  const double usual_warps = std::ceil(launch.threads / usual_warp);
  effects[Effect::block_starts] = 1 / usual_warps;
  effects[Effect::block_drain] = usual_warps * usual_warp / SmLimits{}.threads_per_block;
  effects[Effect::idle_schedulers] = rounding_loss(launch.warps, schedulers);
  if (known && launch.blocks()) effects[Effect::wave_tail] = rounding_loss(*launch.blocks(), launch.traits.device->sms);
}

void add_coalescing(const Launch& launch, Effects& effects) {
  const auto waste = [&launch](std::span<const Access> accesses, int segment_bytes) {
    double moved = 0;
    double wanted = 0;
    for (const Access& access : accesses) {
      moved += segments_requested(access, launch.candidate.block, launch.warp_size, segment_bytes) * segment_bytes;
      wanted += launch.threads * access.element_bytes;
    }
    return std::log(moved / wanted);
  };
  effects[Effect::row_lines] = waste({&along_rows, 1}, line_bytes);
  effects[Effect::row_sectors] = waste({&along_rows, 1}, sector_bytes);
  effects[Effect::column_sectors] = waste({&along_columns, 1}, sector_bytes);
  // Two rows of a tile in shared memory then meet in the same banks.
  effects[Effect::narrow_rows] = std::log(std::clamp(banks / static_cast<double>(launch.candidate.block[0]), 1., 2.));
  if (!launch.traits.describes_memory()) return;
  effects[Effect::stated_lines] = waste(launch.accesses(), line_bytes);
  effects[Effect::stated_sectors] = waste(launch.accesses(), sector_bytes);
}

/// The bytes that a thread brings into L1: its part of the block's footprint, and its repeated reads again as far as
/// the footprints of all resident blocks overflow the cache.
double bytes_fetched(const Launch& launch) {
  const KernelTraits& traits = launch.traits;
  const Access& array = launch.accesses().front();
  double held = traits.footprint.value;
  double read = reuses * held;
  if (traits.halo) {
    const Extent& halo = *traits.halo;
    const Extent& block = launch.candidate.block;
    const Extent tile{block[0] + 2 * halo[0], block[1] + 2 * halo[1], block[2] + 2 * halo[2]};
    held += segments_covered(array, tile, sector_bytes) * sector_bytes / launch.threads;
    read += volume({1 + 2 * halo[0], 1 + 2 * halo[1], 1 + 2 * halo[2]}) * array.element_bytes;
  }
  const Device& device = device_like(traits, "rtx3090");
  const double blocks = launch.resident_blocks(device);
  const double l1 = std::max(least_l1_bytes, device.sm.shared_memory - blocks * launch.candidate.shape().shared_memory);
  const double missed = std::max(0.0, 1 - l1 / (blocks * launch.threads * held));
  return held + missed * std::max(0.0, read - held);
}

void add_cache(const Launch& launch, Effects& effects) {
  const Extent& block = launch.candidate.block;
  for (const std::int64_t side : block) effects[Effect::halo] += std::log1p(2 * usual_halo / static_cast<double>(side));
  if (launch.traits.halo || launch.traits.footprint.value > 0) {
    effects[Effect::stated_footprint] = std::log(bytes_fetched(launch));
  }
  constexpr double ways_of_a_set = 4;
  effects[Effect::many_rows] = std::log1p(static_cast<double>(block[1] * block[2]) / ways_of_a_set);
  effects[Effect::long_rows] = std::log1p(static_cast<double>(block[0]) * along_rows.element_bytes / line_bytes);
}

void add_variation(const Launch& launch, Effects& effects) {
  const KernelTraits& traits = launch.traits;
  double& uneven = effects[Effect::uneven_work];
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t side = launch.candidate.block[axis];
    const bool fits = traits.global && (*traits.global)[axis] % side == 0;
    if (!fits && !std::has_single_bit(static_cast<std::uint64_t>(side))) effects[Effect::ragged_edge] = 1;
    if (traits.global) uneven += rounding_loss(static_cast<double>((*traits.global)[axis]), static_cast<double>(side));
  }
  if (traits.variation == 0) return;
  // A block keeps its room until its slowest warp ends, and the kernel lasts until its slowest SM does.
  uneven += std::log1p(traits.variation * expected_maximum(launch.warps));
  if (const auto blocks = launch.blocks(); blocks && traits.device) {
    const double sms = traits.device->sms;
    uneven += std::log1p(traits.variation * expected_maximum(std::min(sms, *blocks)) / std::ceil(*blocks / sms));
  }
}

}  // namespace

Effects effects_of(const Candidate& candidate, const KernelTraits& traits) {
  const Launch launch{candidate, traits};
  Effects effects = Effects::Zero();
  for (const auto add : {add_occupancy, add_coalescing, add_cache, add_variation}) add(launch, effects);
  return effects;
}

EffectTable centred_effects(std::span<const Candidate> candidates, const KernelTraits& traits) {
  EffectTable table(std::ssize(candidates), Effect::count);
  for (Eigen::Index row = 0; row < table.rows(); ++row) table.row(row) = effects_of(candidates[row], traits);
  const Effects mean = table.colwise().mean();
  return table.rowwise() - mean.transpose();
}

}  // namespace roofshare
