#pragma once

#include <cmath>
#include <random>

#include "sim/scenario.hpp"

// Seeded scenarios to try a policy on.
namespace roofshare {

/// Draws that are the same on every platform, which the standard distributions are not.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}
  double uniform(double low = 0, double high = 1) {
    return low + (high - low) * static_cast<double>(engine_() >> 11) * 0x1p-53;
  }
  double log_uniform(double low, double high) { return low * std::pow(high / low, uniform()); }
  int integer(int low, int high) { return low + static_cast<int>(engine_() % (high - low + 1)); }
  bool chance(double probability) { return uniform() < probability; }
  template <class T>
  T pick(std::initializer_list<T> options) {
    return options.begin()[engine_() % options.size()];
  }

 private:
  std::mt19937_64 engine_;
};

/// A preset with fewer SMs, and its memory system cut down in proportion.
Device scaled(std::string_view preset, int sms);

/// From a sliver of a wave to many waves, and from compute-bound to memory-bound; about 100 us on the whole device.
Kernel roofline_kernel(Random& random, const Device& device, double most_waves = 12);

/// Whether a block may be flushed when most of its work is done. Under a policy that evicts in every epoch, it would
/// never end.
enum class LateFlushes { allowed, avoided };

/// Short and small, and legal under `policy`, with a little of everything: all forms of work, streams, copies, host
/// time, priorities, shares, every kind of arrival, few hardware queues, and round numbers that make events coincide.
/// Under preemption, tenants also arrive within microseconds of each other, so as to interrupt saves and restores.
Scenario varied_scenario(std::uint64_t seed, const PolicyChoice& choice,
                         LateFlushes late_flushes = LateFlushes::allowed);

}  // namespace roofshare
