// The report `cuda_gpu_trace` of Nsight Systems, which older versions call `gputrace`.
#include "traces/profiles/importers/trace_rows.hpp"

namespace roofshare::importers {
namespace {

constexpr TraceTitles titles{.grid = {"GrdX", "GrdY", "GrdZ"},
                             .block = {"BlkX", "BlkY", "BlkZ"},
                             .registers = "regtrd",
                             .shared_memory = {"stcsmem", "dymsmem"},
                             .bytes = "bytes",
                             .context = "ctx",
                             .stream = "strm"};

bool recognises(const Table& header) {
  return header.has("start") && header.has("duration") && header.has("name") && !header.has("gridx");
}

Profile read(Table& table) {
  return read_trace_rows(table, titles, {table.file(), "Nsight Systems", {nsys_command, nsys_csv_command}});
}

}  // namespace

const TableFormat nsys_csv{recognises, read};

}  // namespace roofshare::importers
