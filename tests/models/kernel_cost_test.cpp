// How long does a kernel take alone, and how does that change with the device?
#include "models/estimates.hpp"
#include "models/occupancy.hpp"
#include "models/presets.hpp"
#include "sim/simulator.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/random_scenarios.hpp"

namespace roofshare::testing {
namespace {

double time_on_a100(const std::string& kernel, const std::vector<std::string>& settings = {}) {
  return us(run("{device: " + round_a100() + ", tenants: [{name: a, kernels: [" + kernel + "]}]}", settings).makespan);
}

}  // namespace

TEST_CASE("Alone on its own device, a measured kernel takes exactly its duration") {
  Random random(1);
  for (int i = 0; i < 1000; ++i) {
    CAPTURE(i);
    Scenario scenario{.device = presets()[i % presets().size()].device,
                      .model = random.pick({Model::ideal, Model::calibrated})};
    scenario.device.launch_latency = Seconds{};
    MeasuredWork work{Seconds{random.log_uniform(1e-6, 1)}};
    if (random.chance(0.7)) {
      work.utilization = resources({{Resource::fp32, random.pick({0.0, 1.0, random.uniform()})},
                                    {Resource::dram, random.pick({0.0, 1.0, random.uniform()})}});
    }
    const Kernel kernel{random.pick<std::string>({"gemm", "xmma", "gemv", "elementwise", ""}),
                        static_cast<std::int64_t>(random.log_uniform(1, 1e7)),
                        {random.integer(1, 512), random.integer(8, 63), random.pick({0, 20'000})},
                        work};
    scenario.tenants = {{.name = "a", .workload = std::make_shared<const Workload>(Workload{{kernel}})}};
    CHECK(simulate(scenario).makespan.value == exactly(work.duration.value));
  }
}

TEST_CASE("A measured kernel reports the utilisation that it was given") {
  const Result result = run(R"({device: {base: a100, launch_latency: 0}, tenants: [{kernels: [
      {blocks: 8640, threads: 256, duration: 1ms, utilization: {fp32: 60%, dram: 20%}}]}]})");
  CHECK(result.utilization.resource[Resource::fp32] == exactly(0.6));
  CHECK(result.utilization.resource[Resource::dram] == exactly(0.2));
}

TEST_CASE("Measurements stay with the device that they were made on") {
  const std::string compute = "{blocks: 8640, threads: 256, duration: 1ms, utilization: {fp32: 100%}}";
  const std::string memory = "{blocks: 8640, threads: 256, duration: 1ms, utilization: {dram: 100%}}";
  CHECK(time_on_a100(compute, {"model=ideal", "device.sms=54"}) == exactly(2000));
  CHECK(time_on_a100(compute, {"model=ideal", "device.clock=705MHz"}) == exactly(2000));
  CHECK(time_on_a100(memory, {"model=ideal", "device.sms=54"}) == exactly(1000));
  CHECK(time_on_a100(memory, {"model=ideal", "device=a100-80gb"}) == exactly(1000 * 1555.0 / 1935));
  CHECK(time_on_a100(memory, {"model=ideal", "tenants.a.measured_on=a100-80gb"}) == exactly(1000 * 1935.0 / 1555));
  // Of 1 ms, 2 us scale with nothing; the launch takes 1 us more.
  CHECK(time_on_a100(compute, {"device.clock=705MHz"}) == exactly(2 * 998 + 2 + 1));
}

TEST_CASE("The calibrated model falls short of the rooflines by its stated constants") {
  CHECK(time_on_a100("{blocks: 8640, threads: 256, flops: 19.5e9}") == exactly(1000 / 0.87 + 3));
  CHECK(time_on_a100("{blocks: 8640, threads: 256, bytes: 1555e6}") == exactly(1000 / 0.9 + 3));
  // FP32 takes half of the issue slots, which need 24 warps. One warp so takes 12 times as long as the unit, and waits
  // for half of its own work on top.
  const double unit_us = 1000 / 0.87;
  const double issue_us = 19.5e9 / (108 * 256 * 1410) / 0.87;
  CHECK(time_on_a100("{blocks: 108, threads: 32, flops: 19.5e9}") == exactly(24 * issue_us + unit_us / 2 + 3));
  // Twice the registers do the work of two warps. However many it has, a warp reaches only a quarter of the unit.
  CHECK(time_on_a100("{blocks: 108, threads: 32, registers: 64, flops: 19.5e9}") ==
        exactly(12 * issue_us + unit_us / 2 + 3));
  CHECK(time_on_a100("{blocks: 108, threads: 32, registers: 255, flops: 19.5e9}") == exactly(4.5 * unit_us + 3));
}

TEST_CASE("A miss in L2 adds a latency that the clock does not change") {
  // One warp moves 256 bytes in 200 cycles and 0.3 us. Its SM's port moves 64 bytes a cycle, and it waits half of that.
  const std::string one_warp = "{blocks: 1, threads: 32, bytes: 256000}";
  CHECK(time_on_a100(one_warp) == exactly(1000 * (202 / 1410.0 + 0.3) + 3));
  CHECK(time_on_a100(one_warp, {"device.clock=705MHz"}) == exactly(1000 * (202 / 705.0 + 0.3) + 3));
}

TEST_CASE("A kernel measured near DRAM's peak needs bandwidth, and one far below it needs SMs") {
  const auto kernel = [](const std::string& dram) {
    return "{blocks: 86400, threads: 256, duration: 1002us, utilization: {dram: " + dram + "}}";
  };
  CHECK(time_on_a100(kernel("80%"), {"device.sms=72"}) == exactly(1003, 1e-6));
  CHECK(time_on_a100(kernel("80%"), {"device.dram_bandwidth=777.5GB/s"}) == exactly(2003, 1e-6));
  CHECK(time_on_a100(kernel("20%"), {"device.sms=72"}) == exactly(1503, 1e-6));
  CHECK(time_on_a100(kernel("20%"), {"device.dram_bandwidth=777.5GB/s"}) == exactly(1003, 1e-6));
}

TEST_CASE("Data that no longer fits in a share of L2 comes from DRAM") {
  const Device& a100 = *find_preset("a100");
  const KernelCost whole = cost_of({"elementwise", 8640, {256}, MeasuredWork{12.0_us}}, a100, a100, Model::calibrated);
  const double traffic = whole.block_work[Resource::l2];
  const double misses = whole.block_work[Resource::dram];
  const double needs = 8640 * traffic / 2 / a100.l2_size.value;
  REQUIRE(needs < 1);
  const auto dram_within = [&](std::initializer_list<double> shares) {
    KernelCost cost = whole;
    for (const double share : shares) confine_to_l2_share(cost, share);
    CHECK(cost.demand.service[Resource::dram] / whole.demand.service[Resource::dram] ==
          exactly(cost.block_work[Resource::dram] / misses));
    return cost.block_work[Resource::dram];
  };
  CHECK(dram_within({needs * 1.01}) == misses);
  CHECK(dram_within({needs / 4}) == exactly(misses + 0.75 * (traffic - misses)));
  CHECK(dram_within({needs / 2, needs / 4}) == exactly(dram_within({needs / 4})));

  // The same must happen in a MIG instance, and not stay behind in the simulator.
  Scenario scenario = scenario_of(
      "{device: a100, policy: mig, tenants: [{slice: 1g, kernels: [{name: elementwise, blocks: 8640, threads: 256, "
      "duration: 12us}]}]}");
  Simulator simulator;
  const auto dram_moved = [&] {
    const Result& result = simulator.run(scenario);
    return result.utilization.resource[Resource::dram] * a100.peak[Resource::dram] * result.makespan.value / 8640;
  };
  CHECK(dram_moved() == exactly(dram_within({1.0 / 8})));
  scenario.policy.name = "streams";
  CHECK(dram_moved() == exactly(misses));
}

TEST_CASE("A kernel's kind comes from its name, and not from its parameters") {
  const auto kind = [](const std::string& name, Seconds duration = 5.0_us) {
    return estimate_demand({name, 100, {128}, MeasuredWork{duration}}, *find_preset("a100")).kind;
  };
  CHECK(kind("void gemv2T_kernel_val<int, float>(T1)") == "matrix-vector");
  CHECK(kind("ampere_fp16_s16816gemm_fp16_128x256") == "tensor-core");
  CHECK(kind("ampere_sgemm_128x32_tn") == "matrix");
  CHECK(kind("vectorized_elementwise_kernel<4>(GemmParams<(int)1>)") == "streaming-in-l2");
  CHECK(kind("vectorized_elementwise_kernel", 1.0_ms) == "streaming");
  CHECK(kind("hotspot") == "other");
}

}  // namespace roofshare::testing
