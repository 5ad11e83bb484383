// Does a search find what arithmetic and enumeration find, and does `run` reproduce it?
#include <iostream>

#include "sim/lower_bound.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/search_problems.hpp"
#include "traces/results/json.hpp"

namespace roofshare::testing {
namespace {

using Words = std::vector<std::string>;

/// Every answer is written into another folder, and run there.
Json search(const std::string& yaml, const Words& options) {
  Scratch scratch;
  std::filesystem::create_directory(scratch.path("out"));
  scratch.write("times.csv", "time_s\n0\n");
  Words arguments{"search", scratch.write("s.yaml", yaml), "--json", "-o", scratch.path("out/best.yaml")};
  arguments.insert(arguments.end(), options.begin(), options.end());
  const Outcome outcome = roofshare(arguments);
  CAPTURE(outcome.err);
  REQUIRE(outcome.status == 0);
  Json json = Json::parse(outcome.out);
  for (const Json& answer : json["answers"])
    CHECK(Json::parse(roofshare({"run", answer["file"], "--json"}).out) == answer["result"]);
  return json;
}

std::string tenant(const std::string& name, int blocks, int seconds, const std::string& keys = "") {
  return fmt::format("{{name: {}, {} kernels: [{{blocks: {}, threads: 1024, block_time: {}s}}]}},", name, keys, blocks,
                     seconds);
}

/// Of so many seeded problems, those in which the optimiser comes within 1% of enumeration.
int problems_solved(int count, bool large = false) {
  int solved = 0;
  for (int seed = 1; seed <= count; ++seed) {
    const auto problem = search_problem(seed, large);
    const Search::Outcome outcome = problem->run(1);
    CHECK(static_cast<double>(outcome.evaluated) <= 0.05 * outcome.points);
    Archive all(problem->problem(), 0, 2, {});
    all.visit_all();
    const Score best = all.front().front().second;
    const Score found = problem->problem().score(outcome.answers.front().point);
    const double gap = best.violation > 0    ? found.violation / best.violation - 1
                       : found.violation > 0 ? 1
                                             : std::abs(found.objectives[0] / best.objectives[0] - 1);
    solved += gap <= 0.01 ? 1 : 0;
    if (gap > 0.01) std::cout << fmt::format("problem {} is missed by {:.1f}%\n", seed, 100 * gap);
  }
  return solved;
}

}  // namespace

TEST_CASE("The least device that holds a target, or the nearest to it") {
  // 24 blocks of 1 s, two to an SM, take 3 s on 4 or 5 SMs, and 2 s from 6 on.
  const std::string yaml =
      "{device: toy, tenants: [" + tenant("a", 24, 1, "target: {max: 2.5s}, arrivals: {file: times.csv},") + "]}";
  CHECK(search(yaml, {"--vary", "device.sms=1:20", "--minimize",
                      "device.sms"})["answers"][0]["settings"]["device.sms"] == "6");
  CHECK(search(yaml, {"--vary", "device.sms=1:20", "--minimize", "device.sms", "--subject-to",
                      "makespan_s<2s"})["answers"][0]["settings"]["device.sms"] == "12");
  const Json nearest = search(yaml, {"--vary", "device.sms=1:5", "--minimize", "device.sms"});
  CHECK(nearest["feasible"] == false);
  CHECK(nearest["answers"][0]["settings"]["device.sms"] == "4");
}

TEST_CASE("A point whose queue grows is no answer") {
  // A request comes every 2.5 s, and takes 3 s on 5 SMs, and 2 s on 6.
  const std::string yaml =
      "{device: toy, tenants: [" + tenant("a", 24, 1, "arrivals: {period: 2.5s}, requests: 9,") + "]}";
  CHECK(search(yaml, {"--vary", "device.sms=1:20", "--minimize",
                      "device.sms"})["answers"][0]["settings"]["device.sms"] == "6");
}

TEST_CASE("Several objectives give the points that no other beats in all") {
  const std::string yaml = "{device: toy, tenants: [" + tenant("a", 24, 1) + "]}";
  Words options{"--vary",     "device.sms=1:40",      "--vary", "device.dram_bandwidth=100GB/s:1000GB/s:5GB/s",
                "--minimize", "device.sms,makespan_s"};
  options.insert(options.end(), {"--evaluations", GENERATE(as<std::string>(), "all", "360")});
  const Json json = search(yaml, options);
  Words front;
  for (const Json& answer : json["answers"]) front.push_back(answer["settings"]["device.sms"]);
  CHECK(front == Words{"1", "2", "3", "4", "6", "12"});
}

TEST_CASE("An answer on another device still knows where its times were measured") {
  const Json json = search(
      "{device: v100, tenants: [{kernels: [{blocks: 8000, threads: 256, duration: 1ms, utilization: {dram: 80%}}]}]}",
      {"--vary", "device=v100,h100"});
  CHECK(json["answers"][0]["objectives"]["makespan_s"].get<double>() < 0.5e-3);
}

TEST_CASE("The best order for the mean slowdown is shortest first") {
  const Json json = search("{device: toy, policy: serial, tenants: [" + tenant("c", 8, 3) + tenant("a", 8, 1) +
                               tenant("d", 8, 4) + tenant("b", 8, 2) + "]}",
                           {"--schedule", "order", "--minimize", "antt"});
  CHECK(json["points"] == 24);
  CHECK(json["answers"][0]["schedule"] == "a, b, c, d");
  // In the file's order they end at 3, 4, 8 and 10 s.
  const Json& policies = json["policies"];
  const Json serial =
      *std::find_if(policies.begin(), policies.end(), [](const Json& row) { return row["policy"] == "serial"; });
  CHECK(serial["gap"].get<double>() == exactly((1 + 4 + 2 + 5) / (1 + 1.5 + 2 + 2.5) - 1));
}

TEST_CASE("Pairing and partition reach the lower bound where the work packs exactly") {
  // The device holds 8 blocks, and there are 32 block-seconds. As given, 'c' waits for room, and it takes 6 s.
  const std::string yaml =
      "{device: toy, tenants: [" + tenant("a", 4, 1) + tenant("b", 6, 3) + tenant("c", 2, 3) + tenant("d", 4, 1) + "]}";
  const Json answer = search(yaml, {"--schedule", "pairing"})["answers"][0];
  CHECK(answer["objectives"]["makespan_s"].get<double>() == exactly(4));
  CHECK(answer["lower_bound"]["makespan_s"].get<double>() == exactly(4));

  // 36 and 12 blocks take 6 s on three SMs and one, which is fair to neither otherwise.
  const Json split =
      search("{device: toy, policy: spatial, tenants: [" + tenant("a", 36, 1) + tenant("b", 12, 1) + "]}",
             {"--schedule", "partition"});
  CHECK(split["answers"][0]["result"]["tenants"][0]["sms_granted"] == 3);
  CHECK(split["answers"][0]["objectives"]["makespan_s"].get<double>() == exactly(6));
}

TEST_CASE("The worst offset has the neighbour start just before the victim") {
  const Json json =
      search("{device: toy, tenants: [" + tenant("victim", 8, 1, "priority: 1,") + tenant("other", 8, 4) + "]}",
             {"--worst-case", "victim"});
  // It can wait for up to a whole block. The offsets are 5 ms apart.
  CHECK(json["answers"][0]["objectives"]["tenants.victim.latency_s.max"].get<double>() == Approx(5).margin(0.0051));
}

TEST_CASE("A search that is wrong as a whole is refused") {
  const auto [option, value, cause] =
      GENERATE(table<std::string, std::string, std::string>({{"--minimize", "makespan", "did you mean 'makespan_s'"},
                                                             {"--subject-to", "makespan_s<5", "has no unit"},
                                                             {"--subject-to", "stp", "expected FIELD<=VALUE"},
                                                             {"--schedule", "pairing", "none may have 'arrivals'"},
                                                             {"--worst-case", "chta", "did you mean 'chat'"}}));
  const Outcome outcome =
      roofshare({"search", source_path("experiments/examples/serving.yaml"), "--vary", "seed=1,2", option, value});
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, contains(cause));
}

TEST_CASE("No schedule beats the lower bound") {
  Simulator simulator;
  int tight = 0;
  for (const PolicyChoice& policy : every_policy()) {
    for (std::uint64_t seed = 1; seed <= 40; ++seed) {
      CAPTURE(label(policy), seed);
      const Scenario scenario = varied_scenario(seed, policy, late_flushes_under(policy));
      const Result& result = simulator.run(scenario);
      if (std::ranges::any_of(result.tenants, &TenantResult::starved)) continue;
      const double ratio = result.makespan / makespan_bound(scenario).time;
      CHECK(ratio >= 1 - 1e-6);
      tight += ratio < 1.2 ? 1 : 0;
    }
  }
  CHECK(tight > 0);
  // 4 GB at 400 GB/s, whatever else runs.
  const MakespanBound bound = makespan_bound(scenario_of(R"({device: toy, tenants: [
      {kernels: [{blocks: 80, threads: 256, bytes: 3GB}]}, {kernels: [{blocks: 80, threads: 256, bytes: 1GB, flops: 2GFLOP}]}]})"));
  CHECK(ms(bound.time) == exactly(10));
  CHECK_THAT(bound.cause, contains("dram"));
}

TEST_CASE("The optimiser comes near the optimum with 5% of the points, for any number of jobs") {
  CHECK(problems_solved(10) >= 8);
  CHECK(search_problem(3)->run(1).answers.front().point == search_problem(3)->run(3).answers.front().point);
}

TEST_CASE("It does so in 90% of small problems, and in 95% of large ones", "[.optimiser]") {
  CHECK(problems_solved(100, true) >= 95);
  CHECK(problems_solved(500) >= 450);
}

}  // namespace roofshare::testing
