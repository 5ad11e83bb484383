#include "models/allotment.hpp"

#include <numeric>

namespace roofshare {
namespace {

constexpr int most_passes = 3;
constexpr int steps_in_device = 8;
constexpr int most_exact_waves = 3;
/// A change must promise this much, so that rounding decides nothing.
constexpr double least_improvement = 1e-6;

/// A kernel takes up to `depth` blocks on each of the `sms` SMs that have the most room for it.
struct Wish {
  int sms;
  int depth;
  bool keeps_others_off = false;
};

class AllotmentSearch {
 public:
  AllotmentSearch(std::span<const KernelCost> kernels, const Device& device)
      : kernels_(kernels), sms_(device.sms), empty_sm_(empty_sm(device.sm)), order_(kernels.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::stable_sort(order_, {}, [&](std::size_t i) { return sms_filled_by(kernels[i]); });
  }

  /// Climbs from an even split of each SM, and from one of the SMs.
  Allotment run() {
    const int count = static_cast<int>(kernels_.size());
    for (const bool whole_sms : {false, true}) {
      wishes_.clear();
      for (const KernelCost& kernel : kernels_) {
        const int sms = whole_sms ? std::max(1, sms_ / count) : sms_;
        const int depth = std::max(1, kernel.blocks_per_sm / (whole_sms ? 1 : count));
        wishes_.push_back({sms, std::min(depth, kernel.depth_on(sms)), whole_sms});
      }
      wishes_[order_.back()] = {sms_, kernels_[order_.back()].blocks_per_sm};
      climb();
    }
    // The first kernel keeps to the low SMs whichever is the narrowest, so that few blocks move when the plan changes.
    if (order_.front() != 0) std::ranges::reverse(best_);
    return best_;
  }

 private:
  void climb() {
    score_ = -never.value;
    try_wish(0, wishes_.front());
    for (int round = 0; round < most_passes; ++round) {
      const double before = score_;
      for (const std::size_t i : order_) vary(i);
      if (score_ == before) break;
    }
  }

  void vary(std::size_t i) {
    const KernelCost& kernel = kernels_[i];
    const auto sms_for = [&](int depth, int waves) {
      return static_cast<int>(std::min<std::int64_t>(sms_, (kernel.blocks - 1) / (depth * waves) + 1));
    };
    const bool apart = wishes_[i].keeps_others_off;
    const bool is_last = i == order_.back();
    const int sms = wishes_[i].sms;
    for (int depth = 1;; depth = std::min(kernel.blocks_per_sm, depth + 1 + depth / 8)) {
      try_wish(i, {std::min(sms, sms_for(depth, 1)), depth, apart});
      if (apart && sms_for(depth, 1) > sms) try_wish(i, {sms_for(depth, 1), depth, apart});
      if (depth == kernel.blocks_per_sm || depth >= kernel.blocks) break;
    }
    if (is_last) return;
    const int depth = wishes_[i].depth;
    for (int waves = 1; waves <= most_exact_waves; ++waves) try_wish(i, {sms_for(depth, waves), depth, apart});
    for (int step = 1; step <= steps_in_device; ++step) {
      const int count = (sms_ * step - 1) / steps_in_device + 1;
      if (count < sms_for(depth, 1)) try_wish(i, {count, depth, apart});
    }
    for (const int change : {-1, 1}) try_wish(i, {std::clamp(wishes_[i].sms + change, 1, sms_), depth, apart});
    try_wish(i, {wishes_[i].sms, depth, !apart});
  }

  void try_wish(std::size_t i, Wish wish) {
    std::swap(wishes_[i], wish);
    lay_out();
    const double score = score_of_zones();
    if (!(score > score_ + least_improvement)) {
      wishes_[i] = wish;
      return;
    }
    score_ = score;
    if (score <= best_score_ + least_improvement) return;
    best_score_ = score;
    best_ = zones_;
  }

  /// The narrowest kernel chooses first. None gets much more room than its grid can fill.
  void lay_out() {
    zones_.assign(1, {sms_, empty_sm_});
    for (const std::size_t i : order_) {
      const KernelCost& kernel = kernels_[i];
      const auto room_in = [&](const Zone& zone) {
        return zone.is_closed || zone.blocks[i] > 0 ? 0 : zone.free.fits(kernel.block, kernel.blocks_per_sm);
      };
      std::int64_t blocks = kernel.blocks;
      for (int sms = wishes_[i].sms; sms > 0 && blocks > 0;) {
        auto zone = std::ranges::max_element(zones_, {}, room_in);
        const int each = std::min(room_in(*zone), wishes_[i].depth);
        if (each == 0) break;
        const auto taken = static_cast<int>(std::min<std::int64_t>({zone->sms, sms, (blocks + each - 1) / each}));
        if (taken < zone->sms) {
          zone = zones_.insert(zone, *zone);
          zone[1].sms -= zone->sms = taken;
        }
        zone->blocks[i] = each;
        zone->is_closed = wishes_[i].keeps_others_off;
        zone->free.add(kernel.block, -each);
        sms -= taken;
        blocks -= each * taken;
      }
    }
  }

  double score_of_zones() {
    std::array<double, max_planned_kernels> resident{};
    std::array<double, max_planned_kernels> flow{};
    std::array<double, max_planned_kernels> slowest{};
    mix_.clear();
    firsts_.clear();
    for (const Zone& zone : zones_) {
      for (std::size_t i = 0; i < kernels_.size(); ++i) {
        if (zone.blocks[i] > 0) mix_.add_resident(kernels_[i].demand, zone.blocks[i]);
        resident[i] += zone.sms * zone.blocks[i];
      }
      firsts_.push_back(std::ranges::max(zone.blocks) > 0 ? mix_.add_group(zone.sms) : 0);
    }
    if (std::ranges::min(std::span(resident).first(kernels_.size())) == 0) return -never.value;
    mix_.solve(1);
    for (std::size_t at = 0; const Zone& zone : zones_) {
      for (std::size_t i = 0, place = firsts_[at++]; i < kernels_.size(); ++i) {
        if (zone.blocks[i] == 0) continue;
        const double block_time = mix_.residents()[place++].block_time;
        flow[i] += zone.sms * zone.blocks[i] / block_time;
        slowest[i] = std::max(slowest[i], block_time);
      }
    }
    // The product of the speeds: unlike their sum, it never gains by starving a kernel.
    double score = 0;
    for (std::size_t i = 0; i < kernels_.size(); ++i)
      score += std::log(speed_of(kernels_[i], resident[i], flow[i], slowest[i]));
    return score;
  }

  /// As a part of its speed alone. A last wave that is not full is quicker, but no quicker than a block by itself.
  static double speed_of(const KernelCost& kernel, double resident, double flow, double slowest) {
    const double wave = resident / flow;
    const double waves = static_cast<double>(kernel.blocks) / resident;
    const double last = waves - std::floor(waves);
    const double time =
        std::floor(waves) * wave + (last > 0 ? std::clamp(kernel.demand.time_on_sm(1), last * wave, wave) : 0);
    return (kernel.time_alone + kernel.overhead).value /
           (std::max({time, slowest, kernel.time_alone.value}) + kernel.overhead.value);
  }

  std::span<const KernelCost> kernels_;
  int sms_;
  Room empty_sm_;
  std::vector<std::size_t> order_;
  std::vector<Wish> wishes_;
  double score_ = 0;
  Allotment best_;
  double best_score_ = -never.value;

  // Scratch.
  Allotment zones_;
  Mix mix_;
  std::vector<std::size_t> firsts_;
};

}  // namespace

Allotment best_allotment(std::span<const KernelCost> kernels, const Device& device) {
  return AllotmentSearch(kernels, device).run();
}

}  // namespace roofshare
