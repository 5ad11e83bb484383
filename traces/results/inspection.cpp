#include "traces/results/inspection.hpp"

#include <fmt/format.h>

#include <charconv>
#include <set>

#include "models/kernel_names.hpp"
#include "traces/results/json.hpp"
#include "traces/results/launch_facts.hpp"
#include "traces/results/text_table.hpp"
#include "traces/text/buffer.hpp"
#include "traces/text/quantity.hpp"

namespace roofshare {
namespace {

constexpr std::size_t kernels_shown = 15;

struct KernelTotal {
  Seconds time;
  std::int64_t launches = 0;
  const ProfileEvent* longest = nullptr;
};

struct Totals {
  std::int64_t launches = 0;
  std::int64_t copies = 0;
  Seconds kernel_time;
  Seconds copy_time;
  Seconds span;
  Seconds idle;  ///< With no kernel or copy running on any GPU.
  std::array<Seconds, evidence_names.size()> time_by_evidence{};
  std::vector<KernelTotal> kernels;  ///< Longest first.
  std::vector<std::string> gpus;
  std::size_t streams = 0;
  std::set<int> iterations;
};

Totals totals_of(const Inspection& inspection) {
  const Profile& profile = inspection.profile;
  Totals totals{.kernels = std::vector<KernelTotal>(profile.names.size())};
  std::vector<bool> stream_is_used(profile.streams.size());
  const Seconds first = profile.events[inspection.events.front()].start;
  for (const std::uint32_t place : inspection.events) {
    const ProfileEvent& event = profile.events[place];
    totals.idle += std::max(Seconds{}, event.start - first - totals.span);
    totals.span = std::max(totals.span, event.end() - first);
    stream_is_used[event.stream] = true;
    ++(event.copy ? totals.copies : totals.launches);
    (event.copy ? totals.copy_time : totals.kernel_time) += event.duration;
    if (event.copy) continue;
    if (event.iteration != ProfileEvent::none) totals.iterations.insert(event.iteration);
    totals.time_by_evidence.at(static_cast<std::size_t>(evidence_of(profile.counters_of(event)))) += event.duration;
    KernelTotal& kernel = totals.kernels[event.name];
    kernel.time += event.duration;
    if (++kernel.launches == 1 || event.duration > kernel.longest->duration) kernel.longest = &event;
  }
  for (Seconds* time : {&totals.kernel_time, &totals.copy_time, &totals.span, &totals.idle}) {
    *time = whole_picoseconds(*time);
  }
  std::erase_if(totals.kernels, [](const KernelTotal& kernel) { return kernel.launches == 0; });
  std::ranges::sort(totals.kernels, {}, [](const KernelTotal& kernel) {
    return std::pair(-kernel.time.value, kernel.longest->start.value);
  });

  std::set<std::pair<std::string, std::string>> gpus;
  for (std::size_t stream = 0; stream < stream_is_used.size(); ++stream) {
    if (!stream_is_used[stream]) continue;
    ++totals.streams;
    const RecordedGpu& gpu = profile.gpus[profile.streams[stream].gpu];
    gpus.emplace(gpu.id, gpu.label());
  }
  for (const auto& [id, label] : gpus) totals.gpus.push_back(label);
  return totals;
}

std::string counted(std::size_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

std::vector<std::string> row_of(const KernelTotal& kernel, const Totals& totals, const Inspection& inspection) {
  const ProfileEvent& launch = *kernel.longest;
  const LaunchFacts facts = facts_of(launch, inspection);
  const std::string_view guess = facts.evidence == Evidence::measured ? "" : "~";
  return {format_time(kernel.time),
          fmt::format("{:.1f}%", 100 * (kernel.time / totals.kernel_time)),
          fmt::to_string(kernel.launches),
          launch.has_shape() ? fmt::format("{} x {}", launch.size, launch.threads) : "",
          std::isnan(facts.waves) ? "" : fmt::format("{:.2f}", facts.waves),
          std::string(facts.fit ? facts.fit->limiter : ""),
          std::isnan(facts.intensity) ? ""
                                      : fmt::format("{}{:.{}f}", facts.intensity_is_measured ? "" : "~",
                                                    facts.intensity, facts.intensity < 10 ? 2 : 0),
          facts.bottleneck.empty() ? "" : fmt::format("{}{}", guess, facts.bottleneck),
          std::string(facts.evidence == Evidence::estimated && !facts.kind.empty()
                          ? fmt::format("as {}", facts.kind)
                          : evidence_names.at(static_cast<std::size_t>(facts.evidence))),
          fmt::format("{:.56}", without_signature(inspection.profile.name_of(launch)))};
}

std::string evidence_sentence(const Totals& totals) {
  const auto [estimated, partly, measured] = totals.time_by_evidence;
  if (partly + measured == Seconds{}) {
    return "There are no counters, so each kernel's demands are estimates, from its kind and shape. --metrics adds "
           "counters.";
  }
  const auto percent = [&totals](Seconds time) { return 100 * (time / totals.kernel_time); };
  return fmt::format(
      "Demands are measured for {:.0f}% of the kernel time, partly measured for {:.0f}%, and estimated for {:.0f}%.",
      percent(measured), percent(partly), percent(estimated));
}

/// A launch's JSON, on one line. A file may have millions, so none is built as a tree.
class LaunchWriter {
 public:
  LaunchWriter(const Inspection& inspection, OutputBuffer& out) : inspection_(inspection), out_(out) {
    const Profile& profile = inspection.profile;
    for (const KernelName& name : profile.names) names_.push_back(text_of(name.text));
    for (const RecordedStream& stream : profile.streams) {
      const auto or_null = [](const std::string& text) { return text.empty() ? "null" : text_of(text); };
      streams_.push_back(
          fmt::format(R"(, "gpu": {}, "stream": {})", or_null(profile.gpus[stream.gpu].id), or_null(stream.name)));
    }
  }

  void write(const ProfileEvent& launch) {
    const LaunchFacts facts = facts_of(launch, inspection_);
    out_.append({std::exchange(separator_, ",\n"), "    {\"name\": ", names_[launch.name]});
    count(", \"blocks\": ", launch.size, 1);
    count(", \"threads\": ", launch.threads, 1);
    count(", \"registers\": ", launch.registers, 0);
    count(", \"shared_memory_bytes\": ", launch.shared_memory, 0);
    number(", \"start_s\": ", launch.start.value);
    number(", \"duration_s\": ", launch.duration.value);
    out_.append({streams_[launch.stream]});
    count(", \"iteration\": ", launch.iteration, 0);
    count(", \"blocks_per_sm\": ", facts.fit ? facts.fit->blocks_per_sm : -1, 0);
    word(", \"limiter\": ", facts.fit ? facts.fit->limiter : "");
    number(", \"waves\": ", facts.waves);
    word(", \"demands\": ", evidence_names.at(static_cast<std::size_t>(facts.evidence)));
    word(", \"estimated_kind\": ", facts.kind);
    word(", \"bottleneck\": ", facts.bottleneck);
    number(", \"intensity\": ", facts.intensity);
    if (launch.counters != ProfileEvent::none) write_counters(facts);
    out_.append({"}"});
  }

 private:
  static std::string text_of(const std::string& text) {
    return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
  }

  void count(std::string_view key, std::int64_t value, int least) {
    const fmt::format_int digits(value);
    out_.append({key, value < least ? "null" : std::string_view(digits.data(), digits.size())});
  }
  void word(std::string_view key, std::string_view text) {
    text.empty() ? out_.append({key, "null"}) : out_.append({key, "\"", text, "\""});
  }
  void number(std::string_view key, double value) {
    std::array<char, 32> digits{};
    const char* end = std::to_chars(digits.begin(), digits.end(), value).ptr;
    out_.append({key, std::isfinite(value) ? std::string_view(digits.data(), end) : "null"});
  }

  void write_counters(const LaunchFacts& facts) {
    out_.print(R"(, "intensity_is_measured": {})", facts.intensity_is_measured);
    number(", \"flops\": ", facts.flops);
    number(", \"dram_bytes\": ", facts.dram_bytes);
    if (!facts.demand) return;
    for (const bool measured : {true, false}) {
      Json shares = Json::object();
      for (int resource = 0; resource < Resource::count; ++resource) {
        if (facts.demand->measured[resource] == measured) {
          shares[std::string(resource_names.at(resource))] = facts.demand->utilization[resource];
        }
      }
      out_.print(R"(, "{}_utilization": {})", measured ? "measured" : "estimated", shares.dump());
    }
  }

  const Inspection& inspection_;
  OutputBuffer& out_;
  std::vector<std::string> names_;
  std::vector<std::string> streams_;
  std::string_view separator_ = "\n";
};

}  // namespace

std::string inspection_table(const Inspection& inspection) {
  const Profile& profile = inspection.profile;
  const Totals totals = totals_of(inspection);
  TextTable table(
      {"time", "share", "launches", "grid", "waves", "<limiter", "FLOP/B", "<bottleneck", "<demands", "<kernel"});
  for (const KernelTotal& kernel : std::span(totals.kernels).first(std::min(totals.kernels.size(), kernels_shown))) {
    table.add(row_of(kernel, totals, inspection));
  }
  std::string text = fmt::format(
      "{}, from {}: {} of {}, in {} on {}\nkernels {}, copies and memsets {}, idle {}, span {}\n",
      *profile.origin.source, profile.tool, counted(totals.launches, "launch", "launches"),
      counted(totals.kernels.size(), "kernel", "kernels"), counted(totals.streams, "stream", "streams"),
      fmt::join(totals.gpus, ", "), format_time(totals.kernel_time),
      totals.copies > 0 && totals.copy_time == Seconds{} ? "known only by size" : format_time(totals.copy_time),
      format_time(totals.idle), format_time(totals.span));
  if (totals.iterations.size() == 1) text += fmt::format("iteration {}\n", *totals.iterations.begin());
  if (totals.iterations.size() > 1) {
    text += fmt::format("iterations {} to {}\n", *totals.iterations.begin(), *totals.iterations.rbegin());
  }
  if (profile.memory > Bytes{}) text += fmt::format("memory {}\n", format_size(profile.memory));
  if (!profile.credit.empty()) text += profile.credit + "\n";
  text += "\n" + table.text() + "\n";
  if (totals.kernels.size() > kernels_shown) {
    text += fmt::format("These are the {} kernels with the most time. ", kernels_shown);
  }
  return text + "Each row describes the kernel's longest launch, and ~ marks an estimate.\n" +
         evidence_sentence(totals) + "\n";
}

void write_inspection_json(const Inspection& inspection, const std::function<void(std::string_view)>& write) {
  const Profile& profile = inspection.profile;
  const Totals totals = totals_of(inspection);
  const auto [estimated, partly, measured] = totals.time_by_evidence;
  std::string head = json_text({{"tool", profile.tool},
                                {"recorded_on", totals.gpus},
                                {"device", inspection.device ? Json(inspection.device->name) : Json()},
                                {"launches", totals.launches},
                                {"kernel_time_s", totals.kernel_time.value},
                                {"copies", totals.copies},
                                {"copy_time_s", totals.copy_time.value},
                                {"idle_s", totals.idle.value},
                                {"span_s", totals.span.value},
                                {"streams", totals.streams},
                                {"iterations", totals.iterations},
                                {"memory_bytes", profile.memory > Bytes{} ? Json(profile.memory.value) : Json()},
                                {"estimated_demands", estimated + partly > Seconds{}}});
  head.erase(head.rfind("\n}"));
  OutputBuffer out(write);
  out.append({head, ",\n  \"kernels\": ["});
  LaunchWriter launches(inspection, out);
  for (const std::uint32_t place : inspection.events) {
    if (!profile.events[place].copy) launches.write(profile.events[place]);
  }
  out.append({"\n  ]\n}\n"});
  out.flush();
}

}  // namespace roofshare
