#include "traces/profiles/importers/host_calls.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <numeric>

#include "models/words.hpp"
#include "traces/text/table.hpp"

namespace roofshare::importers {
namespace {

constexpr std::array iteration_names = std::to_array<std::string_view>(
    {"profilerstep", "iteration", "iter", "step", "trainstep", "trainingstep", "batch", "request"});

}  // namespace

double HostCalls::offset(Timestamp time) {
  if (!zero_) zero_ = time;
  return seconds_of(time - *zero_).value;
}

void HostCalls::add_call(std::string_view function, std::int64_t process, std::uint32_t call, Timestamp start,
                         Timestamp end) {
  const bool copies = holds(function, "Memcpy");
  if (holds(function, "Synchronize") || (copies && !holds(function, "Async"))) {
    sync_ends_.emplace_back(process, offset(end));
  }
  if (copies || holds(function, "Launch") || holds(function, "Memset")) {
    issues_.push_back({process, call, offset(start)});
  }
}

void HostCalls::add_range(std::string_view name, std::int64_t process, Timestamp start, Timestamp end) {
  constexpr std::size_t longest_name = 40;
  if (name.size() > longest_name) return;
  const std::size_t digits = name.find_last_not_of("0123456789") + 1;
  const std::string stem = column_name(name.substr(0, digits));
  if (std::ranges::count(iteration_names, stem) == 0) return;
  int number = ProfileEvent::none;
  std::from_chars(name.begin() + digits, name.end(), number);
  ranges_[stem].push_back({process, offset(start), offset(end), number});
}

void HostCalls::apply(ProfileBuilder& builder) {
  const double first_event = -builder.since_first(zero_.value_or(0)).value;
  if (marks_iterations()) mark_iterations(builder.profile(), first_event);
  mark_syncs(builder.profile(), first_event);
  if (!waits_.empty()) link_streams(builder.profile());
}

void HostCalls::mark_iterations(Profile& profile, double first_event) {
  // An optimiser's "step" lies within an "iteration", so the name that covers the most time is the one meant.
  const auto covered = [](const auto& named) {
    double time = 0;
    for (const Range& range : named.second) time += range.end - range.start;
    return std::pair(time, named.first);
  };
  std::vector<Range>& ranges = std::ranges::max_element(ranges_, {}, covered)->second;
  const auto place = [](const Range& range) { return std::pair(range.process, range.start); };
  std::ranges::sort(ranges, {}, place);
  // Numbers that start again, as they do with each epoch, tell nothing apart.
  const bool numbered = ranges.front().number != ProfileEvent::none &&
                        std::ranges::adjacent_find(ranges, [](const Range& a, const Range& b) {
                          return a.process == b.process && a.number >= b.number;
                        }) == ranges.end();
  for (std::size_t i = 0; !numbered && i < ranges.size(); ++i) {
    ranges[i].number = i > 0 && ranges[i - 1].process == ranges[i].process ? ranges[i - 1].number + 1 : 0;
  }

  // The GPU lags the host, so an event belongs to the iteration in which it was issued.
  const auto identity = [](const Issue& issue) { return std::pair(issue.process, issue.call); };
  std::ranges::sort(issues_, {}, identity);
  for (ProfileEvent& event : profile.events) {
    const std::int64_t process = profile.streams[event.stream].process;
    const auto issue = std::ranges::lower_bound(issues_, std::pair(process, event.call), {}, identity);
    const bool found = issue != issues_.end() && identity(*issue) == std::pair(process, event.call);
    const double time = found ? issue->time : first_event + event.start.value;
    const auto next = std::ranges::upper_bound(ranges, std::pair(process, time), {}, place);
    if (next != ranges.begin() && next[-1].process == process && time <= next[-1].end) {
      event.iteration = next[-1].number;
    }
  }
}

void HostCalls::mark_syncs(Profile& profile, double first_event) {
  std::ranges::sort(sync_ends_);
  std::map<std::pair<std::int64_t, std::uint32_t>, std::ptrdiff_t> syncs_seen;
  for (ProfileEvent& event : profile.events) {
    const RecordedStream& stream = profile.streams[event.stream];
    const auto next = std::ranges::upper_bound(sync_ends_, std::pair(stream.process, first_event + event.start.value));
    const std::ptrdiff_t syncs = next - sync_ends_.begin();
    const auto [seen, is_first] = syncs_seen.try_emplace({stream.process, stream.gpu}, syncs);
    event.after_sync = std::exchange(seen->second, syncs) != syncs;
  }
}

void HostCalls::link_streams(Profile& profile) const {
  const std::deque<ProfileEvent>& events = profile.events;
  std::vector<std::vector<std::uint32_t>> issued(profile.streams.size());
  for (std::uint32_t place = 0; place < events.size(); ++place) issued[events[place].stream].push_back(place);
  const auto call_of = [&events](std::uint32_t place) { return events[place].call; };
  std::map<std::pair<std::int64_t, std::uint32_t>, std::vector<std::uint32_t>> busy_streams;
  for (std::uint32_t stream = 0; stream < issued.size(); ++stream) {
    std::ranges::stable_sort(issued[stream], {}, call_of);
    if (!issued[stream].empty()) {
      busy_streams[{profile.streams[stream].process, profile.streams[stream].gpu}].push_back(stream);
    }
  }

  for (const StreamWait& wait : waits_) {
    const auto waiter = std::ranges::upper_bound(issued[wait.stream], wait.call, {}, call_of);
    if (waiter == issued[wait.stream].end()) continue;
    // Where the trace does not name the other stream, it is the one whose work ended last before the waiter started.
    std::optional<std::uint32_t> awaited;
    const RecordedStream& own = profile.streams[wait.stream];
    for (const std::uint32_t other : busy_streams[{own.process, own.gpu}]) {
      if (other == wait.stream || other != wait.awaited_stream.value_or(other)) continue;
      const auto later =
          std::ranges::lower_bound(issued[other], wait.awaited_stream ? wait.recording_call : wait.call, {}, call_of);
      if (later == issued[other].begin() || later[-1] > *waiter) continue;
      const Seconds end = events[later[-1]].end();
      if (end <= events[*waiter].start + timestamp_error && (!awaited || end > events[*awaited].end())) {
        awaited = later[-1];
      }
    }
    if (awaited) profile.dependencies.push_back({*waiter, *awaited});
  }
  std::vector<Dependency>& found = profile.dependencies;
  std::sort(found.begin(), found.end());
  found.erase(std::unique(found.begin(), found.end()), found.end());
}

}  // namespace roofshare::importers
