#include "models/preemption.hpp"

#include <cmath>

#include "models/normal.hpp"
#include "models/random.hpp"

namespace roofshare {
namespace {

/// Progress that is equal on paper differs by no more than this.
constexpr double progress_rounding = 1e-9;

}  // namespace

Victim::Victim(const KernelCost& kernel, const Device& device, Model model)
    : transfer_(state_transfer(kernel.shape, device, model)),
      fixed_cost_(device.preemption_cost),
      dram_use_(static_cast<double>(kernel.blocks) * kernel.demand.service[Resource::dram] / kernel.time_alone.value),
      flushable_until_(kernel.flushable_until),
      wave_(std::min(kernel.blocks, std::int64_t{kernel.blocks_per_sm} * device.sms)),
      block_time_(block_time_alone(kernel.demand, (wave_ + device.sms - 1) / device.sms, wave_, 1)) {}

Seconds Victim::transfer_time(int blocks, int resident, int sms) const {
  // A block that stays competes for DRAM as far as its kernel keeps DRAM busy.
  const int moving = blocks * sms;
  const BlockDemand& demand = transfer_.demand;
  const double time = block_time_alone(demand, blocks, moving + std::max(0, wave_ - moving) * dram_use_, 1);
  // One that stays on the same SM may keep that busy, too.
  return Seconds{blocks < resident ? std::max(time, demand.latency / (1 - demand.crowding)) : time};
}

Eviction Victim::choose(const Preemption& preemption, double remaining, Seconds transfer_time) const {
  const double progress = std::max(0.0, 1 - remaining);
  const bool flushable = progress <= flushable_until_ + progress_rounding;
  const Eviction drain{Exit::drain, remaining * block_time_, {}};
  const Eviction save{Exit::save, fixed_cost_ + transfer_time, fixed_cost_ + 2 * transfer_time};
  const Eviction flush{Exit::flush, {}, progress * block_time_};
  switch (preemption.technique) {
    case Technique::ideal:
      return {};
    case Technique::context_switch:
      return save;
    case Technique::flush:
      return flushable ? flush : drain;
    case Technique::chimera:
    case Technique::dual_kernel:
      return std::ranges::min({drain, save, flushable ? flush : save}, {}, [&preemption](const Eviction& way) {
        return EvictionCost{0, way.latency, way.loss}.key(preemption, 1);
      });
    default:
      return drain;
  }
}

EvictionCost::Key EvictionCost::key(const Preemption& preemption, int gain) const {
  const double wait = picoseconds(latency);
  const double lost = picoseconds(loss / gain);
  if (!preemption.aims_at_bound()) return {-rank, wait, lost, 0};
  return {std::max(0.0, wait - picoseconds(preemption.latency_bound)), -rank, lost, wait};
}

DrainSpread::DrainSpread(double spread, int count, std::uint64_t seed, std::int64_t preemption, int stream)
    : edges_{0, 1, std::max(1, count / 2), std::max(1, count - 1), count} {
  RandomBits random(RandomBits(RandomBits(seed)() + preemption)() + stream);
  fastest_ = static_cast<int>(random() % count);
  const double sigma = std::sqrt(std::log1p(spread * spread));
  for (std::size_t group = 0; group < stretches_.size(); ++group) {
    const int size = edges_[group + 1] - edges_[group];
    if (size == 0) continue;
    // A draw within each group's part of the distribution keeps the mean at 1.
    const double probability = (edges_[group] + random.uniform() * size) / count;
    stretches_[group] = std::exp(sigma * normal_quantile(probability) - sigma * sigma / 2);
  }
}

double DrainSpread::stretch(int index) const {
  const int count = edges_.back();
  return stretches_[std::ranges::upper_bound(edges_, (index + count - fastest_) % count) - edges_.begin() - 1];
}

}  // namespace roofshare
