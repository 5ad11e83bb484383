// nvprof's CSV: the GPU trace, and metrics either summed up by kernel or with a row for each launch.
#include <map>

#include "traces/profiles/importers/trace_rows.hpp"

namespace roofshare::importers {
namespace {

constexpr TraceTitles titles{.grid = {"Grid X", "Grid Y", "Grid Z"},
                             .block = {"Block X", "Block Y", "Block Z"},
                             .registers = "registersperthread",
                             .shared_memory = {"staticsmem", "dynamicsmem"},
                             .bytes = "size",
                             .context = "context",
                             .stream = "stream"};

ProfileBuilder start(Table& table) {
  table.use_binary_prefixes();
  return {table.file(), "nvprof", {nvprof_command}};
}

bool is_trace(const Table& header) { return header.has("start") && header.has("duration") && header.has("gridx"); }

Profile read_trace(Table& table) { return read_trace_rows(table, titles, start(table)); }

bool is_metrics(const Table& header) {
  return header.has("kernel") && (header.has("metricname") || (header.has("device") && header.has("stream")));
}

/// Gives an event with no duration for each row, or in a summary for each kernel.
Profile read_metrics(Table& table) {
  ProfileBuilder builder = start(table);
  const Column* kernel = table.find("kernel");
  const Column* metric = table.find("metricname");
  const Column* mean = metric == nullptr ? nullptr : &required(table, "Avg", builder.profile());
  table.set_key(kernel);
  StreamCells streams(table.find("device"), nullptr, {});
  MetricColumns columns(table, MetricColumns::counters_only);

  std::vector<std::pair<ProfileEvent, Readings>> launches;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::size_t> summaries;
  while (table.next_row()) {
    table.require_cells_to(table.columns().back());
    const ProfileEvent event{.name = builder.name(without_call_number(table.cell(kernel))),
                             .stream = streams.stream_of(table, builder),
                             .line = table.line()};
    if (metric == nullptr) {
      launches.emplace_back(event, columns.read(table));
      continue;
    }
    const auto [found, is_new] = summaries.try_emplace({event.name, event.stream}, launches.size());
    if (is_new) launches.emplace_back(event, Readings{});
    if (const Metric* known = find_metric(table.cell(metric))) {
      launches[found->second].second.add(*known, table, *mean, "");
    }
  }
  for (auto& [event, readings] : launches) {
    event.counters = builder.counters(readings.counters(event));
    builder.add_next(event);
  }
  builder.sort();
  return std::move(builder.profile());
}

}  // namespace

const TableFormat nvprof_trace{is_trace, read_trace};
const TableFormat nvprof_metrics{is_metrics, read_metrics};

}  // namespace roofshare::importers
