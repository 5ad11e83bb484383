// Does the timeline show what the result says?
#include "sim/timeline/digest.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/random_scenarios.hpp"
#include "traces/results/json.hpp"
#include "traces/timeline/words.hpp"

namespace roofshare::testing {
namespace {

constexpr std::size_t every_piece = 1'000'000;

/// The reasons for the waits of the second tenant, which is `second`, behind a first that has `first`.
std::vector<std::string> reasons_for_waits(const std::string& head, const std::string& first,
                                           const std::string& second) {
  const Scenario scenario =
      scenario_of("{" + head + ", tenants: [{name: a, kernels: [" + first + "]}, {name: b, " + second + "}]}");
  Digest digest(scenario, {}, every_piece);
  record(scenario, {&digest});
  std::vector<std::string> reasons;
  for (const Span& span : digest.spans) {
    if (span.tenant == 1 && span.doing > Span::Doing::host) reasons.push_back(TimelineWords(scenario).reason(span));
  }
  return reasons;
}

}  // namespace

TEST_CASE("Under every policy, the pieces of a timeline add up to the result", "[timeline]") {
  for (const PolicyChoice& policy : every_policy()) {
    for (int seed = 0; seed < 12; ++seed) {
      CAPTURE(label(policy), seed);
      const Scenario scenario = varied_scenario(seed, policy, late_flushes_under(policy));
      Digest digest(scenario, {}, every_piece);
      const Result result = record(scenario, {&digest});
      const auto over_run = [&result](double seconds) { return Approx(seconds / result.makespan.value).margin(1e-6); };

      double warp_seconds = 0;
      bool within_device = true;
      for (const BlockRun& run : digest.blocks) {
        warp_seconds += (run.to - run.from).value * run.sms * run.warps;
        within_device &= run.first_sm + run.sms <= scenario.device.sms &&
                         run.first_warp + run.warps <= empty_sm(scenario.device.sm).warps;
      }
      CHECK(within_device);
      CHECK(result.utilization.occupancy ==
            over_run(warp_seconds / scenario.device.sms / empty_sm(scenario.device.sm).warps));
      CHECK(result.utilization.occupancy == over_run(digest.bins.bottomRows(scenario.tenants.size()).sum()));
      // A drain that draws a block's length stretches its work with it.
      if (!policy.words.contains("preemption"))
        CHECK(result.utilization.resource[Resource::dram] == over_run(digest.bins.row(Resource::dram).sum()));

      std::int64_t launches = 0;
      for (const auto& [key, totals] : digest.kernels) launches += totals.launches;
      CHECK(launches == result.launches);
      for (std::size_t i = 0; i < result.tenants.size(); ++i)
        CHECK(std::ranges::max(digest.latencies[i].all) == result.tenants[i].latency[Statistic::max]);
    }
  }
}

TEST_CASE("Each wait has its reason", "[timeline]") {
  using Reasons = std::vector<std::string>;
  const std::string full = "{blocks: 8, threads: 1024, block_time: 2ms}";
  const std::string one = "kernels: [{name: k, blocks: 1, threads: 64, shared_memory: 8KiB, block_time: 1ms}]";
  const std::string room = "k waits for room, behind 'a': ";
  CHECK(reasons_for_waits("device: toy", full, one) == Reasons{room + "its SMs have too few free threads"});
  CHECK(reasons_for_waits("device: toy", "{blocks: 4, threads: 512, registers: 128, block_time: 1ms}", one) ==
        Reasons{room + "its SMs have too few free registers"});
  CHECK(reasons_for_waits("device: toy", "{blocks: 4, threads: 32, shared_memory: 60KiB, block_time: 1ms}", one) ==
        Reasons{room + "its SMs have too little free shared memory"});
  CHECK(reasons_for_waits("device: toy", "{blocks: 8, threads: 32, shared_memory: 40KiB, block_time: 1ms}", one) ==
        Reasons{room + "a block would fit, but a kernel ahead of it or the policy keeps it out"});
  CHECK(reasons_for_waits("device: toy, policy: serial", full, one) ==
        Reasons{"The policy holds its request back, behind 'a'"});
  CHECK(reasons_for_waits("device: toy, policy: timeslice", full, one) ==
        Reasons{"Another process has the GPU, or a switch is under way"});
  CHECK(reasons_for_waits("device: toy", "{copy: 1MB}", "kernels: [{copy: 1MB}]") ==
        Reasons{"Its copy waits for the copy engine, behind 'a'"});
  CHECK(reasons_for_waits(
            "device: toy, policy: 'priority:preemption=switch'", "{host: 0.5ms}, " + full,
            "priority: -1, " + std::string("kernels: [{name: k, blocks: 8, threads: 1024, block_time: 1ms}]")) ==
        Reasons{"k has lost its SMs to 'a'"});
}

TEST_CASE("A digest of a long run keeps its start, and sums over the whole", "[timeline]") {
  const Scenario scenario =
      scenario_of("{device: toy, tenants: [{kernels: [{blocks: 4, threads: 1024, block_time: 1ms, repeat: 5000}]}]}");
  Digest digest(scenario, {1.0_s}, 100);
  record(scenario, {&digest});
  // Each launch is a span and a run of blocks.
  CHECK(ms(digest.detail.to) == Approx(1050).margin(1.1));
  CHECK(digest.spans.size() + digest.blocks.size() <= 104);
  CHECK(digest.bins.bottomRows(1).sum() == exactly(5 * 0.5));
}

TEST_CASE("A small run is drawn in the terminal, and written for Perfetto", "[timeline]") {
  Scratch scratch;
  const std::string file = scratch.write("s.yaml", R"({device: toy, tenants: [
      {name: big, kernels: [{name: "k\"1", blocks: 24, threads: 1024, block_time: 1ms}]},
      {name: small, start: 1ms, kernels: [{blocks: 2, threads: 1024, block_time: 1ms}]}]})");
  const Outcome outcome = roofshare({"run", file, "--timeline", scratch.path("t.json")});
  // A millisecond is 20 letters.
  CHECK_THAT(outcome.out, contains("SM 0   |" + std::string(60, 'A') + std::string(20, 'B') + "|"));
  CHECK_THAT(outcome.out, contains("SM 3   |" + std::string(60, 'A') + std::string(20, ' ') + "|"));
  CHECK_THAT(outcome.out,
             contains("small  |" + std::string(20, ' ') + std::string(40, '.') + std::string(20, 'B') + "|"));

  std::vector<std::tuple<std::string, double, double>> slices;
  std::vector<std::pair<double, double>> warps_of_big;
  const Json trace = Json::parse(scratch.read("t.json"));
  for (const Json& event : trace["traceEvents"]) {
    if (event["ph"] == "X") slices.emplace_back(event["name"], event["ts"], event["dur"]);
    if (event["ph"] == "C" && event["pid"] == 2) warps_of_big.emplace_back(event["ts"], event["args"]["%"]);
  }
  CHECK(slices == decltype(slices){{"k\"1", 0, 3000}, {"waiting", 1000, 2000}, {"kernel 1", 3000, 1000}});
  CHECK(warps_of_big == decltype(warps_of_big){{0, 100}, {3000, 0}});

  CHECK_THAT(roofshare({"run", file, "--timeline", scratch.path("t.json")}).err, contains("give --force"));
  CHECK_THAT(roofshare({"run", file, "--timeline", file, "--force"}).err, contains("is an input"));
  CHECK_THAT(roofshare({"run", file, "--report", file, "--force"}).err, contains("must end in .html"));
  CHECK_THAT(roofshare({"run", file, "--timeline", scratch.path("late.json"), "--window", "1s"}).err,
             contains("has ended by then"));
  CHECK(!std::filesystem::exists(scratch.path("late.json.partial")));
}

}  // namespace roofshare::testing
