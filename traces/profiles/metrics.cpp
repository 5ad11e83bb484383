#include "traces/profiles/metrics.hpp"

#include <fmt/format.h>

#include <map>

#include "models/kernel_names.hpp"

namespace roofshare {
namespace {

using Shape = std::pair<int, std::int64_t>;  // Threads, then blocks.
using Launches = std::vector<ProfileEvent*>;
using Counted = std::vector<const Counters*>;

/// The counted launches that go by one name.
struct Namesakes {
  std::map<Shape, Counted> by_shape;
  std::uint32_t name = 0;
  bool one_kernel = true;
};

class Joiner {
 public:
  Joiner(Profile& trace, const Profile& metrics) : trace_(trace) {
    std::vector<std::array<Namesakes*, 2>> entries;
    entries.reserve(metrics.names.size());
    for (const KernelName& name : metrics.names) {
      entries.push_back({&by_name_[comparable_name(name.text)], &by_function_[function_name(name.text)]});
    }
    for (const ProfileEvent& event : metrics.events) {
      if (event.counters == ProfileEvent::none) continue;
      for (Namesakes* namesakes : entries[event.name]) {
        if (namesakes->by_shape.empty()) namesakes->name = event.name;
        namesakes->one_kernel = namesakes->one_kernel && namesakes->name == event.name;
        namesakes->by_shape[event.has_shape() ? Shape{event.threads, event.size} : Shape{}].push_back(
            metrics.counters_of(event));
      }
    }
  }

  /// Returns how many of one kernel's launches found counters.
  std::size_t join(const std::string& name, const Launches& launches) {
    // Tools disagree on how to spell a template's arguments, and some leave them out.
    const Namesakes& exact = by_name_[comparable_name(name)];
    const Namesakes& found = exact.by_shape.empty() ? by_function_[function_name(name)] : exact;
    const bool same_kernel = &found == &exact || found.one_kernel;
    if (found.by_shape.empty()) return 0;
    if (const auto shapeless = found.by_shape.find({}); shapeless != found.by_shape.end()) {
      return same_kernel ? hand_out(shapeless->second, launches) : 0;
    }

    std::map<Shape, Launches> by_shape;
    for (ProfileEvent* launch : launches) by_shape[{launch->threads, launch->size}].push_back(launch);
    std::size_t joined = 0;
    for (const auto& [shape, alike] : by_shape) {
      const auto& [counted_shape, counted] = nearest(found.by_shape, shape);
      if (counted_shape == shape || (same_kernel && counted_shape.first == shape.first)) {
        joined += hand_out(counted, alike);
      }
    }
    return joined;
  }

 private:
  static const std::pair<const Shape, Counted>& nearest(const std::map<Shape, Counted>& counted, const Shape& shape) {
    const auto above = counted.lower_bound(shape);
    if (above == counted.begin()) return *above;
    const auto below = std::prev(above);
    const auto distance = [&shape](const Shape& other) {
      return std::pair(other.first != shape.first,
                       std::abs(std::log(static_cast<double>(other.second) / static_cast<double>(shape.second))));
    };
    return above == counted.end() || distance(below->first) < distance(above->first) ? *below : *above;
  }

  /// In turn. Counters that do not describe their launch are of these launches' mean, unless each has its own.
  std::size_t hand_out(const Counted& counted, const Launches& launches) {
    double blocks = 0;
    Seconds duration;
    for (const ProfileEvent* launch : launches) {
      blocks += static_cast<double>(launch->size);
      duration += launch->duration;
    }
    const auto count = static_cast<double>(launches.size());
    const bool one_each = counted.size() == launches.size();
    const std::size_t first = trace_.counters.size();
    for (std::size_t i = 0; i < launches.size(); ++i) {
      launches[i]->counters = static_cast<int>(first + i % counted.size());
      if (i >= counted.size()) continue;
      Counters counters = *counted[i];
      if (counters.blocks == 0) counters.blocks = one_each ? static_cast<double>(launches[i]->size) : blocks / count;
      if (counters.duration == Seconds{}) counters.duration = one_each ? launches[i]->duration : duration / count;
      trace_.counters.push_back(rounded(counters));
    }
    return launches.size();
  }

  Profile& trace_;
  std::map<std::string, Namesakes> by_name_;
  std::map<std::string, Namesakes> by_function_;
};

}  // namespace

void join_metrics(Profile& trace, const Profile& metrics, Notes& notes) {
  std::vector<Launches> by_name(trace.names.size());
  for (ProfileEvent& event : trace.events) {
    if (!event.copy) by_name[event.name].push_back(&event);
  }
  Joiner joiner(trace, metrics);
  std::size_t launches = 0;
  std::size_t joined = 0;
  std::string missed;
  for (std::size_t name = 0; name < by_name.size(); ++name) {
    const std::size_t found = by_name[name].empty() ? 0 : joiner.join(trace.names[name].text, by_name[name]);
    if (found < by_name[name].size() && missed.empty()) missed = function_name(trace.names[name].text);
    launches += by_name[name].size();
    joined += found;
  }

  const std::string& file = *trace.origin.source;
  if (joined == 0) {
    throw InputError(metrics.origin, fmt::format("none of its kernels has the name and the block size of one in {}, "
                                                 "such as '{:.60}'; are the two of the same program?",
                                                 file, missed));
  }
  if (joined < launches) {
    notes.add(fmt::format("{} has no counters for {} of the {} launches in {}, such as '{:.60}'",
                          *metrics.origin.source, launches - joined, launches, file, missed));
  }
  const std::optional<Device> counted_on = likely_device(metrics.gpus.front());
  const std::optional<Device> traced_on = likely_device(trace.gpus.front());
  if (counted_on && traced_on && counted_on->name != traced_on->name) {
    notes.add(fmt::format("{} was recorded on {}, and {} on {}; its percentages are taken as they stand",
                          *metrics.origin.source, counted_on->name, file, traced_on->name));
  }
}

}  // namespace roofshare
