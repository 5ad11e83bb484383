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
  return us(run("{device: a100, tenants: [{name: a, kernels: [" + kernel + "]}]}", settings).makespan);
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
  // One warp gets a sixth of its SM.
  CHECK(time_on_a100("{blocks: 108, threads: 32, flops: 19.5e9}") == exactly(6 * 1000 / 0.87 + 3));
  // One warp moves 256 bytes in 600 cycles at 1,410 MHz.
  CHECK(time_on_a100("{blocks: 1, threads: 32, bytes: 256000}") == exactly(1000 * 600 / 1410.0 + 3));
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
