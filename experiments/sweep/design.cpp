#include "experiments/sweep/design.hpp"

#include <bit>

#include "models/random.hpp"

namespace roofshare {
namespace {

RandomBits bits_for(std::uint64_t key, std::uint64_t number) { return RandomBits(RandomBits(key)() + number); }

/// A shuffle of 0 to `count` - 1: a Feistel cipher on the next power of four, repeated until it lands in range.
std::size_t shuffled(std::size_t number, std::size_t count, std::uint64_t key) {
  constexpr int rounds = 6;
  const auto half = (std::bit_width(count) + 1) / 2;
  const std::size_t mask = (std::size_t{1} << half) - 1;
  do {
    for (int round = 0; round < rounds; ++round) {
      const std::size_t low = number & mask;
      number = low << half | ((number >> half ^ bits_for(key + round, low)()) & mask);
    }
  } while (number >= count);
  return number;
}

}  // namespace

void Design::locate(std::size_t number, Point& point) const {
  point_in_grid(number, sizes, point);
  for (std::size_t i = 0; i < sizes.size() && kind != Kind::grid; ++i) {
    const std::uint64_t key = bits_for(seed, i)();
    double place = 1 - bits_for(key - 1, number).uniform();
    if (kind == Kind::latin)
      place = (static_cast<double>(shuffled(number, points, key)) + place) / static_cast<double>(points);
    point[i] = std::min(sizes[i] - 1, static_cast<std::size_t>(place * static_cast<double>(sizes[i])));
  }
}

double subset_count(std::size_t count, std::size_t size) {
  double ways = size <= count ? 1 : 0;
  for (std::size_t i = 0; i < std::min(size, count - size) && ways > 0; ++i) {
    ways = ways * static_cast<double>(count - i) / static_cast<double>(i + 1);
  }
  return ways;
}

std::vector<std::size_t> subset(std::size_t number, std::size_t count, std::size_t size) {
  std::vector<std::size_t> chosen;
  for (std::size_t next = 0; chosen.size() < size; ++next) {
    const auto with_it = static_cast<std::size_t>(subset_count(count - next - 1, size - chosen.size() - 1));
    if (number < with_it) {
      chosen.push_back(next);
    } else {
      number -= with_it;
    }
  }
  return chosen;
}

}  // namespace roofshare
