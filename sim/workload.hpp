#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "models/input_error.hpp"
#include "models/kernel.hpp"

namespace roofshare {

enum class Direction : std::uint8_t { to_device, to_host, on_device };
inline constexpr std::array<std::string_view, 3> direction_names{"to_device", "to_host", "on_device"};

/// Of one tenant.
inline constexpr std::size_t max_streams = 256;

struct Copy {
  Bytes size{};
  Direction direction = Direction::to_device;
  std::optional<Seconds> measured;  ///< Its duration on the device that it was measured on.
};

/// The host waits for all earlier steps, then works for this long.
struct HostWork {
  Seconds time{};
};

/// The host works for this long before it issues the next step, while the GPU goes on.
struct LaunchGap {
  Seconds time{};
};

struct Step {
  std::variant<Kernel, Copy, HostWork, LaunchGap> action;
  std::int64_t repeat = 1;
  std::string stream{};  ///< Empty for the default stream, which waits for all earlier steps and holds all later ones.
  std::optional<Seconds> measured_latency{};  ///< From reaching the head of its stream to starting, in a trace.
  Origin origin{};
  std::vector<std::size_t> after{};  ///< The places of earlier kernels or copies, on any stream, that must end first.
};

/// The steps of one request.
using Workload = std::vector<Step>;

}  // namespace roofshare
