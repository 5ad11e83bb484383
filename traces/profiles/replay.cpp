// Kernels that overlapped in a trace slowed each other, and a simulation will slow them again. So each stretch of
// overlapping events is simulated alone, and their durations are shortened until it takes as long as it did.
#include "traces/profiles/replay.hpp"

#include <fmt/format.h>

#include <map>

#include "models/occupancy.hpp"
#include "models/root.hpp"
#include "sim/simulator.hpp"
#include "traces/profiles/timeline.hpp"

namespace roofshare {
namespace {

/// Each takes about 1.3 KB by the time that it is compiled.
constexpr std::size_t max_request_events = 10'000'000;
constexpr double span_tolerance = 1e-3;
constexpr int most_trials = 12;

/// The part of its duration that each would have had the GPU, or its copy engine, if those that overlap took equal
/// turns.
std::vector<double> fair_parts(std::span<const Timed> steps) {
  std::vector<double> parts(steps.size(), 1);
  for (const std::optional<Direction> kind :
       std::initializer_list<std::optional<Direction>>{std::nullopt, Direction::to_device, Direction::to_host}) {
    std::map<double, double> at;  // First the change in how many are running, and then the time that each has had.
    for (const Timed& step : steps) {
      if (step.event->copy != kind) continue;
      ++at[step.start.value];
      --at[step.end().value];
    }
    double running = 0;
    double had = 0;
    double previous = 0;
    for (auto& [date, value] : at) {
      if (running > 0) had += (date - previous) / running;
      previous = date;
      running += std::exchange(value, had);
    }
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const Timed& step = steps[i];
      if (step.event->copy != kind || step.end() == step.start) continue;
      parts[i] = std::min(1.0, (at[step.end().value] - at[step.start.value]) / (step.end() - step.start).value);
    }
  }
  return parts;
}

class Replayer {
 public:
  Replayer(const Profile& profile, const Device& measured_on, std::span<const Timed> steps)
      : profile_(profile), measured_on_(measured_on), steps_(steps), part_alone_(steps.size(), 1) {}

  Workload workload() {
    for (std::size_t first = 0, last = 0; first < steps_.size(); first = last) {
      Seconds end = steps_[first].end();
      for (last = first + 1; last < steps_.size() && steps_[last].start < end - timestamp_error; ++last) {
        end = std::max(end, steps_[last].end());
      }
      if (last - first > 1) undo_contention(first, last, end - steps_[first].start);
    }
    return steps_between(0, steps_.size());
  }

 private:
  void undo_contention(std::size_t first, std::size_t last, Seconds span) {
    const std::vector<double> fair = fair_parts(steps_.subspan(first, last - first));
    if (std::ranges::min(fair) > 1 - span_tolerance) return;
    // At a strength of 0 the durations are as measured, and at 1 they add up to the time that any was running.
    const auto shorten = [&](double strength) {
      for (std::size_t i = first; i < last; ++i) part_alone_[i] = std::pow(fair[i - first], strength);
    };
    std::pair<double, double> best{never.value, 0};
    int trials = 0;
    const auto time_saved = [&](double strength) {
      shorten(strength);
      alone_.tenants.front().workload = std::make_shared<const Workload>(steps_between(first, last));
      const double saved = 1 - simulator_.run(alone_).makespan / span;

      best = std::min(best, {std::abs(saved), strength});
      return ++trials < most_trials ? saved : 0;
    };
    constexpr double most_strength = 4;
    if (const double saved = time_saved(0); saved < -span_tolerance) {
      rising_root(time_saved, 0, saved, most_strength, 1, span_tolerance);
    }
    shorten(best.second);
  }

  [[nodiscard]] Kernel kernel_of(const ProfileEvent& event, double part_alone) const {
    Kernel kernel = profile_.kernel_of(event);
    kernel.name = profile_.name_of(event);
    auto& work = std::get<MeasuredWork>(kernel.work);
    work.duration = work.duration * part_alone;
    // A kernel that cannot fit is refused when it is compiled.
    const Counters* counters = profile_.counters_of(event);
    if (counters != nullptr && occupancy(measured_on_.sm, kernel.shape).blocks_per_sm > 0) {
      work.utilization = demand_of(kernel, counters, measured_on_).utilization;
      work.partly_estimated = evidence_of(counters) != Evidence::measured;
    }
    return kernel;
  }

  /// These steps as a request of their own.
  [[nodiscard]] Workload steps_between(std::size_t first, std::size_t last) const {
    Workload workload;
    workload.reserve(2 * (last - first));
    std::vector<std::size_t> places(last - first);
    std::bitset<max_streams> started;
    Seconds host_clock = steps_[first].start;
    for (std::size_t i = first; i < last; ++i) {
      const Timed& timed = steps_[i];
      const ProfileEvent& event = *timed.event;
      if (timed.host_time && i > first) {
        workload.push_back({HostWork{*timed.host_time}});
      } else if (timed.issued > host_clock) {
        workload.push_back({LaunchGap{timed.issued - host_clock}});
      }
      host_clock = std::max(host_clock, timed.issued);

      Step step{.stream = std::to_string(timed.stream),
                .measured_latency = timed.latency,
                .origin = profile_.origin_of(event)};
      for (const std::size_t earlier : timed.after) {
        if (earlier >= first) step.after.push_back(places[earlier - first]);
      }
      // What it was waiting for is not among these steps.
      if (!started[timed.stream] && step.after.empty()) {
        step.measured_latency = std::max(Seconds{}, timed.start - host_clock);
      }
      started.set(timed.stream);
      if (event.copy) {
        step.action = Copy{Bytes{static_cast<double>(event.size)}, *event.copy,
                           event.duration > Seconds{} ? std::optional(event.duration * part_alone_[i]) : std::nullopt};
      } else {
        step.action = kernel_of(event, part_alone_[i]);
      }
      places[i - first] = workload.size();
      workload.push_back(std::move(step));
    }
    return workload;
  }

  const Profile& profile_;
  const Device& measured_on_;
  std::span<const Timed> steps_;
  std::vector<double> part_alone_;  ///< Of each step's measured duration.
  Scenario alone_{.device = measured_on_, .tenants = {{}}};
  Simulator simulator_;
};

}  // namespace

Workload replay(const Profile& profile, const Excerpt& excerpt, const Device& measured_on,
                std::optional<Seconds> solo_latency, const Origin& origin, Notes& notes) {
  if (excerpt.events.size() > max_request_events) {
    throw InputError(
        profile.origin,
        fmt::format(
            "the request would have {} kernels and copies, and the limit is {}; give a 'range' or an 'iteration'",
            excerpt.events.size(), max_request_events));
  }
  const Timeline timeline = lay_out(profile, excerpt, measured_on, solo_latency, origin, notes);
  Workload workload = Replayer(profile, measured_on, timeline.steps).workload();
  if (timeline.closing > Seconds{}) workload.push_back({HostWork{timeline.closing}});
  return workload;
}

}  // namespace roofshare
