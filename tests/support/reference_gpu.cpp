#include "tests/support/reference_gpu.hpp"

#include <algorithm>

namespace roofshare::testing::reference {

std::vector<int> Gpu::ranked_queue() const {
  std::vector<int> ranked = queue;
  std::ranges::stable_sort(ranked, {}, [this](int stream) { return orders.kernel(stream).rank; });
  return ranked;
}

bool Gpu::may_start(int stream) const {
  const auto resident_here = [&](int other) {
    return kernels[other].started && partition_of(other) == partition_of(stream);
  };
  return kernels[stream].started || std::ranges::count_if(queue, resident_here) < scenario.device.max_kernels;
}

int Gpu::fits(const Sm& sm, int stream, int most) const {
  Room free = empty_sm(scenario.device.sm);
  for (const Block& block : sm.blocks) free.add(kernel(block.stream).block, -1);
  return free.fits(kernel(stream).block, std::max(0, most - sm.blocks_of(stream)));
}

std::vector<int> Gpu::deal(int stream, std::vector<int> room, Placement placement) const {
  std::vector<int> dealt(room.size());
  for (std::int64_t left = kernels[stream].unplaced; left > 0 && std::ranges::max(room) > 0; --left) {
    const auto best = std::ranges::max_element(
        room, {}, [placement](int blocks) { return placement == Placement::pack ? std::min(blocks, 1) : blocks; });
    --*best;
    ++dealt[best - room.begin()];
  }
  return dealt;
}

void Gpu::add(Sm& sm, const Block& block) {
  sm.blocks.push_back(block);
  kernels[block.stream].started = true;
  --kernels[block.stream].unplaced;
  ++kernels[block.stream].resident;
}

bool dispatch_in_order(Gpu& gpu) {
  std::vector<SmSet> held(gpu.sms.size());
  bool placed = false;
  for (const int stream : gpu.ranked_queue()) {
    const int partition = gpu.partition_of(stream);
    const KernelView& view = gpu.kernels[stream];
    if (!gpu.orders.partitions[partition].switched_in || view.unplaced == 0 || !gpu.may_start(stream)) continue;
    const KernelOrder& order = gpu.orders.kernel(stream);
    std::vector<Sm>& sms = gpu.sms[partition];
    std::vector<int> room(sms.size());
    for (std::size_t i = 0; i < sms.size(); ++i) {
      if (!order.sms[i] || held[partition][i]) continue;
      room[i] = gpu.fits(sms[i], stream, std::min(view.kernel->blocks_per_sm, order.limit));
    }
    const std::vector<int> dealt = gpu.deal(stream, room, order.placement);
    for (std::size_t i = 0; i < sms.size(); ++i) {
      for (int block = 0; block < dealt[i]; ++block) gpu.add(sms[i], {stream});
      placed |= dealt[i] > 0;
    }
    for (std::size_t i = 0; view.unplaced > 0 && i < sms.size(); ++i) {
      if (order.sms[i] && sms[i].blocks_of(stream) < order.limit) held[partition].set(i);
    }
  }
  return placed;
}

}  // namespace roofshare::testing::reference
