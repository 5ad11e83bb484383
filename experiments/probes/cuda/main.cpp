// Measures kernels of known FLOPs and bytes on a GPU, for `roofshare validate` and `roofshare calibrate`.
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "experiments/probes/cuda/gpu.hpp"

namespace roofshare::probes {
namespace {

void write_blocks(std::ostream& out, std::size_t number, const std::vector<Observed>& tenants) {
  std::uint64_t first = UINT64_MAX;
  for (const Observed& tenant : tenants)
    first = std::min(first, std::ranges::min(tenant.blocks, {}, &BlockRecord::start).start);
  for (std::size_t tenant = 0; tenant < tenants.size(); ++tenant) {
    for (std::size_t block = 0; const auto& [start, end, sm] : tenants[tenant].blocks) {
      out << number << ',' << tenant << ',' << block++ << ',' << sm << ',' << start - first << ',' << end - first
          << '\n';
    }
  }
}

/// Returns the number of runs that failed.
int probe(const std::filesystem::path& folder) {
  if (exists(folder)) throw std::runtime_error(folder.string() + " exists; name a new folder");
  const GpuFacts gpu = open_gpu();
  const std::filesystem::path partial = folder.string() + ".partial";
  create_directories(partial);
  std::ofstream measurements(partial / "measurements.csv");
  std::ofstream blocks(partial / "blocks.csv");
  measurements << "# " << gpu.name << ", " << gpu.sms << " SMs, CUDA driver " << gpu.driver_version << '\n'
               << measurements_header;
  blocks << "run,tenant,block,sm,start (ns),end (ns)\n";

  int failed = 0;
  std::vector<ProbeRun> runs = plan_for(gpu.sms);
  for (std::size_t number = 1; number <= runs.size(); ++number) {
    ProbeRun& run = runs[number - 1];
    std::cerr << "run " << number << " of " << runs.size() << ": " << run.task << '\n';
    try {
      const std::vector<Observed> observed = measure(run);
      std::vector<std::optional<double>> latencies(observed.size());
      std::ranges::transform(observed, latencies.begin(), &Observed::latency_us);
      if (std::ranges::count(latencies, std::optional<double>()) == std::ssize(latencies))
        throw std::runtime_error("no request ended in time");
      measurements << measurement_rows(number, run, gpu.name, gpu.registers, latencies);
      write_blocks(blocks, number, observed);
    } catch (const std::runtime_error& error) {
      // An old driver has no green contexts, and a GPU in exclusive mode no second context.
      std::cerr << "  left out: " << error.what() << '\n';
      ++failed;
    }
  }
  if (!measurements.flush() || !blocks.flush()) throw std::runtime_error("cannot write in " + partial.string());
  rename(partial, folder);
  return failed;
}

}  // namespace
}  // namespace roofshare::probes

int main(int count, char** arguments) {
  if (count != 2 || arguments[1][0] == '-') {
    std::cerr << "usage: roofshare-probe NEW_FOLDER\n";
    return 2;
  }
  try {
    const std::filesystem::path folder(arguments[1]);
    const int failed = roofshare::probes::probe(folder.has_filename() ? folder : folder.parent_path());
    if (failed > 0) std::cerr << "roofshare-probe: " << failed << " runs were left out; the rest are written\n";
    return failed > 0 ? 1 : 0;
  } catch (const std::exception& error) {
    std::cerr << "roofshare-probe: " << error.what() << '\n';
    return 1;
  }
}
