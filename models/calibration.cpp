// docs/accuracy.md gives the command and the data behind the shipped values.
#include "models/calibration.hpp"

#include <array>

namespace roofshare {
namespace {

using enum Constant::Unit;
using enum Constant::Scope;
using C = Calibration;

template <auto member>
double& at(Calibration& calibration) {
  if constexpr (std::is_same_v<decltype(member), Seconds C::*>) {
    return (calibration.*member).value;
  } else {
    return calibration.*member;
  }
}

// clang-format off
constexpr std::array table = std::to_array<Constant>({
//  name                    member                       unit    shipped  guess   least  most   scope
    {"compute_efficiency",  at<&C::compute_efficiency>,  share,  0.87,    0.87,   0.05,  1,     known_work,
     "the part of a compute peak that a kernel can reach"},
    {"dram_efficiency",     at<&C::dram_efficiency>,     share,  0.9,     0.9,    0.05,  1,     known_work,
     "the part of DRAM's peak that a kernel can reach"},
    {"launch_latency",      at<&C::launch_latency>,      time,   1e-6,    1e-6,   0,     0.001, known_work,
     "from the head of a stream to the dispatch queue"},
    {"kernel_overhead",     at<&C::kernel_overhead>,     time,   1.89e-6, 2e-6,   0,     0.001, any_work,
     "the part of a kernel's time that scales with nothing"},
    {"warps_to_saturate",   at<&C::warps_to_saturate>,   number, 24,      24,     0,     10000, known_work,
     "warps of 32 registers that keep the issue slots busy"},
    {"l2_latency_cycles",   at<&C::l2_latency_cycles>,   number, 176,     200,    0,     1e5,   any_work,
     "of a round trip to L2"},
    {"dram_latency",        at<&C::dram_latency>,        time,   1.65e-7, 2.5e-7, 0,     1e-4,  any_work,
     "what a miss in L2 adds to that"},
    {"crowding",            at<&C::crowding>,            share,  0.518,   0.5,    0,     0.9,   any_work,
     "the part of its SM's work that a block waits for below saturation"},
    {"switch_cost",         at<&C::switch_cost>,         time,   0,       6e-5,   0,     0.01,  one_device,
     "of passing the GPU to another process"},
    {"idle_timeout",        at<&C::idle_timeout>,        time,   2e-5,    2e-5,   0,     0.01,  not_fitted,
     "how long an idle process keeps its time slice"},
    {"job_launches",        at<&C::job_launches>,        number, 148,     300,    1,     1e5,   jobs,
     "kernels in a step of the smallest network"},
    {"job_training_factor", at<&C::job_training_factor>, number, 7.53,    3,      1,     100,   jobs,
     "how many times as many a training step has"},
    {"job_time_per_launch", at<&C::job_time_per_launch>, time,   7.58e-5, 1e-4,   1e-6,  1,     jobs,
     "the GPU time for each sample that adds a kernel"},
    {"job_length_spread",   at<&C::job_length_spread>,   number, 0.782,   0.6,    0,     3,     jobs,
     "the standard deviation of the logarithm of kernels' lengths"},
    {"job_waves",           at<&C::job_waves>,           number, 2.6,     2,      0.001, 1000,  jobs,
     "of a kernel of 250us in a job that draws 40% of DRAM while busy"},
    {"job_width_spread",    at<&C::job_width_spread>,    number, 0.905,   0.8,    0,     3,     jobs,
     "the standard deviation of the logarithm of their waves"},
    {"job_compute",         at<&C::job_compute>,         share,  0.378,   0.5,    0.01,  0.95,  jobs,
     "the part of the reachable FP32 rate that a wide kernel uses"},
    {"job_launch_interval", at<&C::job_launch_interval>, time,   2.48e-5, 3e-5,   1e-6,  0.01,  jobs,
     "the host's time for each launch"},
    {"job_serial_part",     at<&C::job_serial_part>,     share,  0.714,   0.5,    0.01,  1,     jobs,
     "the least part of idle time that a slower GPU cannot hide"},
});
// clang-format on

}  // namespace

std::span<const Constant> constants() { return table; }

Calibration shipped_calibration() {
  Calibration calibration;
  for (const Constant& constant : table) constant.in(calibration) = constant.shipped;
  return calibration;
}

}  // namespace roofshare
