#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

namespace roofshare {

/// SplitMix64. The standard engines take longer to seed than a small schedule takes to run, and the standard
/// distributions differ between platforms.
class RandomBits {
 public:
  using result_type = std::uint64_t;

  /// Neighbouring seeds start at far-off points of the cycle.
  explicit RandomBits(std::uint64_t seed) : state_(seed) { state_ = static_cast<std::uint64_t>(uniform() * 0x1p53); }

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }

  result_type operator()() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  /// In (0, 1].
  double uniform() { return static_cast<double>(((*this)() >> 11) + 1) * 0x1p-53; }
  double log_uniform(double low, double high) { return low * std::pow(high / low, uniform()); }

 private:
  std::uint64_t state_;
};

}  // namespace roofshare
