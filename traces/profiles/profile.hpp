#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "models/counters.hpp"
#include "sim/workload.hpp"

namespace roofshare {

/// Some tools give times to the microsecond, so events that overlap by no more than this may not have overlapped.
inline constexpr Seconds timestamp_error = 1.001_us;

/// What a profile says of a GPU. What it does not say is empty or zero.
struct RecordedGpu {
  std::string id{};    ///< Its number in the file.
  std::string name{};  ///< As the driver names it.
  std::string compute_capability{};
  int sms = 0;
  Hertz clock{};
  BytesPerSecond dram_bandwidth{};

  /// Such as "Tesla T4 (0)".
  [[nodiscard]] std::string label() const;
};

struct RecordedStream {
  std::string name;
  std::uint32_t gpu = 0;
  std::int64_t process = 0;
};

/// A kernel or a copy, as a profiler recorded it. Files hold millions, so it is small, and points into the `Profile`.
struct ProfileEvent {
  static constexpr int none = -1;

  Seconds start{};        ///< From the file's first event.
  Seconds duration{};     ///< Zero for a copy that is known only by its size.
  std::int64_t size = 0;  ///< Blocks of a kernel, or bytes of a copy. Zero if unknown.
  std::uint32_t name = 0;
  std::uint32_t stream = 0;
  std::uint32_t call = 0;  ///< The number of the host's call that issued it, which rises within a process.
  int threads = 0;         ///< Zero if unknown.
  int shared_memory = none;
  int counters = none;
  int iteration = none;
  int line = 0;
  std::int16_t registers = none;
  std::int16_t accumulators = 0;  ///< AMD's second set of registers, which comes out of the same file.
  std::optional<Direction> copy{};
  bool after_sync = false;  ///< The host waited for the GPU just before it issued this.

  [[nodiscard]] Seconds end() const { return start + duration; }
  [[nodiscard]] bool has_shape() const { return size > 0 && threads > 0; }
};

/// One event could not start before another had ended. Both are places in `Profile::events`.
struct Dependency {
  std::uint32_t waiter;
  std::uint32_t awaited;

  bool operator==(const Dependency&) const = default;
  bool operator<(const Dependency& other) const {
    return std::pair(waiter, awaited) < std::pair(other.waiter, other.awaited);
  }
};

struct KernelName {
  std::string text;
  KernelFamily family;
};

struct Profile {
  Origin origin;
  std::string_view tool;  ///< Which wrote the file.
  std::string advice;     ///< How to record, with that tool, all that a simulation needs.
  std::string lacks{};    ///< Why it cannot be simulated, beyond what its events show.

  std::string description{};
  std::string credit{};

  std::vector<RecordedGpu> gpus{};
  std::vector<RecordedStream> streams{};
  std::deque<KernelName> names{};
  std::deque<Counters> counters{};
  std::deque<ProfileEvent> events{};       ///< By start. At least one is a kernel.
  std::vector<Dependency> dependencies{};  ///< Sorted.
  Bytes memory{};                          ///< The most that the program held on a GPU.
  bool keep_pauses = false;                ///< None of it is start-up.

  [[nodiscard]] std::uint32_t gpu_of(const ProfileEvent& event) const { return streams[event.stream].gpu; }
  [[nodiscard]] const std::string& name_of(const ProfileEvent& event) const { return names[event.name].text; }
  [[nodiscard]] Origin origin_of(const ProfileEvent& event) const { return {origin.source, event.line}; }
  [[nodiscard]] const Counters* counters_of(const ProfileEvent& event) const {
    return event.counters == ProfileEvent::none ? nullptr : &counters[event.counters];
  }
  /// A launch with a shape, less its name and its counters. What else the file lacks takes a scenario's default.
  [[nodiscard]] Kernel kernel_of(const ProfileEvent& event) const;
};

/// The preset that the profile names, at the clock that it records. Null if it names none.
std::optional<Device> named_device(const RecordedGpu& gpu);
/// Failing that, the preset with its compute capability and number of SMs, and the nearest DRAM bandwidth.
std::optional<Device> likely_device(const RecordedGpu& gpu);

/// To the nearest picosecond. A profile's times all are, so that a workload file holds them exactly.
inline Seconds whole_picoseconds(Seconds time) { return Seconds{picoseconds(time) / 1e12}; }
/// Likewise for counters: whole units of work, and utilisations to a ten-thousandth of a percent.
Counters rounded(Counters counters);

}  // namespace roofshare
