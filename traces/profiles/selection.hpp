#pragma once

#include "traces/notes.hpp"
#include "traces/profiles/profile.hpp"
#include "traces/text/fields.hpp"

namespace roofshare {

/// Which part of a profile the user asks for.
struct Selection {
  static constexpr int first_iteration = -2;
  static constexpr int last_iteration = -1;
  static constexpr std::pair<Seconds, Seconds> whole{Seconds{}, never};

  std::optional<std::string> gpu{};  ///< By default, the one with the most kernel time.
  /// The events that start in this range, counted from the file's first; or else those of an iteration. With neither:
  /// the last iteration if any is marked, or else all events less the pauses of start-up.
  std::optional<std::pair<Seconds, Seconds>> range{};
  std::optional<int> iteration{};
  Origin origin{};
};

/// From the keys `gpu`, `range` and `iteration`.
Selection read_selection(const Fields& fields, const Origin& origin);

/// The events of one GPU that make a request.
struct Excerpt {
  std::uint32_t gpu = 0;
  std::vector<std::uint32_t> events;  ///< Their places in the profile, in order. At least one is a kernel.
  bool may_hold_start_up = false;
};

/// Each throws an InputError that says what the profile does hold.
std::uint32_t choose_gpu(const Profile& profile, const Selection& selection);
Excerpt select(const Profile& profile, const Selection& selection, Notes& notes);

/// The numbers of the iterations that have kernels on this GPU, sorted.
std::vector<int> iterations_on(const Profile& profile, std::uint32_t gpu);

/// Throws an InputError, with the command that records it, if the excerpt lacks something that a simulation needs.
void check_complete(const Profile& profile, const Excerpt& excerpt);

}  // namespace roofshare
