#include "traces/profiles/read_profile.hpp"

#include <fmt/format.h>

#include "models/words.hpp"
#include "traces/profiles/importers/importers.hpp"
#include "traces/profiles/workload_file.hpp"
#include "traces/text/files.hpp"

namespace roofshare {
namespace {

using namespace importers;

const std::array table_formats{&ncu_csv, &nsys_csv, &nvprof_trace, &nvprof_metrics, &rocprof_csv};

bool is_sqlite(std::string_view head) { return head.starts_with("SQLite format 3"); }

bool is_json(std::string_view head) {
  // A program's output may start with a bracket too.
  head = trimmed(head);
  return (head.starts_with('{') && trimmed(head.substr(1)).starts_with('"')) ||
         (head.starts_with('[') && trimmed(head.substr(1)).starts_with('{'));
}

const TableFormat* format_of(const Table& table) {
  const auto found =
      std::ranges::find_if(table_formats, [&table](const TableFormat* format) { return format->recognises(table); });
  return found == table_formats.end() ? nullptr : *found;
}

void refuse_binary_reports(const Input& input, const std::filesystem::path& path) {
  const std::string_view head = input.head();
  const std::string extension = lower(path.extension().string());
  const bool binary = head.empty() || holds(head, std::string_view("\0", 1));
  const auto refuse = [&](std::string_view tool, std::string_view command) {
    throw InputError(input.origin(), fmt::format("this is a binary report of {}. Export it first: {}", tool,
                                                 fmt::format(fmt::runtime(command), "REPORT" + extension)));
  };
  if (head.starts_with(std::string_view("NVR\0", 4)) ||
      (binary && (extension == ".ncu-rep" || extension == ".nsight-cuprof-report"))) {
    refuse("Nsight Compute", "ncu --import {} --csv --page raw > job.csv");
  }
  if (head.starts_with("NVIDIA Tegra Profiler Report") ||
      (binary && (extension == ".nsys-rep" || extension == ".qdrep"))) {
    refuse("Nsight Systems", "nsys export --type sqlite {}");
  }
}

[[noreturn]] void refuse_unknown(const Origin& file, std::string_view head, bool holds_totals) {
  std::string_view cause = "this is no profile that Roofshare knows: no line names the columns of one";
  if (trimmed(head).empty()) cause = "the file is empty";
  if (holds_totals) cause = "this table sums up each kernel, and a simulation needs each launch with its grid";
  if (holds(head, "No kernels were profiled")) cause = "the profiler recorded no kernels";
  if (holds(head, "ERR_NVGPUCTRPERM")) {
    cause = "the profiler was not allowed to read the GPU's counters, and recorded no kernels";
  }
  std::string text = fmt::format("{}. Any of these gives a file that it reads:", cause);
  for (const std::string_view command :
       {nsys_command, nsys_csv_command, ncu_command, nvprof_command, pytorch_command, rocprof_command}) {
    text += fmt::format("\n  {}", command);
  }
  throw InputError(file, text);
}

Profile read_any(const std::filesystem::path& path, const Origin& named_at) {
  Input input(path, max_table_bytes, named_at);
  if (is_sqlite(input.head())) return read_nsys_sqlite(path);
  refuse_binary_reports(input, path);
  if (is_workload_file(input.head())) return read_workload_file(input.rest(max_workload_bytes), input.origin());
  if (is_json(input.head())) return read_pytorch(input);

  const std::string head(input.head());
  bool holds_totals = false;
  Table table(input, [&holds_totals](const Table& line) {
    holds_totals |= line.has("name") && (line.has("calls") || line.has("instances") || line.has("totaltime"));
    return format_of(line) != nullptr;
  });
  if (table.columns().empty()) refuse_unknown(input.origin(), head, holds_totals);
  return format_of(table)->read(table);
}

}  // namespace

Profile read_profile(const std::filesystem::path& path, const Origin& named_at) {
  Profile profile = read_any(path, named_at);
  if (std::ranges::all_of(profile.events,
                          [](const ProfileEvent& event) { return event.copy || event.duration == Seconds{}; })) {
    throw InputError(
        profile.origin,
        fmt::format("the file holds no durations{}. {}",
                    profile.counters.empty() ? "" : "; its counters can be the 'metrics' of a trace", profile.advice));
  }
  return profile;
}

Profile read_metrics(const std::filesystem::path& path, const Origin& named_at) {
  Profile profile = read_any(path, named_at);
  if (profile.counters.empty()) {
    throw InputError(profile.origin, fmt::format("the file holds no counters of compute units, or of both reads and "
                                                 "writes of memory. Record them with one of:\n  {}\n  {}\n  {}",
                                                 ncu_command, nvprof_metrics_command, rocprof_metrics_command));
  }
  return profile;
}

bool starts_like_a_profile(const std::filesystem::path& path) {
  std::error_code unreadable;
  if (!is_regular_file(located(path), unreadable)) return false;
  const Input input(path, max_table_bytes);
  const std::string head = lower(input.head());
  if (is_sqlite(input.head()) || is_workload_file(head)) return true;
  if (holds(head, "tenants")) return false;
  if (is_json(head)) return holds(head, "\"traceevents\"") || holds(head, "\"schemaversion\"") || holds(head, "\"ph\"");
  return !path.has_extension() && (holds(head, "kernel name") || holds(head, "kernelname") ||
                                   holds(head, "kernel_name") || holds(head, "duration"));
}

}  // namespace roofshare
