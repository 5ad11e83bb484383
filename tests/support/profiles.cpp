#include "tests/support/profiles.hpp"

#include <fmt/format.h>

namespace roofshare::testing {

Json json_of(std::vector<std::string> arguments) {
  arguments.emplace_back("--json");
  const Outcome outcome = roofshare(arguments);
  if (outcome.status != 0) throw std::runtime_error(outcome.err);
  return Json::parse(outcome.out);
}

const std::string nsys_header =
    "Start (ns),Duration (ns),CorrId,GrdX,GrdY,GrdZ,BlkX,BlkY,BlkZ,Reg/Trd,StcSMem (MB),DymSMem (MB),Bytes (MB),"
    "Throughput (MB/s),SrcMemKd,DstMemKd,Device,Ctx,Strm,Name\n";

std::string nsys_kernel(long start_ns, long duration_ns, const std::string& name, int stream, int blocks) {
  return fmt::format("{},{},1,{},1,1,128,1,1,32,0.000,0.000,,,,,NVIDIA A100-SXM4-40GB (0),1,{},{}\n", start_ns,
                     duration_ns, blocks, stream, name);
}

std::string nsys_copy(long start_ns, long duration_ns, const std::string& kind) {
  return fmt::format("{},{},1,,,,,,,,,,1.000,1.0,Pinned,Device,NVIDIA A100-SXM4-40GB (0),1,7,[CUDA {}]\n", start_ns,
                     duration_ns, kind);
}

const std::string ncu_header =
    "ID,Process ID,Kernel Name,Block Size,Grid Size,Device,CC,Metric Name,Metric Unit,Metric Value\n";

std::string ncu_launch(int id, const std::string& name, int blocks, std::initializer_list<std::string_view> metrics) {
  std::string rows;
  for (const std::string_view metric : metrics) {
    rows += fmt::format("{},77,\"{}\",\"(32, 4, 1)\",\"({}, 1, 1)\",0,8.0,{}\n", id, name, blocks, metric);
  }
  return rows;
}

std::string pytorch_trace(const std::string& events) {
  return "{\"schemaVersion\": 1, \"traceEvents\": [\n" + events +
         R"({"ph": "i", "name": "end"}], "displayTimeUnit": "ms", "deviceProperties": [{"id": 0, "name": "NVIDIA A100", "numSms": 108}]})";
}

std::string pytorch_event(const std::string& category, const std::string& name, long start, double duration,
                          const std::string& arguments) {
  return fmt::format(
      R"({{"ph": "X", "cat": "{}", "name": "{}", "pid": 0, "tid": 7, "ts": {}, "dur": {}, "args": {{{}}}}},)"
      "\n",
      category, name, 1'695'835'542'000'000 + start, duration, arguments);
}

std::string pytorch_kernel(long start, double duration, int call, int stream) {
  return pytorch_event(
      "kernel", "k", start, duration,
      fmt::format(R"("device": 0, "stream": {}, "correlation": {}, "grid": [27, 2, 1], "block": [128, 1, 1])", stream,
                  call));
}

}  // namespace roofshare::testing
