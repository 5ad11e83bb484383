#include "traces/timeline/trace_writer.hpp"

#include <fmt/format.h>

#include "sim/dates.hpp"
#include "traces/results/json.hpp"

namespace roofshare {
namespace {

/// The tenants' processes follow it.
constexpr int gpu_process = 1;
int process_of(int tenant) { return gpu_process + 1 + tenant; }

std::string json_string(std::string_view text) { return compact_json(text); }

/// In whole nanoseconds, as Perfetto keeps them, so that a slice ends just where the next begins.
double microseconds(Seconds date) { return std::round(date.value * 1e9) / 1e3; }

}  // namespace

TraceWriter::TraceWriter(const Scenario& scenario, Window window, const std::filesystem::path& path, bool overwrite)
    : words_(scenario), window_(window), file_(path, overwrite) {
  buffer_ = fmt::format(
      R"({{"displayTimeUnit":"ns","traceEvents":[{{"ph":"M","name":"process_name","pid":{},"args":{{"name":{}}}}})",
      gpu_process, json_string(fmt::format("GPU: {} under {}", scenario.device.name, scenario.policy.name)));
  for (int tenant = 0; tenant < std::ssize(scenario.tenants); ++tenant) {
    name(process_of(tenant), 0, scenario.tenants[tenant].name);
  }
  // Perfetto takes a thread's number to be the whole system's.
  for (int stream = 0; const auto& [tenant, text] : words_.streams())
    name(process_of(tenant), process_of(max_tenants) + stream++, text.empty() ? "stream" : "stream " + text);
  use_.occupancy.resize(scenario.tenants.size());
  written_ = use_;
}

void TraceWriter::name(int process, int thread, const std::string& text) {
  fmt::format_to(std::back_inserter(buffer_),
                 ",\n"
                 R"({{"ph":"M","name":"{}_name","pid":{},"tid":{},"args":{{"name":{}}}}})",
                 thread == 0 ? "process" : "thread", process, thread, json_string(text));
}

void TraceWriter::add(const Span& span) {
  if (!window_.meets(span.from, span.to)) return;
  const std::string reason = words_.reason(span);
  fmt::format_to(std::back_inserter(buffer_),
                 ",\n"
                 R"({{"ph":"X","cat":"{}","name":{},"pid":{},"tid":{},"ts":{:.3f},"dur":{:.3f}{}}})",
                 kind_of(span.doing), json_string(words_.title(span)), process_of(span.tenant),
                 process_of(max_tenants) + span.stream, microseconds(span.from),
                 microseconds(span.to) - microseconds(span.from),
                 reason.empty() ? "" : fmt::format(R"(,"args":{{"reason":{}}})", json_string(reason)));
  flush();
}

// Blocks and requests overlap, so they are asynchronous slices, which Perfetto stacks.
void TraceWriter::add(const BlockRun& blocks) {
  if (blocks.phase == Phase::running || !window_.meets(blocks.from, blocks.to)) return;
  const std::string head = fmt::format(R"("cat":"preemption","name":"{}","pid":{},"id":{})", kind_of(blocks),
                                       process_of(blocks.tenant), ++pieces_);
  fmt::format_to(
      std::back_inserter(buffer_),
      ",\n"
      R"({{"ph":"b",{0},"ts":{1:.3f},"args":{{"first_sm":{3},"sms":{4},"blocks_per_sm":{5}}}}},{{"ph":"e",{0},"ts":{2:.3f}}})",
      head, microseconds(blocks.from), microseconds(blocks.to), blocks.first_sm, blocks.sms, blocks.blocks);
}

void TraceWriter::add(const RequestRecord& request) {
  if (!window_.meets(request.arrival, request.end)) return;
  const std::string head =
      fmt::format(R"("cat":"request","name":"request","pid":{},"id":{})", process_of(request.tenant), ++pieces_);
  fmt::format_to(std::back_inserter(buffer_),
                 ",\n"
                 R"({{"ph":"b",{0},"ts":{1:.3f},"args":{{"late":{3}}}}},{{"ph":"e",{0},"ts":{2:.3f}}})",
                 head, microseconds(request.arrival), microseconds(request.end), request.late);
}

void TraceWriter::add(const Use& use) {
  if (!window_.meets(use.from, use.to)) return;
  if (use.to != use_.to) {
    write_counters();
    if (!reached(use_.from, use.from)) write_counters();
    use_.from = use.from;
    use_.to = use.to;
  }
  use_.peaks += use.peaks;
  for (std::size_t tenant = 0; tenant < use.occupancy.size(); ++tenant) use_.occupancy[tenant] += use.occupancy[tenant];
}

/// Those that have changed. It leaves `use_` as the idle time that would follow.
void TraceWriter::write_counters() {
  const auto write = [this](int process, std::string_view name, double& value, double& before) {
    const double percent = std::round(std::exchange(value, 0) * 1e4) / 100;
    if (std::exchange(before, percent) == percent) return;
    fmt::format_to(std::back_inserter(buffer_),
                   ",\n"
                   R"({{"ph":"C","name":"{}","pid":{},"ts":{:.3f},"args":{{"%":{}}}}})",
                   name, process, microseconds(use_.from), percent);
  };
  for (int i = 0; i < Resource::count; ++i) write(gpu_process, resource_names.at(i), use_.peaks[i], written_.peaks[i]);
  for (int tenant = 0; tenant < std::ssize(use_.occupancy); ++tenant)
    write(process_of(tenant), "warp slots", use_.occupancy[tenant], written_.occupancy[tenant]);
  use_.from = use_.to;
  flush();
}

void TraceWriter::flush() {
  if (buffer_.size() < 1 << 18) return;
  file_.write(std::exchange(buffer_, {}));
  file_.discard();
}

void TraceWriter::commit() {
  write_counters();
  write_counters();
  file_.write(buffer_ + "\n]}\n");
  file_.commit();
}

}  // namespace roofshare
