#pragma once

#include <cmath>
#include <compare>
#include <limits>

namespace roofshare {

/// A number with a dimension, as exponents of seconds, bytes and floating-point operations.
template <int Time, int Data, int Work>
struct Quantity {
  double value = 0;

  constexpr Quantity() = default;
  constexpr explicit Quantity(double in_base_units) : value(in_base_units) {}

  constexpr bool operator==(const Quantity&) const = default;
  constexpr bool operator<(Quantity other) const { return value < other.value; }
  constexpr bool operator>(Quantity other) const { return value > other.value; }
  constexpr bool operator<=(Quantity other) const { return value <= other.value; }
  constexpr bool operator>=(Quantity other) const { return value >= other.value; }
  constexpr Quantity& operator+=(Quantity other) { return *this = *this + other; }
  constexpr Quantity& operator-=(Quantity other) { return *this = *this - other; }
  friend constexpr Quantity operator+(Quantity a, Quantity b) { return Quantity{a.value + b.value}; }
  friend constexpr Quantity operator-(Quantity a, Quantity b) { return Quantity{a.value - b.value}; }
  friend constexpr Quantity operator*(Quantity a, double factor) { return Quantity{a.value * factor}; }
  friend constexpr Quantity operator*(double factor, Quantity a) { return a * factor; }
  friend constexpr Quantity operator/(Quantity a, double divisor) { return Quantity{a.value / divisor}; }
  friend constexpr double operator/(Quantity a, Quantity b) { return a.value / b.value; }
};

using Seconds = Quantity<1, 0, 0>;
using Hertz = Quantity<-1, 0, 0>;
using Bytes = Quantity<0, 1, 0>;
using BytesPerSecond = Quantity<-1, 1, 0>;
using Flops = Quantity<0, 0, 1>;
using FlopsPerSecond = Quantity<-1, 0, 1>;

/// An amount divided by its rate is a time.
template <int Data, int Work>
constexpr Seconds operator/(Quantity<0, Data, Work> amount, Quantity<-1, Data, Work> rate) {
  return Seconds{amount.value / rate.value};
}

inline constexpr Seconds never{std::numeric_limits<double>::infinity()};

/// A whole number, so that times that are equal on paper compare equal.
inline double picoseconds(Seconds time) { return std::rint(time.value * 1e12); }

inline namespace literals {
constexpr Seconds operator""_s(long double count) { return Seconds{static_cast<double>(count)}; }
constexpr Seconds operator""_ms(long double count) { return Seconds{static_cast<double>(count / 1e3L)}; }
constexpr Seconds operator""_us(long double count) { return Seconds{static_cast<double>(count / 1e6L)}; }
}  // namespace literals

}  // namespace roofshare
