#pragma once

#include <memory>
#include <vector>

#include "sim/cohort.hpp"

namespace roofshare {

/// The state of every SM of a partition, as runs of SMs that are alike. The classes cover the SMs in order.
class SmClasses {
 public:
  /// With `merge`, cohorts of one kernel that are nearly in step become one, with their mean remaining work: on one
  /// class, or on neighbouring classes that differ in nothing else.
  void reset(int sms, const Room& empty, bool merge);

  void pause_merging(bool paused) { merge_ = may_merge_ && !paused; }

  /// Keeps every class wholly inside or wholly outside `sms` from now on.
  void respect(const SmSet& sms);
  void forget_boundaries() { boundaries_.reset(); }

  /// Places as many of the kernel's blocks as the classes' `room` allows. `total_room` sums that over the SMs.
  void place(Launch& launch, std::int64_t total_room);

  /// Lowers each class's `room` to the blocks that each of its SMs gets, splitting classes where they differ.
  void share_out(std::int64_t blocks, std::int64_t total_room, Placement placement);

  /// Makes the first `sms` SMs of a class one class, and the rest the next.
  void split(std::size_t index, int sms);

  /// Blocks of this kernel that are nearer than this, in parts of their work, may become one cohort on an SM.
  [[nodiscard]] double joining_distance(const Launch& launch) const;
  /// Sorts a class's cohorts and joins those that are in step. With `has_places`, they must also lie side by side.
  void join_cohorts(SmClass& sm_class, bool has_places) const;

  /// Joins neighbours that have become alike.
  void coalesce();

  [[nodiscard]] auto begin() const { return in_use_.begin(); }
  [[nodiscard]] auto end() const { return in_use_.end(); }
  [[nodiscard]] std::size_t size() const { return in_use_.size(); }
  [[nodiscard]] int sms() const { return sms_; }
  SmClass& operator[](std::size_t index) { return *in_use_[index]; }
  [[nodiscard]] std::size_t index_of(const SmClass& sm_class) const {
    return std::ranges::lower_bound(in_use_, sm_class.first, {}, &SmClass::first) - in_use_.begin();
  }

 private:
  void add_blocks(SmClass& sm_class, Launch& launch, int blocks) const;
  void spread(int unplaced);
  void pack(int unplaced);
  [[nodiscard]] double merging_distance(const Launch& launch) const;
  [[nodiscard]] bool alike(const SmClass& left, const SmClass& right) const;

  std::vector<SmClass*> in_use_;
  std::vector<SmClass*> spare_;  ///< Kept with their storage, so that a warm run allocates nothing.
  std::vector<std::unique_ptr<SmClass>> storage_;
  SmSet boundaries_;  ///< SMs that must be the first of their class.
  int sms_ = 0;
  bool may_merge_ = false;
  bool merge_ = false;
};

}  // namespace roofshare
