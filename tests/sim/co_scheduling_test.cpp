// The policies that divide the GPU for throughput: where each one's idea decides, and where it does not help. The
// figures are worked out by arithmetic, on toy, whose SM does 1e7 operations in 10 us.
#include <fmt/format.h>

#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace roofshare::testing {
namespace {

/// A block takes an SM's arithmetic for 10 us, so one is enough to fill it.
std::string compute(int blocks, int threads) {
  return fmt::format("{{blocks: {}, threads: {}, flops: {}e7}}", blocks, threads, blocks);
}
/// A block takes all of DRAM for 1 us.
std::string memory_bound(int blocks) {
  return fmt::format("{{blocks: {}, threads: 1024, bytes: {}e5}}", blocks, 4 * blocks);
}
/// A block takes 10 us whatever is beside it, so speed goes by their number.
std::string waiting(int blocks, int threads) {
  return fmt::format("{{blocks: {}, threads: {}, block_time: 10us}}", blocks, threads);
}

Result run_pair(int sms, const std::string& policy, const std::string& first, const std::string& second) {
  return run(
      fmt::format("{{device: {{base: toy, sms: {}}}, policy: '{}', tenants: [{{kernels: [{}]}}, {{kernels: [{}]}}]}}",
                  sms, policy, first, second));
}

double first_finish(const Result& result) { return us(result.tenants[0].finish); }

}  // namespace

TEST_CASE("smk overlaps compute with memory, and gains nothing on two compute-bound kernels") {
  CHECK(us(run_pair(4, "streams", compute(400, 1024), memory_bound(1000)).makespan) == exactly(2000));
  CHECK(us(run_pair(4, "smk", compute(400, 1024), memory_bound(1000)).makespan) == exactly(1000));
  CHECK(us(run_pair(4, "smk", compute(400, 1024), compute(400, 1024)).makespan) == exactly(2000));
}

TEST_CASE("smk levels the shares of each kernel's dominant resource, and swaps out only the excess") {
  // A block of 'old' has a quarter of the registers, and one of 'new' an eighth of the threads. They get two and four.
  const Result result = run(R"({device: toy, policy: smk, tenants: [
      {name: old, kernels: [{blocks: 16, threads: 128, registers: 128, block_time: 10ms}]},
      {name: new, start: 1ms, kernels: [{blocks: 32, threads: 256, block_time: 1ms}]}]})");
  const double save_on_each_sm = 4 * 65536 / 400e9;
  CHECK(result.tenants[1].start.value == exactly(1e-3 + save_on_each_sm));
  CHECK(result.tenants[1].finish.value == exactly(3e-3 + 2 * save_on_each_sm));
  CHECK(result.preemptions.moved.value == exactly(2 * 8 * 65536));
  CHECK(result.preemptions.technique.empty());
}

TEST_CASE("Kernels that cannot share an SM get whole ones, and a thin one no more than it has blocks") {
  // The wide one has seven SMs, and one block fills each.
  for (const std::string policy : {"smk", "maestro", "lookahead"}) {
    CAPTURE(policy);
    const Result result = run_pair(8, policy, "{blocks: 1, threads: 128, block_time: 5ms}",
                                   "{blocks: 700, threads: 1024, registers: 64, block_time: 10us}");
    CHECK(us(result.tenants[1].finish) == exactly(1000));
  }
}

TEST_CASE("No room is kept for a kernel that the device's limit keeps from starting") {
  for (const std::string policy : {"smk", "warped-slicer", "maestro", "lookahead", "roofline", "cd-search"}) {
    CAPTURE(policy);
    const Result result =
        run(fmt::format("{{device: {{base: toy, max_kernels: 1}}, tenants: [{{kernels: [{0}]}}, {{kernels: [{0}]}}]}}",
                        waiting(800, 1024)),
            {"policy=" + policy});
    CHECK(us(result.makespan) == exactly(2000));
  }
}

TEST_CASE("With more kernels than it plans for, lookahead splits whole SMs") {
  // On an SM of its own each takes 100 us. Mixed with the others, one of many warps would take more than its part.
  std::string tenants = "{kernels: [" + compute(10, 1024) + "]}";
  for (int more = 0; more < 8; ++more) tenants += ", {kernels: [" + compute(10, 32) + "]}";
  const Result result = run("{device: {base: toy, sms: 9}, policy: lookahead, tenants: [" + tenants + "]}");
  for (const TenantResult& tenant : result.tenants) CHECK(us(tenant.finish) == exactly(100));
}

TEST_CASE("warped-slicer learns that one block is enough, and pays for the sampling where it learns nothing") {
  // For 120 us each has four SMs, with 1, 2, 3 and 4 blocks: 48 and 120 blocks end. Then every SM holds 1 and 3.
  const std::string policy = "warped-slicer:epoch=120us";
  const Result result = run_pair(8, policy, compute(48 + 800, 512), waiting(120 + 2400, 512));
  CHECK(first_finish(result) == exactly(1120));
  CHECK(us(result.makespan) == exactly(1120));
  // With 2 and 2, 1,696 of the second's blocks end in 1,060 us, and the other 824 take 26 waves.
  CHECK(us(run_pair(8, "smk", compute(48 + 800, 512), waiting(120 + 2400, 512)).makespan) == exactly(1320));

  CHECK(us(run_pair(8, policy, waiting(1720, 512), waiting(1720, 512)).makespan) == exactly(1120));
  CHECK(us(run_pair(8, "smk", waiting(1720, 512), waiting(1720, 512)).makespan) == exactly(1080));
}

TEST_CASE("maestro follows its best trial, and finds nothing where every split is as good") {
  // Each has one SM to itself. In the first epoch the others hold 2+2, 3+1, 1+3 and three times 2+2: 84 and 192 blocks
  // end. Then one tries 2+2 and five hold 1+3, which gives 7 and 21 blocks every 10 us.
  const std::string policy = "maestro:epoch=120us";
  const Result result = run_pair(8, policy, compute(84 + 700, 512), waiting(192 + 2100, 512));
  CHECK(first_finish(result) == exactly(1120));
  CHECK(us(result.makespan) == exactly(1120));
  CHECK(us(run_pair(8, "smk", compute(84 + 700, 512), waiting(192 + 2100, 512)).makespan) == exactly(980 + 230));

  CHECK(us(run_pair(8, policy, waiting(1600, 512), waiting(1600, 512)).makespan) == exactly(1000));
}

TEST_CASE("lookahead starts with the split that the others must search for, and cannot beat arithmetic") {
  const Result result = run_pair(8, "lookahead", compute(800, 512), waiting(2400, 512));
  CHECK(first_finish(result) == exactly(1000));
  CHECK(us(result.makespan) == exactly(1000));
  CHECK(us(run_pair(8, "smk", compute(800, 512), waiting(2400, 512)).makespan) == exactly(1250));

  CHECK(us(run_pair(8, "lookahead", compute(800, 512), compute(800, 512)).makespan) == exactly(2000));
}

TEST_CASE("lookahead keeps a stream's room over a short kernel, and does not lend it to long blocks") {
  // Half of every SM is the first's. Had the second been lent three of those places, it would hold them for 5 ms.
  const std::string wide = "{blocks: 4, threads: 1024, block_time: 1ms}";
  const std::string steps = wide + ", {blocks: 1, threads: 1024, block_time: 10us}, " + wide;
  const Result result = run_pair(4, "lookahead", steps, "{blocks: 400, threads: 1024, block_time: 5ms}");
  CHECK(first_finish(result) == exactly(2010));
}

TEST_CASE("lookahead's error can change what it chooses, and never what the kernels take") {
  const std::string pair = R"({device: gtx1080ti, policy: lookahead, tenants: [
      {workload: parboil/lbm}, {workload: rodinia/hotspot}]})";
  const Result exact = run(pair);
  int changed = 0;
  for (const std::string seed : {"1", "2", "3", "4", "5", "6"}) {
    CHECK(run(pair, {"seed=" + seed}).stp == exact.stp);
    const Result misled = run(pair, {"policy.estimate_error=90%", "seed=" + seed});
    CHECK(misled.tenants[0].solo == exact.tenants[0].solo);
    changed += misled.stp == exact.stp ? 0 : 1;
  }
  CHECK(changed > 0);
  CHECK_THROWS_WITH(run(pair, {"policy.estimate_error=100%"}), contains("below 100%"));
  CHECK_THROWS_WITH(run(pair, {"policy.estimate_error=0.2"}), contains("%"));
}

TEST_CASE("roofline takes a memory-bound tenant's SMs at once, and cd-search one each epoch") {
  const auto finish_under = [](const std::string& policy) {
    const Result result = run_pair(12, policy, compute(920, 1024), memory_bound(4000));
    CHECK(us(result.tenants[1].finish) == exactly(4000));
    return first_finish(result);
  };
  CHECK(finish_under("spatial") == exactly(77 * 20));
  // 72 blocks end on six SMs, and the other 848 take 39 waves on eleven.
  CHECK(finish_under("roofline:epoch=120us") == exactly(120 + 39 * 20));
  // 480 end on 6, 7, 8, 9 and 10 SMs, and the other 440 take 20 waves.
  CHECK(finish_under("cd-search:epoch=120us") == exactly(600 + 20 * 20));
}

TEST_CASE("roofline waits for the SMs that it moves to drain") {
  // The first wave of these blocks ends at 160 us.
  const std::string slow_blocks = "{blocks: 80, threads: 1024, bytes: 1.28e9}";
  CHECK(first_finish(run_pair(4, "roofline:epoch=100us", compute(32 + 300, 1024), slow_blocks)) == exactly(1160));
  CHECK(first_finish(run_pair(4, "roofline:epoch=100us:preemption=ideal", compute(20 + 300, 1024), slow_blocks)) ==
        exactly(1100));
}

TEST_CASE("roofline gives the SMs back an epoch after the phase changes") {
  // From 500 us on, the first is compute-bound: 10 blocks end on its one SM, and the other 100 on two.
  const std::string phases = memory_bound(500) + ", " + compute(110, 1024);
  CHECK(first_finish(run_pair(4, "roofline:epoch=100us", phases, compute(1000, 1024))) == exactly(1100));
}

TEST_CASE("Where DRAM is not saturated, roofline moves nothing, and cd-search pays for one step and takes it back") {
  // Measured on four SMs, so on six it draws 75%, and a wave takes 10 us.
  const std::string unsaturated = "{blocks: 2400, threads: 1024, duration: 3ms, utilization: {dram: 50%}}";
  CHECK(first_finish(run_pair(12, "spatial", unsaturated, compute(4000, 1024))) == exactly(2000));
  CHECK(first_finish(run_pair(12, "roofline:epoch=120us", unsaturated, compute(4000, 1024))) == exactly(2000));
  // One SM of six is gone for 120 us.
  CHECK(first_finish(run_pair(12, "cd-search:epoch=120us", unsaturated, compute(4000, 1024))) == exactly(2020));
}

TEST_CASE("smart-even hands on the SMs that a grid cannot fill, and profile those that would not speed it up") {
  for (const auto& [split, beside_thin, beside_memory] :
       {std::tuple{"even", 1500, 1500}, {"smart-even", 1000, 1500}, {"profile", 1000, 1000}, {"best", 1000, 1000}}) {
    CAPTURE(split);
    const std::string policy = std::string("spatial:split=") + split;
    CHECK(first_finish(run_pair(4, policy, compute(300, 1024), waiting(2, 1024))) == exactly(beside_thin));
    CHECK(first_finish(run_pair(4, policy, compute(300, 1024), memory_bound(1000))) == exactly(beside_memory));
  }
}

TEST_CASE("Only the best split sees contention, and none helps two equal compute-bound tenants") {
  // The short one has half of DRAM, or with three SMs three quarters. The long one ends when all bytes have moved.
  CHECK(run_pair(4, "spatial:split=profile", memory_bound(60), memory_bound(240)).stp == exactly(0.5 + 0.8));
  CHECK(run_pair(4, "spatial:split=best", memory_bound(60), memory_bound(240)).stp == exactly(0.75 + 0.8));
  CHECK(run_pair(4, "spatial:split=best", compute(120, 1024), compute(120, 1024)).stp == exactly(1));
}

TEST_CASE("gpusched orders tasks so that one's copy overlaps another's kernel") {
  const std::string scenario = R"({device: toy, tenants: [
      {name: a, kernels: [{copy: 30MB, direction: to_device}, {blocks: 8, threads: 1024, block_time: 1ms}]},
      {name: b, kernels: [{copy: 10MB, direction: to_device}, {blocks: 8, threads: 1024, block_time: 3ms}]}]})";
  CHECK(ms(run(scenario, {"policy=serial"}).makespan) == exactly(8));
  CHECK(ms(run(scenario, {"policy=streams"}).makespan) == exactly(7));
  CHECK(ms(run(scenario, {"policy=gpusched"}).makespan) == exactly(5));
}

TEST_CASE("gpusched issues tasks together only if they underfill the GPU and fit its memory") {
  const std::string scenario = R"({device: {base: toy, hardware_queues: 1}, policy: gpusched, tenants: [
      {name: a, kernels: [{blocks: 4, threads: 1024, block_time: 1ms, repeat: 3}]},
      {name: b, kernels: [{blocks: 4, threads: 1024, block_time: 1ms, repeat: 3}]}]})";
  CHECK(ms(run(scenario).makespan) == exactly(3));
  // The one queue is a's until its last kernel is dispatched.
  CHECK(ms(run(scenario, {"policy=streams"}).makespan) == exactly(5));
  CHECK(ms(run(scenario, {"tenants.b.kernels.0.blocks=5"}).makespan) == exactly(6));
  CHECK(ms(run(scenario, {"tenants.a.memory=10GB", "tenants.b.memory=10GB"}).makespan) == exactly(6));
  CHECK_THROWS_WITH(run(scenario, {"tenants.a.memory=20GB"}), contains("20 GB"));
}

TEST_CASE("gpusched gives each user a turn before anyone's second") {
  const std::string scenario = R"({device: toy, tenants: [
      {name: greedy, requests: 3, kernels: [{blocks: 8, threads: 1024, block_time: 1ms}]},
      {name: late, start: 0.5ms, kernels: [{blocks: 8, threads: 1024, block_time: 1ms}]}]})";
  CHECK(ms(run(scenario, {"policy=serial"}).tenants[1].start) == exactly(3));
  CHECK(ms(run(scenario, {"policy=gpusched"}).tenants[1].start) == exactly(1));
}

}  // namespace roofshare::testing
