// The constants here are judgements about deep-learning jobs, and are not fitted.
#include "traces/workloads/job.hpp"

#include <cmath>
#include <numbers>

#include "models/estimates.hpp"
#include "models/kernel_cost.hpp"
#include "models/root.hpp"

namespace roofshare {
namespace {

using R = Resource;

constexpr std::int64_t most_kinds = 48;
constexpr double most_launches = 1e7;
constexpr Seconds usual_length = 250.0_us;
constexpr Seconds length_per_sample = 25.0_us;
constexpr double launches_to_infer = 300;
constexpr double launches_to_train = 900;
/// Standard deviations of the logarithms.
constexpr double length_spread = 0.6;
constexpr double width_spread = 0.8;
constexpr double usual_waves = 2;
constexpr double waves_grow_as_length_to = 0.75;
constexpr BlockShape block{256, 56};

/// A share of the job's launches, all alike.
struct Kind {
  std::int64_t launches;
  Seconds length;
  double memory_rank;  ///< Both from 0 to 1.
  double width_rank;
};

double normal_quantile(double probability) {
  constexpr double far = 10;
  const auto excess = [probability](double z) { return std::erfc(-z / std::numbers::sqrt2) / 2 - probability; };
  return rising_root(excess, -far, -probability, far, 0, 1e-12);
}

std::int64_t launches_of(const Job& job) {
  if (job.launches) return *job.launches;
  const Seconds gpu_time = job.time * job.busy;
  double launches = gpu_time / usual_length;
  // A model has about as many kernels whatever its batch, and they lengthen with it. Each guess is rough, so take the
  // middle of the two.
  if (job.batch) launches = gpu_time / (*job.batch * length_per_sample);
  if (job.batch || job.training) {
    launches = std::sqrt(launches * (job.training ? launches_to_train : launches_to_infer));
  }
  return std::llround(std::clamp(launches, 1.0, most_launches));
}

/// Lengths are evenly spaced quantiles. Irrational steps spread the ranks evenly, and apart from each other.
std::vector<Kind> kinds_of(const Job& job) {
  const std::int64_t launches = launches_of(job);
  const std::int64_t count = std::min(launches, most_kinds);
  std::vector<Kind> kinds;
  Seconds total;
  for (std::int64_t i = 0; i < count; ++i) {
    const auto place = static_cast<double>(i);
    kinds.push_back({launches / count + (i < launches % count ? 1 : 0),
                     Seconds{std::exp(length_spread * normal_quantile((place + 0.5) / static_cast<double>(count)))},
                     std::fmod(0.5 + place * std::numbers::phi, 1), std::fmod(0.5 + place * std::numbers::sqrt2, 1)});
    total += static_cast<double>(kinds.back().launches) * kinds.back().length;
  }
  for (Kind& kind : kinds) kind.length = kind.length * (job.time * job.busy / total);
  // Long and short kernels alternate in a real job.
  std::ranges::sort(kinds, {}, [](const Kind& kind) { return std::fmod(kind.memory_rank + 7 * kind.width_rank, 1); });
  return kinds;
}

/// The part of its length in which it works.
double working_part(const Kind& kind, const Device& device) {
  return 1 - overhead_within(kind.length, device.calibration) / kind.length;
}

/// From 0 to 1, for a kernel that draws all the bandwidth that it can. `level` has the same range.
double memory_need(const Kind& kind, double level) { return level > 0 ? std::pow(kind.memory_rank, 1 / level - 1) : 0; }

double memory_busy_at(double level, const Job& job, const std::vector<Kind>& kinds, const Device& device) {
  Seconds drawing;
  for (const Kind& kind : kinds) {
    drawing += static_cast<double>(kind.launches) * kind.length * working_part(kind, device) * memory_need(kind, level);
  }
  return drawing / job.time * device.calibration.dram_efficiency;
}

double find_memory_level(const Job& job, const std::vector<Kind>& kinds, const Device& device) {
  const auto excess = [&](double level) { return memory_busy_at(level, job, kinds, device) - job.memory_busy; };
  if (job.memory_busy == 0) return 0;
  return excess(1) <= 0 ? 1 : rising_root(excess, 0, -job.memory_busy, 1, 0.5, 1e-12);
}

Kernel kernel_of(const Kind& kind, double memory, const Device& device) {
  const double waves = usual_waves * std::pow(kind.length / usual_length, waves_grow_as_length_to) *
                       std::exp(width_spread * normal_quantile(kind.width_rank)) * (0.5 + memory);
  // It needs SMs in proportion to the bandwidth that it draws. Above one block an SM, all SMs get as many.
  const double blocks_per_sm = std::clamp(waves * occupancy(device.sm, block).blocks_per_sm, memory, 1e9);
  const double blocks =
      std::max(1.0, std::ceil((blocks_per_sm < 1 ? blocks_per_sm : std::rint(blocks_per_sm)) * device.sms));

  const double working = working_part(kind, device);
  const double compute =
      working * device.calibration.compute_efficiency * std::min(1.0, blocks / device.sms) * (0.9 - 0.6 * memory);
  ResourceVector utilization = resources({{R::issue, 0.8 * compute},
                                          {R::fp32, compute},
                                          {R::dram, working * device.calibration.dram_efficiency * memory}});
  pass_traffic_through(utilization, device);
  return {"job", static_cast<std::int64_t>(blocks), block, MeasuredWork{kind.length, utilization, true}};
}

}  // namespace

double most_memory_busy(const Job& job, const Device& measured_on) {
  return memory_busy_at(1, job, kinds_of(job), measured_on);
}

Workload expand(const Job& job, const Device& measured_on) {
  const std::vector<Kind> kinds = kinds_of(job);
  const double level = find_memory_level(job, kinds, measured_on);
  Workload steps;
  if (job.busy < 1) steps.push_back({HostWork{job.time * (1 - job.busy)}});
  for (const Kind& kind : kinds) {
    // The pauses between kernels are part of the idle time that was measured.
    steps.push_back({.action = kernel_of(kind, memory_need(kind, level), measured_on),
                     .repeat = kind.launches,
                     .measured_latency = Seconds{}});
  }
  return steps;
}

}  // namespace roofshare
