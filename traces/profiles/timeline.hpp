#pragma once

#include "traces/profiles/selection.hpp"

namespace roofshare {

/// An event as a request repeats it. Dates count from the request's start.
struct Timed {
  const ProfileEvent* event;
  std::size_t stream = 0;            ///< From zero, and below `max_streams`.
  std::vector<std::size_t> after{};  ///< The places of the steps on other streams that it waits for.
  Seconds start{};
  Seconds duration{};
  Seconds idle_before{};  ///< With the whole GPU idle.
  bool queued = false;    ///< It was waiting for the GPU, and not for the host.

  Seconds issued{};
  Seconds latency{};                   ///< From being issued and free to run to its start.
  std::optional<Seconds> host_time{};  ///< Before issuing it, the host waited for the GPU and then worked this long.

  [[nodiscard]] Seconds end() const { return start + duration; }
};

struct Timeline {
  std::vector<Timed> steps;
  Seconds closing{};  ///< The host's time after the last step.
};

/// Works out what the host did. The timeline takes the excerpt's span, less any start-up, or else `solo_latency`.
Timeline lay_out(const Profile& profile, const Excerpt& excerpt, const Device& measured_on,
                 std::optional<Seconds> solo_latency, const Origin& origin, Notes& notes);

}  // namespace roofshare
