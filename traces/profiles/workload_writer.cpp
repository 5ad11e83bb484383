#include <fmt/compile.h>
#include <fmt/format.h>
#include <yaml-cpp/emitter.h>

#include <boost/container_hash/hash.hpp>
#include <filesystem>
#include <map>
#include <unordered_map>

#include "models/kernel_names.hpp"
#include "models/words.hpp"
#include "traces/profiles/workload_file.hpp"
#include "traces/text/buffer.hpp"

namespace roofshare {
namespace {

constexpr std::string_view guide =
    "# A step starts 'gap' after all the steps above it have ended, or 'overlap' before that. So if you change a "
    "duration,\n"
    "# or add or remove a step, the later ones move. Use this file as a tenant's 'profile'.\n";

std::string in_quotes(const std::string& text) {
  YAML::Emitter emitter;
  emitter << YAML::DoubleQuoted << text;
  return emitter.c_str();
}

std::string percent(double share) { return fmt::format("{}%", std::rint(share * 1e6) / 1e4); }
std::string whole(double amount) {
  return amount < 1e15 ? fmt::to_string(std::llrint(amount)) : fmt::to_string(amount);
}

/// A flow mapping, which leaves out what is not known.
class Mapping {
 public:
  void add(std::string_view key, const std::string& value, bool known = true) {
    if (known) text_.append(text_.empty() ? "" : ", ").append(key).append(": ").append(value);
  }
  void add(std::string_view key, const Mapping& inner) { add(key, inner.text(), !inner.empty()); }

  [[nodiscard]] bool empty() const { return text_.empty(); }
  [[nodiscard]] std::string text() const { return "{" + text_ + "}"; }

 private:
  std::string text_;
};

Mapping by_resource(const ResourceVector& values, std::string (*spell)(double)) {
  Mapping mapping;
  for (int resource = 0; resource < Resource::count; ++resource) {
    if (!std::isnan(values[resource])) mapping.add(resource_names.at(resource), spell(values[resource]));
  }
  return mapping;
}

Mapping mapping_of(const Counters& counters) {
  Mapping mapping;
  mapping.add("blocks", fmt::to_string(counters.blocks), counters.blocks > 0);
  mapping.add("duration", fmt::format("{}us", picoseconds(counters.duration) / 1e6), counters.duration > Seconds{});
  mapping.add("clock", fmt::format("{}MHz", counters.clock.value / 1e6), counters.clock > Hertz{});
  mapping.add("flops", whole(counters.flops), !std::isnan(counters.flops));
  mapping.add("dram_rate", whole(counters.dram_rate) + "B/s", !std::isnan(counters.dram_rate));
  mapping.add("busiest_unit", percent(counters.busiest_unit), !std::isnan(counters.busiest_unit));
  mapping.add("work", by_resource(counters.work, whole));
  mapping.add("utilization", by_resource(counters.utilization, percent));
  return mapping;
}

Mapping mapping_of(const RecordedGpu& gpu) {
  Mapping mapping;
  mapping.add("name", in_quotes(gpu.name), !gpu.name.empty());
  mapping.add("id", in_quotes(gpu.id), !gpu.id.empty());
  mapping.add("compute_capability", in_quotes(gpu.compute_capability), !gpu.compute_capability.empty());
  mapping.add("sms", fmt::to_string(gpu.sms), gpu.sms > 0);
  mapping.add("clock", fmt::format("{}MHz", gpu.clock.value / 1e6), gpu.clock > Hertz{});
  mapping.add("dram_bandwidth", fmt::format("{}GB/s", gpu.dram_bandwidth.value / 1e9),
              gpu.dram_bandwidth > BytesPerSecond{});
  return mapping;
}

class Writer {
 public:
  Writer(const Profile& profile, const Excerpt& excerpt, const WorkloadFileOptions& options, OutputBuffer& out)
      : profile_(profile), excerpt_(excerpt), options_(options), out_(out) {}

  void write_header() {
    out_.print("format: {}{}\n", workload_format, workload_version);
    const std::string file = std::filesystem::path(*profile_.origin.source).filename();
    out_.print("description: {}\n",
               in_quotes(profile_.description.empty() ? fmt::format("From {}, recorded by {}", file, profile_.tool)
                                                      : profile_.description));
    if (!profile_.credit.empty()) out_.print("credit: {}\n", in_quotes(profile_.credit));
    if (const Mapping gpu = mapping_of(profile_.gpus[excerpt_.gpu]); !gpu.empty()) {
      out_.print("recorded_on: {}\n", gpu.text());
    }
    if (profile_.memory > Bytes{}) out_.print("memory: {}\n", whole(profile_.memory.value));
    if (options_.one_request || profile_.keep_pauses) out_.print("keep_pauses: true\n");
  }

  void write_kernels() {
    out_.print("\nkernels:\n");
    kernel_of_step_.reserve(excerpt_.events.size());
    std::unordered_map<std::array<int, 6>, std::uint32_t, boost::hash<std::array<int, 6>>> places;
    std::vector<std::string> stems(profile_.names.size());
    std::vector<std::string> names(profile_.names.size());
    std::map<std::string, int> uses;
    for (const std::uint32_t place : excerpt_.events) {
      const ProfileEvent& event = profile_.events[place];
      several_streams_ = several_streams_ || event.stream != profile_.events[excerpt_.events.front()].stream;
      if (event.copy) continue;
      const auto [found, is_new] = places.try_emplace({static_cast<int>(event.name), event.threads, event.registers,
                                                       event.accumulators, event.shared_memory, event.counters},
                                                      kernels_.size());
      kernel_of_step_.push_back(found->second);
      if (!is_new) continue;
      if (names[event.name].empty()) {
        names[event.name] = in_quotes(profile_.name_of(event));
        stems[event.name] = id_stem(profile_.name_of(event));
      }
      kernels_.push_back({fmt::format("{}-{}", stems[event.name], ++uses[stems[event.name]]), event.size});
      write_kernel(event, names[event.name]);
    }
  }

  void write_steps() {
    out_.print("\n{}steps:\n", guide);
    if (!options_.back_to_back) find_links();
    int iteration = ProfileEvent::none;
    double end = options_.one_request ? picoseconds(profile_.events[excerpt_.events.front()].start) : 0;
    auto kernel = kernel_of_step_.begin();
    for (const std::uint32_t place : excerpt_.events) {
      const ProfileEvent& event = profile_.events[place];
      if (!options_.one_request && std::exchange(iteration, event.iteration) != event.iteration) {
        flush_step();
        out_.print("  - {{iteration: {}}}\n", iteration == ProfileEvent::none ? "none" : fmt::to_string(iteration));
      }
      line_.clear();
      if (event.copy) {
        add(FMT_COMPILE("copy: {}, direction: {}"), event.size,
            direction_names.at(static_cast<std::size_t>(*event.copy)));
      } else {
        const Listed& listed = kernels_[*kernel++];
        add(FMT_COMPILE("kernel: {}"), listed.id);
        if (event.size != listed.blocks) add(FMT_COMPILE(", blocks: {}"), event.size);
      }
      if (!event.copy || (!options_.back_to_back && event.duration > Seconds{})) {
        add_time(", duration: ", picoseconds(event.duration));
      }
      if (!options_.back_to_back) add_timing(place, picoseconds(event.start) - end);
      end = std::max(end, picoseconds(event.start) + picoseconds(event.duration));

      if (std::string_view(line_.data(), line_.size()) != pending_) {
        flush_step();
        pending_.assign(line_.data(), line_.size());
      }
      ++repeats_;
    }
    flush_step();
  }

 private:
  struct Listed {
    std::string id;
    std::int64_t blocks;
  };

  /// Short, and plain text to YAML.
  static std::string id_stem(std::string_view name) {
    constexpr std::size_t longest = 32;
    const auto is_letter = [](char letter) { return (lower(letter) >= 'a' && lower(letter) <= 'z') || letter == '_'; };
    std::string stem = function_name(name).substr(0, longest);
    std::erase_if(stem, [&](char letter) { return !is_letter(letter) && !is_digit(letter); });
    return !stem.empty() && is_letter(stem.front()) ? stem : "kernel" + stem;
  }

  void write_kernel(const ProfileEvent& event, const std::string& name) {
    out_.print("  - id: {}\n    name: {}\n    blocks: {}\n    threads: {}\n", kernels_.back().id, name, event.size,
               event.threads);
    if (event.registers != ProfileEvent::none) out_.print("    registers: {}\n", event.registers);
    if (event.accumulators > 0) out_.print("    accumulators: {}\n", event.accumulators);
    if (event.shared_memory != ProfileEvent::none) out_.print("    shared_memory: {}\n", event.shared_memory);
    if (const Counters* counters = profile_.counters_of(event)) {
      out_.print("    counters: {}\n", mapping_of(*counters).text());
    }
  }

  void find_links() {
    for (const auto& [waiter, awaited] : profile_.dependencies) {
      if (!std::ranges::binary_search(excerpt_.events, waiter) ||
          !std::ranges::binary_search(excerpt_.events, awaited)) {
        continue;
      }
      waits_[waiter].push_back(labels_.try_emplace(awaited, fmt::format("s{}", labels_.size() + 1)).first->second);
    }
  }

  void add_timing(std::uint32_t place, double gap) {
    const ProfileEvent& event = profile_.events[place];
    if (gap != 0) add_time(gap > 0 ? ", gap: " : ", overlap: ", std::abs(gap));
    if (several_streams_) {
      add(FMT_COMPILE(", stream: {}"),
          stream_numbers_.try_emplace(event.stream, stream_numbers_.size() + 1).first->second);
    }
    if (event.after_sync) add(FMT_COMPILE(", after_sync: {}"), true);
    if (const auto label = labels_.find(place); label != labels_.end()) add(FMT_COMPILE(", label: {}"), label->second);
    if (const auto waits = waits_.find(place); waits != waits_.end()) {
      add(FMT_COMPILE(", after: [{}]"), fmt::to_string(fmt::join(waits->second, ", ")));
    }
  }

  /// In microseconds. Whole numbers print several times faster than fractions do.
  void add_time(std::string_view key, double picoseconds) {
    constexpr double million = 1e6;
    const double microseconds = std::floor(picoseconds / million);
    const fmt::format_int places(
        std::llrint(std::clamp(picoseconds - microseconds * million, 0.0, million - 1) + million));
    const std::string_view fraction(places.data() + 1, places.size() - 1);
    const std::size_t digits = fraction.find_last_not_of('0') + 1;
    add(FMT_COMPILE("{}{}{}{}us"), key, std::llrint(microseconds), std::string_view(".", digits > 0 ? 1 : 0),
        fraction.substr(0, digits));
  }

  template <class Format, class... Arguments>
  void add(const Format& format, const Arguments&... arguments) {
    fmt::format_to(fmt::appender(line_), format, arguments...);
  }

  /// Equal steps in a row are written once.
  void flush_step() {
    if (repeats_ == 1) out_.append({"  - {", pending_, "}\n"});
    if (repeats_ > 1) out_.print("  - {{{}, repeat: {}}}\n", pending_, repeats_);
    repeats_ = 0;
  }

  const Profile& profile_;
  const Excerpt& excerpt_;
  const WorkloadFileOptions& options_;
  OutputBuffer& out_;
  std::deque<Listed> kernels_;
  std::vector<std::uint32_t> kernel_of_step_;
  bool several_streams_ = false;
  std::unordered_map<std::uint32_t, std::size_t> stream_numbers_;
  std::map<std::uint32_t, std::string> labels_;
  std::map<std::uint32_t, std::vector<std::string>> waits_;
  fmt::memory_buffer line_;
  std::string pending_;
  std::int64_t repeats_ = 0;
};

}  // namespace

void write_workload_file(const Profile& profile, const Excerpt& excerpt, const WorkloadFileOptions& options,
                         const std::function<void(std::string_view)>& write) {
  OutputBuffer out(write);
  Writer writer(profile, excerpt, options, out);
  writer.write_header();
  writer.write_kernels();
  writer.write_steps();
  out.flush();
}

}  // namespace roofshare
