#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

// What the probes run, and how they write it down. It needs neither CUDA nor the rest of Roofshare.
namespace roofshare::probes {

/// In each step, every thread may load four floats that no cache holds, and then does `multiply_adds` on each of four.
struct ProbeKernel {
  std::string name;
  int blocks = 0;
  int threads = 0;
  int steps = 0;
  bool loads = false;
  int multiply_adds = 0;
  int repeat = 0;  ///< Launches in a request.

  [[nodiscard]] double thread_steps() const { return static_cast<double>(blocks) * threads * steps; }
  [[nodiscard]] double bytes() const { return loads ? thread_steps() * 4 * sizeof(float) : 0; }
  [[nodiscard]] double flops() const { return thread_steps() * 4 * 2 * multiply_adds; }
};

struct ProbeTenant {
  ProbeKernel kernel;
  int sms = 0;  ///< Of its green context, or zero.
  bool high_priority = false;
};

/// One kernel alone, or two together.
struct ProbeRun {
  std::string task;
  std::string policy;  ///< `streams`, `green` or `timeslice`.
  std::vector<ProbeTenant> tenants;
};

std::vector<ProbeRun> plan_for(int sms);

inline constexpr std::string_view measurements_header =
    "run,task,device,policy,name,sms,priority,blocks,threads,registers,flops,bytes,repeat,latency (us)\n";

/// Rows under that header. A tenant that finished no request has no latency.
std::string measurement_rows(std::size_t number, const ProbeRun& run, const std::string& device, int registers,
                             std::span<const std::optional<double>> latencies_us);

}  // namespace roofshare::probes
