// A trace shows when the GPU ran each step, but not when the host issued it. A step that follows a pause was issued
// just before it started. One that follows its predecessor at once was issued at some time before, which is taken to
// be as early as the host's pace elsewhere allows. On a slower GPU the host then runs ahead and its gaps are hidden.
#include "traces/profiles/timeline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "sim/program.hpp"
#include "traces/text/quantity.hpp"

namespace roofshare {
namespace {

/// Queued kernels follow each other within about 1 us on the GPUs traced; a longer gap than this waits for the host.
constexpr Seconds back_to_back = 2.5_us;
/// One stream takes longer to learn that another has finished.
constexpr Seconds between_streams = 10.0_us;
constexpr Seconds usual_latency = 1.0_us;
/// The fastest that a host launches, used where a trace never shows its pace.
constexpr Seconds fastest_launch = 4.0_us;
constexpr Seconds least_loading = 10.0_ms;
constexpr Seconds least_startup_pause = 100.0_ms;

/// Numbers the streams. Past the limit, a new one takes over from the one that has been idle longest.
class Streams {
 public:
  std::size_t number_of(const ProfileEvent& event, const std::vector<Timed>& steps) {
    const auto [found, is_new] = numbers_.try_emplace(event.stream, latest.size());
    if (is_new && latest.size() == max_streams) {
      found->second =
          std::ranges::min_element(latest, {}, [&steps](std::size_t place) { return steps[place].end().value; }) -
          latest.begin();
    }
    return found->second;
  }

  std::vector<std::size_t> latest;  ///< The place of each one's step that ends last.

 private:
  std::unordered_map<std::uint32_t, std::size_t> numbers_;
};

std::vector<std::size_t> recorded_waits(const Profile& profile, const Excerpt& excerpt, std::uint32_t waiter) {
  std::vector<std::size_t> places;
  auto link = std::ranges::lower_bound(profile.dependencies, waiter, {}, &Dependency::waiter);
  for (; link != profile.dependencies.end() && link->waiter == waiter; ++link) {
    const auto found = std::ranges::lower_bound(excerpt.events, link->awaited);
    if (found != excerpt.events.end() && *found == link->awaited) places.push_back(found - excerpt.events.begin());
  }
  return places;
}

std::vector<Timed> link_steps(const Profile& profile, const Excerpt& excerpt, const Device& measured_on) {
  std::vector<Timed> steps;
  steps.reserve(excerpt.events.size());
  Streams streams;
  Seconds gpu_end;
  Seconds inserted;
  for (const std::uint32_t place : excerpt.events) {
    const ProfileEvent& event = profile.events[place];
    Timed step{&event, streams.number_of(event, steps), recorded_waits(profile, excerpt, place), event.start + inserted,
               event.duration};
    if (!steps.empty()) step.idle_before = std::max(Seconds{}, step.start - gpu_end);
    // A copy that is known only by its size has no time in the profile, and delays all that follows it.
    if (event.copy && event.duration == Seconds{}) {
      inserted += step.duration =
          copy_time({Bytes{static_cast<double>(event.size)}, *event.copy}, measured_on, measured_on);
    }
    const auto just_ended = [&](std::size_t earlier) { return step.start - steps[earlier].end() <= back_to_back; };
    const bool is_first = step.stream == streams.latest.size();
    step.queued = (!is_first && just_ended(streams.latest[step.stream])) || std::ranges::any_of(step.after, just_ended);
    // A step that starts just after another stream's ends was waiting for it, whether or not the trace says so.
    for (std::size_t other = 0; other < streams.latest.size() && !step.queued; ++other) {
      const Seconds gap = step.start - steps[streams.latest[other]].end();
      if (other != step.stream && gap >= Seconds{} && gap <= between_streams) {
        step.after.push_back(streams.latest[other]);
      }
    }
    step.queued = step.queued || std::ranges::any_of(step.after, just_ended);
    if (is_first) {
      streams.latest.push_back(steps.size());
    } else if (step.end() >= steps[streams.latest[step.stream]].end()) {
      streams.latest[step.stream] = steps.size();
    }
    gpu_end = std::max(gpu_end, step.end());
    steps.push_back(std::move(step));
  }
  return steps;
}

/// Gives each idle gap the length that `resized` returns for it, and starts the trace at zero.
template <class Resize>
void resize_gaps(std::vector<Timed>& steps, const Resize& resized) {
  Seconds change = Seconds{} - steps.front().start;
  for (Timed& step : steps) {
    const Seconds length = resized(step);
    change += length - std::exchange(step.idle_before, length);
    step.start += change;
  }
}

template <class Term>
Seconds sum(const std::vector<Timed>& steps, const Term& term) {
  Seconds total;
  for (const Timed& step : steps) total += term(step);
  return total;
}

void cut_startup(std::vector<Timed>& steps, const Profile& profile, Notes& notes) {
  const Seconds kernel_time =
      sum(steps, [](const Timed& step) { return step.event->copy ? Seconds{} : step.event->duration; });
  const auto is_pause = [longest = std::max(least_startup_pause, kernel_time)](const Timed& step) {
    return step.idle_before > longest;
  };
  const Seconds cut = sum(steps, [&](const Timed& step) { return is_pause(step) ? step.idle_before : Seconds{}; });
  if (cut == Seconds{}) return;
  notes.add(fmt::format("{}: cut {} of pauses that look like start-up; 'range: all' keeps them", *profile.origin.source,
                        format_time(cut)));
  resize_gaps(steps, [&](const Timed& step) { return is_pause(step) ? usual_latency : step.idle_before; });
}

/// Loading a model looks like sending a request's input, so it can only be pointed out.
void note_loading(const std::vector<Timed>& steps, const Profile& profile, Notes& notes) {
  const Timed& first_kernel = *std::ranges::find_if(steps, [](const Timed& step) { return !step.event->copy; });
  if (first_kernel.start < std::max(least_loading, steps.back().end() / 4) ||
      first_kernel.event->start < least_loading) {
    return;
  }
  notes.add(
      fmt::format("{}: each request repeats {} of copies and pauses before its first kernel; if that is loading, give "
                  "'range: [{:.6f}s, 1e9s]'",
                  *profile.origin.source, format_time(first_kernel.start),
                  std::floor(first_kernel.event->start.value * 1e6) / 1e6));
}

/// Returns the host time to add at the end, which is all of the change if the trace has no gap to stretch.
Seconds fit_latency(std::vector<Timed>& steps, Seconds latency, const Origin& origin) {
  const Seconds span = std::ranges::max(steps, {}, &Timed::end).end();
  const Seconds idle = sum(steps, [](const Timed& step) { return step.idle_before; });
  if (latency < (span - idle) * (1 - 1e-9)) {
    throw OutOfRange(origin, fmt::format("solo_latency is {}, but the trace's kernels and copies alone take {}",
                                         format_time(latency), format_time(span - idle)));
  }
  // A profiler inflates the host's part of a gap, so that changes first.
  const auto host_part = [](const Timed& step) {
    return step.queued ? Seconds{} : std::max(Seconds{}, step.idle_before - usual_latency);
  };
  const Seconds host = sum(steps, host_part);
  const Seconds change = latency - span;
  if (host == Seconds{} && change >= Seconds{}) return change;
  const Seconds host_change = std::max(change, Seconds{} - host);
  const double rest_scale = idle > host ? std::max(0.0, 1 + (change - host_change) / (idle - host)) : 1;
  resize_gaps(steps, [&](const Timed& step) {
    const Seconds part = host_part(step);
    return (step.idle_before - part) * rest_scale + (part > Seconds{} ? part * (1 + host_change / host) : part);
  });
  return {};
}

/// The median time from one launch to the next, where the GPU was waiting for both.
Seconds host_pace(const std::vector<Timed>& steps) {
  std::vector<Seconds> intervals;
  for (std::size_t i = 1; i < steps.size(); ++i) {
    if (!steps[i].queued && !steps[i - 1].queued) intervals.push_back(steps[i].start - steps[i - 1].start);
  }
  constexpr std::size_t enough = 8;
  if (intervals.size() < enough) return fastest_launch;
  const auto median = intervals.begin() + std::ssize(intervals) / 2;
  std::nth_element(intervals.begin(), median, intervals.end());
  return *median;
}

void find_latencies(std::vector<Timed>& steps) {
  std::array<Seconds, max_streams> stream_end{};
  for (Timed& step : steps) {
    Seconds free_at = stream_end.at(step.stream);
    stream_end.at(step.stream) = std::max(free_at, step.end());
    for (const std::size_t earlier : step.after) free_at = std::max(free_at, steps[earlier].end());
    const Seconds gap = std::max(Seconds{}, step.start - free_at);
    step.latency = step.queued ? gap : std::min(gap, usual_latency);
  }
}

/// The steps before a pause are issued in time for it.
void find_issue_dates(std::vector<Timed>& steps) {
  const Seconds pace = host_pace(steps);
  for (std::size_t i = 1; i < steps.size(); ++i) {
    const Seconds latest = steps[i].start - steps[i].latency;
    steps[i].issued = steps[i].queued ? std::min(latest, steps[i - 1].issued + pace) : latest;
  }
  for (std::size_t i = steps.size() - 1; i > 0; --i) {
    steps[i - 1].issued = std::min(steps[i - 1].issued, steps[i].issued);
  }
}

/// The host cannot have run ahead across a pause of the whole GPU if it synchronised, or read a result back.
void find_host_waits(std::vector<Timed>& steps) {
  for (std::size_t i = 1; i < steps.size(); ++i) {
    Timed& step = steps[i];
    const Seconds gpu_end = step.start - step.idle_before;
    const bool waited = step.event->after_sync || steps[i - 1].event->copy == Direction::to_host;
    if (waited && !step.queued && step.idle_before > Seconds{} && step.issued >= gpu_end) {
      step.host_time = step.issued - gpu_end;
    }
  }
}

}  // namespace

Timeline lay_out(const Profile& profile, const Excerpt& excerpt, const Device& measured_on,
                 std::optional<Seconds> solo_latency, const Origin& origin, Notes& notes) {
  Timeline timeline{link_steps(profile, excerpt, measured_on)};
  std::vector<Timed>& steps = timeline.steps;
  resize_gaps(steps, [](const Timed& step) { return step.idle_before; });
  if (excerpt.may_hold_start_up) {
    cut_startup(steps, profile, notes);
    note_loading(steps, profile, notes);
  }
  if (solo_latency) timeline.closing = fit_latency(steps, *solo_latency, origin);
  find_latencies(steps);
  find_issue_dates(steps);
  find_host_waits(steps);
  return timeline;
}

}  // namespace roofshare
