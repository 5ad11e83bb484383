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

/// A preemption waits for the cohorts that drain or are being moved, so their ends are never shifted.
bool in_step(const Cohort& a, const Cohort& b, double distance) {
  if (a.phase != b.phase || a.draining != b.draining || a.stretched != b.stretched) return false;
  const double apart = std::abs(a.remaining - b.remaining);
  if (a.phase == Phase::running) return apart < (a.draining || a.stretched ? same_progress : distance);
  return apart < same_progress && std::abs(a.resume - b.resume) < distance;
}

/// To the mean of the two, in which `other` has `weight` of `total`.
void move_towards(Cohort& cohort, const Cohort& other, int weight, int total) {
  cohort.remaining += (other.remaining - cohort.remaining) * weight / total;
  cohort.resume += (other.resume - cohort.resume) * weight / total;
}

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
  all.claimed_by = nullptr;
  boundaries_.reset();
  may_merge_ = merge_ = merge;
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

// The ends of a kernel's last wave decide when others get its room, so those blocks join no earlier ones.
double SmClasses::joining_distance(const Launch& launch) const {
  return std::max(same_progress, merging_distance(launch) - near_progress - near_progress_per_wave);
}

void SmClasses::add_blocks(SmClass& sm_class, Launch& launch, int blocks) const {
  if (blocks <= 0) return;
  sm_class.take_room(launch, blocks);

  auto& cohorts = sm_class.cohorts;
  const auto after =
      std::ranges::find_if(cohorts, [&](const Cohort& other) { return other.launch->stream > launch.stream; });
  if (after != cohorts.begin() && after[-1].launch == &launch && 1 - after[-1].remaining < joining_distance(launch)) {
    Cohort& cohort = after[-1];
    cohort.remaining = (cohort.remaining * cohort.blocks + blocks) / (cohort.blocks + blocks);
    cohort.blocks += blocks;
  } else {
    cohorts.insert(after, {&launch, &launch.view->kernel->demand, blocks});
  }
}

void SmClasses::place(Launch& launch, std::int64_t total_room) {
  share_out(launch.view->unplaced, total_room, launch.order->placement);
  for (SmClass* sm_class : in_use_) add_blocks(*sm_class, launch, sm_class->room);
}

void SmClasses::share_out(std::int64_t blocks, std::int64_t total_room, Placement placement) {
  if (total_room <= blocks) return;
  if (placement == Placement::spread) return spread(static_cast<int>(blocks));
  pack(static_cast<int>(blocks));
}

// Giving each block to the roomiest SM levels the room. Find that level; the blocks left over then go one each to the
// lowest SMs that stand at it.
void SmClasses::spread(int unplaced) {
  const auto blocks_above = [this](int level) {
    int blocks = 0;
    for (const SmClass* sm_class : in_use_) blocks += sm_class->sms * std::max(0, sm_class->room - level);
    return blocks;
  };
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
  for (std::size_t index = 0; index < in_use_.size(); ++index) {
    SmClass& sm_class = *in_use_[index];
    const int with_one_more = sm_class.room >= level ? std::min(left_over, sm_class.sms) : 0;
    split(index, with_one_more);
    left_over -= with_one_more;
    sm_class.room = std::max(0, sm_class.room - level) + (with_one_more > 0 ? 1 : 0);
  }
}

void SmClasses::pack(int unplaced) {
  for (std::size_t index = 0; index < in_use_.size(); ++index) {
    SmClass& sm_class = *in_use_[index];
    if (sm_class.room > 0 && unplaced > 0) split(index, std::clamp(unplaced / sm_class.room, 1, sm_class.sms));
    sm_class.room = std::min(unplaced, sm_class.room);
    unplaced -= sm_class.room * sm_class.sms;
  }
}

void SmClasses::join_cohorts(SmClass& sm_class, bool has_places) const {
  std::vector<Cohort>& cohorts = sm_class.cohorts;
  if (cohorts.size() < 2) return;
  if (!has_places && !std::ranges::is_sorted(cohorts, lies_before)) std::ranges::sort(cohorts, lies_before);
  auto kept = cohorts.begin();
  for (auto next = kept + 1; next != cohorts.end(); ++next) {
    if (kept->launch == next->launch && kept->refills == next->refills &&
        (!has_places || kept->place.after(kept->block(), kept->blocks) == next->place) &&
        in_step(*kept, *next, joining_distance(*next->launch))) {
      kept->blocks += next->blocks;
      move_towards(*kept, *next, next->blocks, kept->blocks);
    } else {
      *++kept = *next;
    }
  }
  cohorts.erase(kept + 1, cohorts.end());
}

bool SmClasses::alike(const SmClass& left, const SmClass& right) const {
  const auto same = [this](const Cohort& a, const Cohort& b) {
    return a.launch == b.launch && a.blocks == b.blocks && a.place == b.place &&
           in_step(a, b, merging_distance(*a.launch));
  };
  return left.free.slots == right.free.slots && !boundaries_[right.first] && left.claimed_by == right.claimed_by &&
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
      move_towards(left.cohorts[i], right.cohorts[i], right.sms, left.sms);
    }
    spare_.push_back(&right);
  }
  in_use_.resize(kept + 1);
}

}  // namespace roofshare
