#include "experiments/probes/plan.hpp"

#include <sstream>

namespace roofshare::probes {
namespace {

/// Every GPU that has green contexts offers multiples of this.
constexpr int sm_step = 8;

/// Each lasts about a millisecond on a data-centre GPU, but for the last, which shows what a launch costs.
std::vector<ProbeKernel> kernels_for(int sms) {
  return {{"compute", 32 * sms, 256, 16, false, 128, 4}, {"memory", 32 * sms, 256, 32, true, 1, 4},
          {"balanced", 32 * sms, 256, 16, true, 32, 4},  {"thin compute", sms, 128, 256, false, 128, 4},
          {"thin memory", sms, 128, 512, true, 1, 4},    {"tiny", 1, 32, 1, false, 1, 500}};
}

void add_pairs(const ProbeKernel& a, const ProbeKernel& b, int sms, std::vector<ProbeRun>& runs) {
  runs.push_back({"pairs in streams", "streams", {{a}, {b}}});
  runs.push_back({"pairs with a priority", "streams", {{a}, {b, 0, true}}});
  runs.push_back({"time-sliced pairs", "timeslice", {{a}, {b}}});
  // Clusters of SMs keep some GPUs from giving two whole halves.
  if (const int half = (sms - sm_step) / 2 / sm_step * sm_step; half > 0) {
    runs.push_back({"pairs in green contexts", "green", {{a, half}, {b, half}}});
  }
}

}  // namespace

std::vector<ProbeRun> plan_for(int sms) {
  const std::vector<ProbeKernel> kernels = kernels_for(sms);
  std::vector<ProbeRun> runs;
  for (const ProbeKernel& kernel : kernels) {
    runs.push_back({"alone", "streams", {{kernel}}});
    for (int part = sm_step; part + sm_step < sms; part += part < 4 * sm_step ? sm_step : 2 * sm_step) {
      runs.push_back({"alone on some SMs", "green", {{kernel, part}}});
    }
  }
  for (std::size_t a = 0; a < kernels.size(); ++a) {
    for (std::size_t b = a; b < kernels.size(); ++b) add_pairs(kernels[a], kernels[b], sms, runs);
  }
  return runs;
}

std::string measurement_rows(std::size_t number, const ProbeRun& run, const std::string& device, int registers,
                             std::span<const std::optional<double>> latencies_us) {
  std::ostringstream rows;
  rows.precision(15);
  for (std::size_t i = 0; i < run.tenants.size(); ++i) {
    const auto& [kernel, sms, high_priority] = run.tenants[i];
    rows << number << ',' << run.task << ",\"" << device << "\"," << run.policy << ',' << kernel.name << ','
         << (sms > 0 ? std::to_string(sms) : "") << ',' << high_priority << ',' << kernel.blocks << ','
         << kernel.threads << ',' << registers << ',' << kernel.flops() << ',' << kernel.bytes() << ',' << kernel.repeat
         << ',';
    if (latencies_us[i]) rows << *latencies_us[i];
    rows << '\n';
  }
  return rows.str();
}

}  // namespace roofshare::probes
