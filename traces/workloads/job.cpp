// The constants that are fitted are in the device's `Calibration`. Those here give the expansion its form.
#include "traces/workloads/job.hpp"

#include <cmath>
#include <numbers>
#include <numeric>
#include <span>

#include "models/estimates.hpp"
#include "models/kernel_cost.hpp"
#include "models/normal.hpp"
#include "models/root.hpp"

namespace roofshare {
namespace {

using R = Resource;

constexpr std::int64_t most_kinds = 48;
/// Nothing says where in a step the host waits for the GPU, so its work is spread over this many stretches.
constexpr std::size_t most_stretches = 8;
constexpr double most_launches = 1e7;
constexpr Seconds shortest_mean_length = 3.0_us;

/// What `job_waves` is stated for. With no batch, a longer step is taken to have more kernels of this length.
constexpr Seconds usual_length = 250.0_us;
constexpr double usual_memory_use = 0.4;
/// `nvidia-smi` rounds to whole percents, and shows none for many jobs whose kernels are not empty.
constexpr double unseen_memory_use = 0.015;
/// Small blocks, the same number on every SM, favour no number of SMs and keep the SMs in one class, which is quick.
constexpr BlockShape block{64, 56};
/// On each SM. With fewer, a kernel reaches neither its rate of compute nor all of DRAM's bandwidth.
constexpr double blocks_for_full_rate = 4;
/// In standard deviations: beyond any kind's rank.
constexpr double far = 10;

/// A share of the job's launches, all alike.
struct Kind {
  std::int64_t launches;
  Seconds length;
  double memory_rank;  ///< Both are quantiles of the standard normal distribution.
  double width_rank;
};

/// A network has about as many kernels whatever its batch, and more if each sample takes it long.
std::int64_t launches_of(const Job& job, const Calibration& constants) {
  if (job.launches) return *job.launches;
  const Seconds gpu_time = job.time * job.busy;
  const double least = constants.job_launches * (job.training ? constants.job_training_factor : 1);
  const double guess = job.batch ? least + gpu_time / *job.batch / constants.job_time_per_launch
                                 : std::max(least, gpu_time / usual_length);
  const double possible =
      std::min({gpu_time / shortest_mean_length, job.time / constants.job_launch_interval, most_launches});
  return std::llround(std::max(1.0, std::min(guess, possible)));
}

/// Lengths are evenly spaced quantiles. Irrational steps spread the ranks evenly, and apart from each other.
std::vector<Kind> kinds_of(const Job& job, const Calibration& constants) {
  const std::int64_t launches = launches_of(job, constants);
  const std::int64_t count = std::min(launches, most_kinds);
  const auto spread = [](std::int64_t i, double step) { return std::fmod(0.5 + static_cast<double>(i) * step, 1); };
  std::vector<std::int64_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  // Long and short kernels alternate in a real job.
  std::ranges::sort(order, {}, [&](std::int64_t i) { return spread(i, std::numbers::phi + 7 * std::numbers::sqrt2); });

  std::vector<Kind> kinds;
  kinds.reserve(count);
  Seconds total;
  for (const std::int64_t i : order) {
    const double length_rank = normal_quantile((static_cast<double>(i) + 0.5) / static_cast<double>(count));
    kinds.push_back({(i + 1) * launches / count - i * launches / count,
                     Seconds{std::exp(constants.job_length_spread * length_rank)},
                     normal_quantile(spread(i, std::numbers::phi)), normal_quantile(spread(i, std::numbers::sqrt2))});
    total += static_cast<double>(kinds.back().launches) * kinds.back().length;
  }
  for (Kind& kind : kinds) kind.length = kind.length * (job.time * job.busy / total);
  return kinds;
}

/// The part of its length in which it works.
double working_part(const Kind& kind, const Calibration& constants) {
  return 1 - overhead_within(kind.length, constants) / kind.length;
}

/// From 0 to 1, for a kernel that draws all the bandwidth that it can. `level` is the median kernel's.
double memory_need(const Kind& kind, double level) {
  constexpr double all_but_rounding = 1 - 1e-7;
  return std::min(all_but_rounding, level * std::exp(kind.memory_rank));
}

double memory_busy_at(double level, const Job& job, const std::vector<Kind>& kinds, const Calibration& constants) {
  Seconds drawing;
  for (const Kind& kind : kinds) {
    drawing +=
        static_cast<double>(kind.launches) * kind.length * working_part(kind, constants) * memory_need(kind, level);
  }
  return drawing / job.time * constants.dram_efficiency;
}

double find_memory_level(const Job& job, const std::vector<Kind>& kinds, const Calibration& constants) {
  const auto excess = [&](double level) { return memory_busy_at(level, job, kinds, constants) - job.memory_busy; };
  const double most = std::exp(far);
  if (job.memory_busy == 0) return 0;
  return excess(most) <= 0 ? most : rising_root(excess, 0, -job.memory_busy, most, 0.5, 1e-12);
}

/// By Little's law, a job needs threads in proportion to the bandwidth that it draws.
Kernel kernel_of(const Job& job, const Kind& kind, double memory, const Device& device) {
  const Calibration& constants = device.calibration;
  const double memory_use = std::min(1.0, job.memory_busy / job.busy) + unseen_memory_use;
  const double waves = constants.job_waves * std::sqrt(kind.length / usual_length) * memory_use / usual_memory_use *
                       std::exp(constants.job_width_spread * kind.width_rank);
  const double blocks_per_sm =
      std::clamp(waves * occupancy(device.sm, block).blocks_per_sm, std::max(1.0, memory * blocks_for_full_rate), 1e9);

  const double working = working_part(kind, constants);
  const double compute = working * constants.compute_efficiency * constants.job_compute *
                         std::min(1.0, blocks_per_sm / blocks_for_full_rate);
  ResourceVector utilization = resources(
      {{R::issue, 0.8 * compute}, {R::fp32, compute}, {R::dram, working * constants.dram_efficiency * memory}});
  pass_traffic_through(utilization, device);
  return {"job", std::llround(blocks_per_sm) * device.sms, block, MeasuredWork{kind.length, utilization, true}};
}

/// Runs of kinds, before each of which the host waits for the GPU and then works.
using Stretches = std::vector<std::span<const Kind>>;

Stretches stretches_of(std::span<const Kind> kinds) {
  const std::size_t count = std::min(kinds.size(), most_stretches);
  Stretches stretches;
  stretches.reserve(count);
  for (; !kinds.empty(); kinds = kinds.subspan(stretches.back().size())) {
    stretches.push_back(kinds.first(kinds.size() / (count - stretches.size())));
  }
  return stretches;
}

/// How long they take, if the host needs `interval` for each launch and runs ahead of the GPU where it can.
Seconds time_to_launch(const Stretches& stretches, Seconds interval) {
  Seconds gpu;
  for (const std::span<const Kind> stretch : stretches) {
    Seconds host = gpu;
    for (const Kind& kind : stretch) {
      gpu = std::max(gpu, host) + static_cast<double>(kind.launches) * kind.length;
      host += static_cast<double>(kind.launches) * interval;
    }
    gpu = std::max(gpu, host);
  }
  return gpu;
}

/// The usual one, unless the GPU would then wait for launches longer than the job's idle time allows.
Seconds launch_interval(const Job& job, const Stretches& stretches, const Calibration& constants) {
  const Seconds allowed = job.time * (1 - (1 - job.busy) * constants.job_serial_part);
  const auto excess = [&](double interval) { return time_to_launch(stretches, Seconds{interval}) / allowed - 1; };
  const double usual = constants.job_launch_interval.value;
  if (excess(0) > -1e-12) return {};
  return Seconds{excess(usual) <= 0 ? usual : rising_root(excess, 0, excess(0), usual, usual, 1e-13)};
}

}  // namespace

double most_memory_busy(const Job& job, const Device& measured_on) {
  return memory_busy_at(std::exp(far), job, kinds_of(job, measured_on.calibration), measured_on.calibration);
}

Workload expand(const Job& job, const Device& measured_on, std::size_t place) {
  const Calibration& constants = measured_on.calibration;
  const std::vector<Kind> kinds = kinds_of(job, constants);
  const double level = find_memory_level(job, kinds, constants);
  const Stretches stretches = stretches_of(kinds);
  const Seconds interval = launch_interval(job, stretches, constants);
  const Seconds pause =
      std::max(Seconds{}, job.time - time_to_launch(stretches, interval)) / static_cast<double>(stretches.size());
  const Seconds put_off = pause * std::fmod(static_cast<double>(place) * std::numbers::phi, 1);

  Workload steps;
  for (const std::span<const Kind> stretch : stretches) {
    const Seconds host_work = steps.empty() ? pause - put_off : pause;
    if (job.busy < 1) steps.emplace_back().action = HostWork{host_work};
    for (const Kind& kind : stretch) {
      // The pauses between kernels are part of the idle time that was measured.
      steps.push_back({.action = kernel_of(job, kind, memory_need(kind, level), measured_on),
                       .repeat = kind.launches,
                       .measured_latency = Seconds{}});
      steps.emplace_back().action = LaunchGap{static_cast<double>(kind.launches) * interval};
    }
  }
  if (job.busy < 1 && place > 0) steps.emplace_back().action = HostWork{put_off};
  return steps;
}

}  // namespace roofshare
