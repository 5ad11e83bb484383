#pragma once

#include "traces/profiles/builder.hpp"
#include "traces/text/table.hpp"

// One file for each tool. Each throws an InputError with the line and the cause.
namespace roofshare::importers {

struct TableFormat {
  bool (*recognises)(const Table& header);
  Profile (*read)(Table& table);
};

extern const TableFormat ncu_csv, nsys_csv, nvprof_trace, nvprof_metrics, rocprof_csv;

Profile read_nsys_sqlite(const std::filesystem::path& path);
Profile read_pytorch(Input& input);

inline constexpr std::string_view nsys_command =
    "nsys profile --trace cuda,nvtx --cuda-graph-trace node --export sqlite PROGRAM";
inline constexpr std::string_view nsys_csv_command =
    "nsys stats --report cuda_gpu_trace --format csv --output . REPORT.nsys-rep";
inline constexpr std::string_view ncu_command =
    "ncu --csv --page raw --set full --clock-control none --log-file job.csv PROGRAM";
inline constexpr std::string_view nvprof_command = "nvprof --print-gpu-trace --csv --log-file job.csv PROGRAM";
inline constexpr std::string_view nvprof_metrics_command = "nvprof --metrics all --csv --log-file metrics.csv PROGRAM";
inline constexpr std::string_view rocprof_metrics_command =
    "rocprofv3 --pmc FETCH_SIZE WRITE_SIZE VALUBusy --output-format csv -- PROGRAM";
inline constexpr std::string_view pytorch_command =
    "torch.profiler.profile(activities=[CPU, CUDA]), then export_chrome_trace('job.json')";
inline constexpr std::string_view rocprof_command = "rocprofv3 --kernel-trace --output-format csv -- PROGRAM";

}  // namespace roofshare::importers
