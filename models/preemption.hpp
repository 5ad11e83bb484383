#pragma once

#include <array>
#include <string_view>

#include "models/kernel_cost.hpp"
#include "models/sm_layout.hpp"

// What it costs to take a block off its SM, and which way is best. docs/preemption.md has the rules.
namespace roofshare {

enum class Technique : std::uint8_t { none, drain, context_switch, flush, chimera, dual_kernel, ideal };
inline constexpr std::array<std::string_view, 7> technique_names{"none",    "drain",       "switch", "flush",
                                                                 "chimera", "dual-kernel", "ideal"};

struct Preemption {
  Technique technique = Technique::drain;
  Seconds latency_bound = never;
  Allocator allocator = Allocator::opposite_ends;

  [[nodiscard]] bool shares_sms() const { return technique == Technique::dual_kernel; }
  [[nodiscard]] bool aims_at_bound() const { return technique == Technique::chimera || shares_sms(); }
  bool operator==(const Preemption&) const = default;
};

/// How many blocks a kernel wants on each SM, if it can have this many SMs. It spreads as it would alone, unless its
/// blocks contend for nothing: those gain nothing from another SM before one is full.
inline int blocks_wanted_per_sm(const KernelCost& kernel, int sms) {
  return kernel.fixed_time ? kernel.blocks_per_sm : kernel.depth_on(sms);
}

/// How many SMs of `sms` a kernel can use.
inline int usable_sms(const KernelCost& kernel, int sms) {
  const int each = kernel.fixed_time ? kernel.blocks_per_sm : 1;
  return static_cast<int>(std::min<std::int64_t>(sms, (kernel.blocks + each - 1) / each));
}

enum class Exit : std::uint8_t {
  drain,      ///< It runs to its end.
  save,       ///< It stops, and its state goes to DRAM.
  flush,      ///< It is dropped, and will start afresh.
  set_aside,  ///< It leaves at once, and keeps its progress.
};

/// How one block would leave, by estimate.
struct Eviction {
  Exit exit = Exit::set_aside;
  Seconds latency{};
  Seconds loss{};  ///< For how long its place does work that is of no use.
};

/// A kernel whose blocks may be evicted. Its estimates use only what hardware could count: a block's progress, the
/// kernel's mean block time and DRAM traffic when alone, and the size of the state. They know nothing of neighbours,
/// nor of the spread of block lengths.
class Victim {
 public:
  Victim() = default;
  Victim(const KernelCost& kernel, const Device& device, Model model);

  /// Moving one block's state, in either direction.
  [[nodiscard]] const BlockDemand& transfer() const { return transfer_.demand; }
  [[nodiscard]] const ResourceVector& transfer_work() const { return transfer_.work; }

  /// One transfer of `blocks` blocks from each of `sms` SMs, which hold `resident` blocks of any kernel. The rest run
  /// on.
  [[nodiscard]] Seconds transfer_time(int blocks, int resident, int sms) const;

  /// For a running block with this part of its work left.
  [[nodiscard]] Eviction choose(const Preemption& preemption, double remaining, Seconds transfer_time) const;

 private:
  StateTransfer transfer_;
  Seconds fixed_cost_;
  double dram_use_ = 0;
  double flushable_until_ = 0;
  int wave_ = 0;  ///< Its resident blocks, when alone.
  Seconds block_time_;
};

/// Sums the evictions that would make room on one SM.
struct EvictionCost {
  double rank = never.value;  ///< Of the most urgent kernel that loses a block.
  Seconds latency{};
  Seconds loss{};

  void add(const Eviction& each, int blocks, double victim_rank) {
    rank = std::min(rank, victim_rank);
    latency = std::max(latency, each.latency);
    loss += each.loss * blocks;
  }

  /// The least key is the best choice, among evictions that each make room for `gain` blocks.
  using Key = std::array<double, 4>;
  [[nodiscard]] Key key(const Preemption& preemption, int gain) const;
};

/// The lengths of the `count` blocks of one kernel that start to drain on an SM. They take at most four quantiles of a
/// log-normal distribution with a mean of 1: the fastest block, the slowest, and the two halves between them.
class DrainSpread {
 public:
  /// `spread` is the standard deviation. The draws depend on the last three arguments alone.
  DrainSpread(double spread, int count, std::uint64_t seed, std::int64_t preemption, int stream);

  /// What the time left of the `index`th block is multiplied by.
  [[nodiscard]] double stretch(int index) const;

 private:
  std::array<int, 5> edges_;
  std::array<double, 4> stretches_{};
  int fastest_ = 0;
};

}  // namespace roofshare
