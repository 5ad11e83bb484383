#include "sim/sm_classes.hpp"

#include <algorithm>
#include <cmath>

namespace roofshare {
namespace {

/// Cohorts this close are in step on paper, and differ by rounding.
constexpr double same_progress = 1e-12;
/// Cohorts merge if they are less than this part of a block apart, plus this part of the waves that their kernel has
/// yet to place. Merging at any distance is faster, but blocks that would end apart then free their room together,
/// which doubles the error of a schedule.
constexpr double near_progress = 0.01;
constexpr double near_progress_per_wave = 0.02;

}  // namespace

void SmClasses::reset(int sms, const Room& empty, bool merge) {
  if (storage_.empty()) storage_.push_back(std::make_unique<SmClass>());
  spare_.clear();
  for (const auto& sm_class : storage_) spare_.push_back(sm_class.get());
  in_use_.assign(1, spare_.back());
  spare_.pop_back();
  SmClass& all = *in_use_.front();
  all.first = 0;
  all.sms = sms;
  all.free = empty;
  all.cohorts.clear();
  boundaries_.reset();
  merge_ = merge;
  sms_ = sms;
}

void SmClasses::respect(const SmSet& sms) {
  const SmSet edges = sms ^ (sms << 1);
  boundaries_ |= edges;
  std::size_t index = 0;
  for (int sm = 1; sm < sms_; ++sm) {
    if (!edges[sm]) continue;
    while (in_use_[index]->first + in_use_[index]->sms <= sm) ++index;
    split(index, sm - in_use_[index]->first);
  }
}

void SmClasses::split(std::size_t index, int sms) {
  SmClass& lower = *in_use_[index];
  if (sms == 0 || sms == lower.sms) return;
  if (spare_.empty()) spare_.push_back(storage_.emplace_back(std::make_unique<SmClass>()).get());
  SmClass& upper = *spare_.back();
  spare_.pop_back();
  upper = lower;
  upper.first += sms;
  upper.sms -= sms;
  lower.sms = sms;
  in_use_.insert(in_use_.begin() + static_cast<std::ptrdiff_t>(index) + 1, &upper);
}

double SmClasses::merging_distance(const Launch& launch) const {
  const KernelView& view = *launch.view;
  if (!merge_ || view.kernel->fixed_time) return same_progress;
  return near_progress +
         near_progress_per_wave * static_cast<double>(view.unplaced) / (view.kernel->blocks_per_sm * sms_);
}

void SmClasses::add_blocks(SmClass& sm_class, Launch& launch, int blocks) const {
  if (blocks <= 0) return;
  KernelView& view = *launch.view;
  view.unplaced -= std::int64_t{blocks} * sm_class.sms;
  view.resident += blocks * sm_class.sms;
  sm_class.free.add(view.kernel->block, -blocks);

  auto& cohorts = sm_class.cohorts;
  const auto after =
      std::ranges::find_if(cohorts, [&](const Cohort& other) { return other.launch->stream > launch.stream; });
  // The ends of a kernel's last wave decide when others get its room, so those blocks join no earlier ones.
  const double distance = std::max(same_progress, merging_distance(launch) - near_progress - near_progress_per_wave);
  if (after != cohorts.begin() && after[-1].launch == &launch && 1 - after[-1].remaining < distance) {
    Cohort& cohort = after[-1];
    cohort.remaining = (cohort.remaining * cohort.blocks + blocks) / (cohort.blocks + blocks);
    cohort.blocks += blocks;
  } else {
    cohorts.insert(after, {&launch, blocks});
  }
}

void SmClasses::place(Launch& launch, std::int64_t total_room) {
  if (total_room <= launch.view->unplaced) {
    for (SmClass* sm_class : in_use_) add_blocks(*sm_class, launch, sm_class->room);
  } else if (launch.order->placement == Placement::spread) {
    spread(launch);
  } else {
    pack(launch);
  }
}

// Giving each block to the roomiest SM levels the room. Find that level; the blocks left over then go one each to the
// lowest SMs that stand at it.
void SmClasses::spread(Launch& launch) {
  const auto blocks_above = [this](int level) {
    int blocks = 0;
    for (const SmClass* sm_class : in_use_) blocks += sm_class->sms * std::max(0, sm_class->room - level);
    return blocks;
  };
  const auto unplaced = static_cast<int>(launch.view->unplaced);
  int too_low = 0;
  int level = 0;
  for (const SmClass* sm_class : in_use_) level = std::max(level, sm_class->room);
  int left_over = unplaced;
  // Small grids are common, so try the top level first.
  for (int middle = level - 1; level - too_low > 1; middle = (level + too_low) / 2) {
    const int blocks = blocks_above(middle);
    if (blocks > unplaced) {
      too_low = middle;
    } else {
      level = middle;
      left_over = unplaced - blocks;
    }
  }
  for (std::size_t index = 0; index < in_use_.size() && launch.view->unplaced > 0; ++index) {
    SmClass& sm_class = *in_use_[index];
    const int with_one_more = sm_class.room >= level ? std::min(left_over, sm_class.sms) : 0;
    split(index, with_one_more);
    left_over -= with_one_more;
    add_blocks(sm_class, launch, sm_class.room - level + (with_one_more > 0 ? 1 : 0));
  }
}

void SmClasses::pack(Launch& launch) {
  for (std::size_t index = 0; launch.view->unplaced > 0; ++index) {
    SmClass& sm_class = *in_use_[index];
    if (sm_class.room == 0) continue;
    const auto unplaced = static_cast<int>(launch.view->unplaced);
    split(index, std::clamp(unplaced / sm_class.room, 1, sm_class.sms));
    add_blocks(sm_class, launch, std::min(unplaced, sm_class.room));
  }
}

bool SmClasses::alike(const SmClass& left, const SmClass& right) const {
  const auto same = [this](const Cohort& a, const Cohort& b) {
    return a.launch == b.launch && a.blocks == b.blocks &&
           std::abs(a.remaining - b.remaining) < merging_distance(*a.launch);
  };
  return left.free.slots == right.free.slots && !boundaries_[right.first] &&
         std::ranges::equal(left.cohorts, right.cohorts, same);
}

void SmClasses::coalesce() {
  std::size_t kept = 0;
  for (std::size_t index = 1; index < in_use_.size(); ++index) {
    SmClass& left = *in_use_[kept];
    SmClass& right = *in_use_[index];
    if (!alike(left, right)) {
      in_use_[++kept] = &right;
      continue;
    }
    left.sms += right.sms;
    for (std::size_t i = 0; i < left.cohorts.size(); ++i) {
      left.cohorts[i].remaining += (right.cohorts[i].remaining - left.cohorts[i].remaining) * right.sms / left.sms;
    }
    spare_.push_back(&right);
  }
  in_use_.resize(kept + 1);
}

}  // namespace roofshare
