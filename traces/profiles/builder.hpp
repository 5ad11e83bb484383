#pragma once

#include <unordered_map>

#include "traces/profiles/profile.hpp"

namespace roofshare {

inline constexpr std::size_t max_profile_events = 50'000'000;
// Far above any GPU's own limits, which the device checks.
inline constexpr int most_threads = 1 << 20;
inline constexpr int most_registers = 10'000;
inline constexpr int most_shared_memory = 1 << 28;
inline constexpr std::int64_t most_copied_bytes = 1'000'000'000'000'000;

/// Nanoseconds on a profiler's clock, which may count from 1970.
using Timestamp = long double;
inline Seconds seconds_of(Timestamp interval) { return Seconds{static_cast<double>(interval) / 1e9}; }

struct TextHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>{}(text); }
};
/// Looked up by a view, with no copy made.
template <class T>
using TextMap = std::unordered_map<std::string, T, TextHash, std::equal_to<>>;

/// Collects what an importer finds, in any order, and keeps each name once.
class ProfileBuilder {
 public:
  /// `commands` record all that a simulation needs.
  ProfileBuilder(const Origin& file, std::string_view tool, std::initializer_list<std::string_view> commands);

  /// A mangled name is demangled.
  std::uint32_t name(std::string_view text);
  /// By its number in the file, which may be empty.
  std::uint32_t gpu(std::string_view id);
  /// From a driver's name and a number, as in "Tesla T4 (0)".
  std::uint32_t gpu_labelled(std::string_view label);
  std::uint32_t stream(std::uint32_t gpu, std::string_view name, std::int64_t process = 0);
  /// Its place, or `ProfileEvent::none` if it holds nothing.
  int counters(const Counters& counters);

  void add(ProfileEvent event, Timestamp start);
  /// For a file with no timeline: the event starts as the last one ends.
  void add_next(const ProfileEvent& event);

  /// Sorts the events, and counts their times from the first. Throws an InputError if none is a kernel.
  void sort();
  /// A time on the file's clock, as the events' are counted.
  [[nodiscard]] Seconds since_first(Timestamp time) const { return seconds_of(time - zero_); }

  Profile& profile() { return profile_; }

 private:
  Profile profile_;
  std::unordered_map<std::string_view, std::uint32_t> names_;
  TextMap<std::uint32_t> mangled_names_;
  TextMap<std::uint32_t> gpus_;
  TextMap<std::uint32_t> streams_;
  std::string stream_key_;
  Timestamp zero_ = 0;
  Timestamp last_end_ = 0;
};

/// Profilers round shared memory, to within `error` bytes. Kernels ask for whole KiB far more often than not, so this
/// takes the one that rounds to the figure: 0.049 MB is 48 KiB, and a byte more or less could change the occupancy.
int unrounded_shared_memory(double bytes, double error);

/// From a name such as "[CUDA memcpy Host-to-Device]" or "Memcpy DtoH". Memsets count as on the device.
Direction direction_of(std::string_view name);

}  // namespace roofshare
