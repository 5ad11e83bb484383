#include "models/sm_layout.hpp"

#include <algorithm>

namespace roofshare {

void SmLayout::Line::take(int start, int end) {
  if (start < end) taken.insert(std::ranges::upper_bound(taken, std::pair(start, end)), {start, end});
}

template <class Visit>
void SmLayout::Line::for_each_gap(const Visit& visit) const {
  int from = 0;
  for (const auto& [start, end] : taken) {
    if (start - from >= step && !visit(from, (start - from) / step)) return;
    from = std::max(from, end);
  }
  if (length - from >= step) visit(from, (length - from) / step);
}

void SmLayout::reset(Allocator allocator, const Room& sm, const Room& block) {
  allocator_ = allocator;
  sm_ = sm;
  block_ = block;
  const bool first_fit = allocator == Allocator::first_fit;
  const bool holds_ranges = block.registers > 0 || block.shared_memory > 0;
  lines_[0].length = first_fit ? sm.registers : sm.fits(block, sm.slots);
  lines_[0].step = first_fit ? block.registers : static_cast<int>(holds_ranges);
  lines_[1].length = sm.shared_memory;
  lines_[1].step = first_fit ? block.shared_memory : 0;
  for (Line& line : lines_) line.taken.clear();
}

void SmLayout::take(Place place, const Room& block, int blocks, bool own) {
  const Place end = place.after(block, blocks);
  const auto take_range = [&](Line& line, int from, int to, int length, int step) {
    if (from == to || step == 0) return;
    if (allocator_ == Allocator::first_fit) return line.take(from, to);
    if (!own) std::tie(from, to) = std::pair(length - to, length - from);
    lines_[0].take(std::min(from / step, lines_[0].length), (to + step - 1) / step);
  };
  take_range(lines_[0], place.registers, end.registers, sm_.registers, block_.registers);
  take_range(lines_[1], place.shared_memory, end.shared_memory, sm_.shared_memory, block_.shared_memory);
}

int SmLayout::capacity(int most) const {
  for (const Line& line : lines_) {
    if (line.step == 0) continue;
    int blocks = 0;
    line.for_each_gap([&](int /*start*/, int held) { return (blocks += held) < most; });
    most = std::min(most, blocks);
  }
  return most;
}

SmLayout::Run SmLayout::next(int most) const {
  std::array<int, 2> starts{};
  for (std::size_t i = 0; i < lines_.size(); ++i) {
    if (lines_[i].step == 0) continue;
    int blocks = 0;
    lines_[i].for_each_gap([&](int start, int held) {
      std::tie(starts[i], blocks) = std::pair(start, held);
      return false;
    });
    most = std::min(most, blocks);
  }
  return {allocator_ == Allocator::first_fit ? Place{starts[0], starts[1]} : Place{}.after(block_, starts[0]), most};
}

}  // namespace roofshare
