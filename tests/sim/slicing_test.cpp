#include "sim/simulator.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace roofshare::testing {
namespace {

/// Ten waves of 100 us, twice. Each launch takes 5 us.
const std::string batch = R"(
device: {base: toy, launch_latency: 5us}
tenants:
  - {name: batch, kernels: [{blocks: 80, threads: 1024, block_time: 100us, repeat: 2}]}
)";

}  // namespace

TEST_CASE("A slice has the whole waves that fit in its time, or the blocks that are asked for") {
  const auto sliced = [](const std::string& slice) { return run(batch, {"tenants.batch.kernel_slice=" + slice}); };
  for (const auto& [slice, slices, waves] : {std::tuple{"none", 1, 10},
                                             {"1ms", 1, 10},
                                             {"300us", 4, 10},
                                             {"299us", 5, 10},
                                             {"1us", 10, 10},
                                             {"12", 7, 13},
                                             {"1000", 1, 10}}) {
    CAPTURE(slice);
    const Result result = sliced(slice);
    CHECK(result.launches == 2 * slices);
    CHECK(result.blocks == 160);
    CHECK(us(result.makespan) == exactly(2 * (5 * slices + 100 * waves)));
    CHECK(us(result.tenants[0].solo) == exactly(2010));
  }
}

TEST_CASE("Slices let another process in under MPS") {
  const std::string both = batch + "  - {start: 50us, kernels: [{blocks: 8, threads: 1024, block_time: 10us}]}";
  Scenario scenario = scenario_of(both, {"policy=mps"});
  Simulator simulator;
  CHECK(us(simulator.run(scenario).tenants[1].start) == exactly(1005));
  scenario.tenants[0].kernel_slice = 200.0_us;
  CHECK(us(simulator.run(scenario).tenants[1].start) == exactly(205));
  scenario.tenants[0].kernel_slice.reset();
  CHECK(us(simulator.run(scenario).tenants[1].start) == exactly(1005));
}

TEST_CASE("A slice that is no time and no count, or that makes too many launches, is refused") {
  CHECK_THROWS_WITH(run(batch, {"tenants.batch.kernel_slice=0"}), contains("kernel_slice"));
  CHECK_THROWS_WITH(run(batch, {"tenants.batch.kernel_slice=10%"}), contains("kernel_slice"));
  CHECK_THROWS_WITH(run(batch, {"tenants.batch.kernel_slice=1", "tenants.batch.kernels.0.blocks=1e9"}),
                    contains("the limit is"));
}

}  // namespace roofshare::testing
