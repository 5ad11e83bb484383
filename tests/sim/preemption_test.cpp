// Each technique, worked out by arithmetic on the toy device. tests/cases has the plainest case of each.
#include <numbers>

#include "sim/simulator.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace roofshare::testing {
namespace {

/// 1,024 threads of 32 registers hold 128 KiB, which take this many microseconds at 400 GB/s.
constexpr double state = 0.32768;

/// Two waves of 1 ms, and at 250 us a kernel that fills the GPU for 100 us.
const std::string pair = R"(
device: toy
policy: {name: priority, preemption: switch}
tenants:
  - {name: low, kernels: [{blocks: 16, threads: 1024, block_time: 1ms}]}
  - {name: high, priority: 1, start: 250us, kernels: [{blocks: 8, threads: 1024, block_time: 100us}]}
)";

std::string with_third(const std::string& keys, int blocks = 8) {
  return pair + "  - {name: third, " + keys + ", kernels: [{blocks: " + std::to_string(blocks) +
         ", threads: 1024, block_time: 100us}]}";
}

}  // namespace

TEST_CASE("A switch moves registers and shared memory out and back, and pays the fixed cost once") {
  const Result result = run(pair, {"device.preemption_cost=10us", "tenants.low.kernels.0.shared_memory=32KiB"});
  const double transfer = 8 * 1.25 * state;
  CHECK(us(result.tenants[1].start) == exactly(250 + 10 + transfer));
  CHECK(us(result.tenants[0].finish) == exactly(2100 + 10 + 2 * transfer));
  CHECK(us(result.tenants[0].time.by_cause[Cause::preempted]) == exactly(10 + 2 * transfer));
  CHECK(us(result.tenants[0].time.waiting_behind[1]) == exactly(100));
  CHECK(result.preemptions.count == 1);
  CHECK(us(result.preemptions.max_latency) == exactly(10 + transfer));
  CHECK(result.preemptions.moved.value == exactly(2 * 8 * 160 * 1024));
  CHECK(result.utilization.resource[Resource::dram] == exactly(2 * transfer / us(result.makespan)));
  CHECK(result.preemptions.lost_work == Seconds{});
  CHECK(result.preemptions.utilization == 0);
  CHECK_FALSE(result.preemptions.bound_misses);
}

TEST_CASE("A save shares DRAM with the blocks that run on, and slows them") {
  const Result result =
      run(pair, {"tenants.low.kernels=[{blocks: 16, threads: 1024, bytes: 8e8}]", "tenants.high.kernels.0.blocks=1"});
  // Two blocks are saved while six run, so each has an eighth of the bandwidth. DRAM is never idle.
  CHECK(us(result.tenants[1].start) == exactly(250 + 8 * state));
  CHECK(us(result.tenants[0].finish) == exactly(2000 + 4 * state));
}

TEST_CASE("A more urgent kernel takes over a save that is under way") {
  const Result result = run(with_third("priority: 2, start: 251us"));
  CHECK(us(result.tenants[2].start) == exactly(250 + 8 * state));
  CHECK(us(result.tenants[1].start) == exactly(350 + 8 * state));
  CHECK(us(result.tenants[0].finish) == exactly(2200 + 16 * state));
  CHECK(result.preemptions.count == 2);
}

TEST_CASE("A restore that is preempted is dropped at once, and made again") {
  const Result result = run(with_third("priority: 1, start: 354us"));
  const double restored = 354 - (350 + 8 * state);
  CHECK(us(result.tenants[2].start) == exactly(354));
  CHECK(us(result.tenants[0].finish) == exactly(2200 + 16 * state + restored));
  CHECK(result.preemptions.moved.value == exactly((16 + restored / state) * 128 * 1024));
}

TEST_CASE("A block can be flushed up to the point that its kernel states") {
  const auto flushed = [](const std::string& key) { return run(pair, {"policy.preemption=flush", key}); };
  const Result early = flushed("tenants.low.kernels.0.idempotent=25%");
  CHECK(us(early.tenants[1].start) == exactly(250));
  CHECK(us(early.preemptions.lost_work) == exactly(250));
  CHECK(us(early.tenants[0].time.by_cause[Cause::preempted]) == exactly(250));
  CHECK(early.blocks == 24);
  CHECK(us(flushed("tenants.low.kernels.0.idempotent=24.9%").tenants[1].start) == exactly(1000));

  CHECK(us(flushed("tenants.low.idempotent=true").tenants[1].start) == exactly(250));
  CHECK_THROWS_WITH(run(pair, {"tenants.low.idempotent=true", "tenants.low.kernels.0.idempotent=no"}),
                    contains("in one place"));
}

TEST_CASE("Chimera flushes the young, switches the middle-aged and drains the old") {
  const Result result = run(R"(
device: {base: toy, sms: 1}
policy: {name: priority, preemption: chimera}
tenants:
  - idempotent: true
    kernels:
      - {stream: a, blocks: 1, threads: 512, block_time: 1ms}
      - {launch_gap: 500us}
      - {stream: b, blocks: 1, threads: 512, block_time: 1ms}
      - {launch_gap: 494.5us}
      - {stream: c, blocks: 1, threads: 512, block_time: 1ms}
  - {priority: 1, start: 995us, kernels: [{blocks: 1, threads: 512, block_time: 100us}]}
)");
  CHECK(us(result.tenants[1].start) == exactly(1000));
  CHECK(us(result.preemptions.lost_work) == exactly(0.5, 1e-6));
  CHECK(result.preemptions.moved.value == exactly(2 * 64 * 1024));
  CHECK(result.preemptions.utilization.value_or(0) == exactly(0.25));
  CHECK(result.preemptions.bound_misses == 0);
}

TEST_CASE("A bound that nothing meets gives the quickest way, and counts as missed") {
  const Result result = run(pair, {"policy=priority:preemption=chimera:latency_bound=1us"});
  CHECK(us(result.preemptions.max_latency) == exactly(8 * state));
  CHECK(result.preemptions.bound_misses == 1);
  CHECK(run(pair, {"policy=priority:preemption=drain:latency_bound=750us"}).preemptions.bound_misses == 0);
  CHECK(run(pair, {"policy=priority:preemption=drain:latency_bound=749us"}).preemptions.bound_misses == 1);
}

TEST_CASE("A newcomer takes no more SMs than it can use, and free ones first") {
  CHECK(us(run(pair, {"tenants.high.kernels.0.blocks=3"}).preemptions.max_latency) == exactly(4 * state));
  const Result roomy = run(pair, {"tenants.low.kernels.0.blocks=4", "tenants.high.kernels.0.blocks=4"});
  CHECK(roomy.preemptions.count == 0);
  CHECK(us(roomy.tenants[1].start) == exactly(250));

  // Four blocks that compute would fit on one SM, and take four times as long there.
  const Result thin =
      run(pair, {"policy.preemption=ideal", "tenants.high.kernels=[{blocks: 4, threads: 256, flops: 4e8}]"});
  CHECK(us(thin.tenants[1].finish) == exactly(350));
}

TEST_CASE("SMs that are not claimed go on being refilled during a drain") {
  const Result result = run(pair, {"policy.preemption=drain", "tenants.high.kernels.0.blocks=2"});
  // Six blocks start at 1 ms, and the last two when the newcomer has ended.
  CHECK(us(result.tenants[0].finish) == exactly(2100));
  CHECK(result.utilization.occupancy == exactly((16 * 1000 + 2 * 100) / (8 * 2100.0)));
}

TEST_CASE("A drain that ends its kernel, and leaves the newcomer alone, is timed like any other") {
  const Result result = run(pair, {"policy.preemption=drain", "tenants.low.kernels.0.blocks=8",
                                   "tenants.high.kernels=[{blocks: 1, threads: 1024, flops: 1e8}]"});
  CHECK(us(result.preemptions.max_latency) == exactly(750));
  CHECK(us(result.preemptions.taken) == exactly(750));
}

TEST_CASE("The least urgent kernel gives way") {
  const Result result =
      run(with_third("priority: 2, start: 300us", 2), {"policy.preemption=ideal", "tenants.high.kernels.0.blocks=2"});
  CHECK(us(result.tenants[1].finish) == exactly(350));
  CHECK(result.preemptions.count == 2);
}

TEST_CASE("Dual-Kernel uses the room that is left over, for two kernels and no more") {
  const std::string three = R"(
device: {base: toy, sms: 1}
policy: {name: priority, preemption: dual-kernel}
tenants:
  - {name: a, kernels: [{blocks: 1, threads: 256, block_time: 1ms}]}
  - {name: b, kernels: [{blocks: 1, threads: 256, block_time: 2ms}]}
  - {name: c, kernels: [{blocks: 1, threads: 256, block_time: 1ms}]}
)";
  const Result equals = run(three);
  CHECK(equals.tenants[1].start == Seconds{});
  CHECK(us(equals.tenants[2].start) == exactly(1000));
  CHECK(us(run(three, {"policy.preemption=chimera"}).tenants[1].start) == exactly(1000));

  const Result urgent = run(three, {"tenants.b.priority=1", "tenants.c.priority=2", "tenants.c.start=100us"});
  CHECK(us(urgent.tenants[2].start) == exactly(100 + state / 4));
  CHECK(us(urgent.tenants[1].finish) == exactly(2000));
}

TEST_CASE("Dual-Kernel evicts the run that loses least, and a block starts when its own space is free") {
  // The first newcomer sets one of the two blocks back by 100 us. At 990 us the other has 10 us left.
  std::vector<std::string> settings{"device.sms=1", "policy.preemption=dual-kernel", "tenants.high.kernels.0.blocks=1"};
  const Result drained = run(with_third("priority: 1, start: 990us", 1), settings);
  CHECK(us(drained.tenants[2].start) == exactly(1000));
  CHECK(drained.preemptions.moved.value == exactly(2 * 128 * 1024));

  const Result both = run(with_third("priority: 1, start: 990us", 2), settings);
  CHECK(us(both.tenants[2].start) == exactly(990 + state));
  CHECK(us(both.tenants[2].finish) == exactly(1100));

  settings.emplace_back("policy.latency_bound=9us");
  CHECK(us(run(with_third("priority: 1, start: 990us", 1), settings).tenants[2].start) == exactly(990 + state));
}

TEST_CASE("First fit splits the registers that opposite ends keep in one piece") {
  const std::string quarter_and_halves = R"(
device: {base: toy, sms: 1}
policy: {name: priority, preemption: dual-kernel}
tenants:
  - kernels: [{blocks: 1, threads: 512, registers: 32, block_time: 100us}]
  - kernels: [{blocks: 2, threads: 512, registers: 64, block_time: 1ms}]
)";
  const Result apart = run(quarter_and_halves);
  CHECK(us(apart.makespan) == exactly(1100));
  CHECK(apart.preemptions.fragmentation == 0);
  // A quarter is free on each side of the first half, from 100 us until it ends.
  const Result first_fit = run(quarter_and_halves, {"policy.allocator=first-fit"});
  CHECK(us(first_fit.makespan) == exactly(2000));
  CHECK(first_fit.preemptions.fragmentation.value_or(0) == exactly(900.0 / 2000));
}

TEST_CASE("A spread of block lengths makes a drain wait for the slowest, and changes nothing else") {
  Scenario scenario = scenario_of(pair, {"policy.preemption=drain", "tenants.low.block_spread=30%"});
  // The greater of two draws, one from each half: on average 2 Phi(sigma) for a log-normal with a mean of 1.
  const double sigma = std::sqrt(std::log(1 + 0.3 * 0.3));
  Simulator simulator;
  double sum = 0;
  for (scenario.seed = 0; scenario.seed < 4000; ++scenario.seed)
    sum += us(simulator.run(scenario).preemptions.max_latency);
  CHECK(sum / 4000 == exactly(750 * (1 + std::erf(sigma / std::numbers::sqrt2)), 0.01));
  CHECK(us(run(pair, {"tenants.low.block_spread=30%"}).makespan) == exactly(2100 + 16 * state));
}

TEST_CASE("Grids of a trillion blocks are preempted, and share SMs, without being walked") {
  const Result switched = run(pair, {"tenants.low.kernels.0.blocks=8e12", "tenants.high.kernels.0.blocks=8e12"});
  CHECK(switched.makespan.value == exactly(1.1e9));
  // Shared memory holds the newcomer to one block an SM, and the other kernel keeps one beside it.
  const Result shared = run(pair, {"policy.preemption=dual-kernel", "tenants.low.kernels.0.blocks=8e12",
                                   "tenants.high.kernels.0.blocks=4e12", "tenants.high.kernels.0.shared_memory=40KiB"});
  CHECK(shared.tenants[1].finish.value == exactly(1e8));
  CHECK(shared.tenants[0].finish.value == exactly(1e9 + 0.5e8));
}

TEST_CASE("A tenant whose every block is flushed, or never restored in full, starves") {
  for (const auto& [technique, gap] : {std::pair{"flush", "50us"}, {"switch", "1us"}}) {
    CAPTURE(technique);
    const Result result = run(
        pair, {std::string("policy.preemption=") + technique, "tenants.low.idempotent=true", "tenants.low.deadline=5ms",
               "tenants.high.arrivals=closed", std::string("device.launch_latency=") + gap});
    CHECK(result.tenants[0].starved);
    CHECK(result.tenants[0].deadline_misses == 1);
  }
  // With 0.05 us of work in each gap, it needs 35,000 more rounds, and gets there.
  const Result slow =
      run(pair, {"policy.preemption=ideal", "tenants.high.arrivals=closed", "device.launch_latency=50ns"});
  CHECK_FALSE(slow.tenants[0].starved);
  CHECK(slow.tenants[0].requests == 1);
}

}  // namespace roofshare::testing
