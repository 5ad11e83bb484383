// Preemption through the command line: 'run --fail-on-miss', its settings, and 'reproduce'.
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"
#include "traces/results/json.hpp"

namespace roofshare::testing {
namespace {

/// 'high' ends 850 us after it arrives.
Outcome run_drain(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"run", source_path("tests/cases/preempt-drain.yaml")});
  return roofshare(arguments);
}

}  // namespace

TEST_CASE("--fail-on-miss fails on a missed deadline or target, after printing the result") {
  CHECK(run_drain({"--fail-on-miss", "--set", "tenants.high.deadline=850us"}).status == 0);
  CHECK(run_drain({"--set", "tenants.high.deadline=800us"}).status == 0);
  const Outcome late = run_drain({"--fail-on-miss", "--json", "--set", "tenants.high.deadline=800us"});
  CHECK(late.status == 1);
  CHECK_THAT(late.err, contains("'high' missed 1 of 1 deadlines, by up to 50 us"));
  CHECK(Json::parse(late.out)["tenants"][1]["lateness_s"]["max"].get<double>() == exactly(50e-6));
  CHECK(run_drain({"--fail-on-miss", "--set", "tenants.high.target.p99=800us"}).status == 1);
  CHECK(run_drain({"--fail-on-miss", "--set", "tenants.low.deadline=1h", "--set", "tenants.high.arrivals=closed"})
            .status == 1);
  CHECK(run_drain({"--fail-on-miss"}).status == 2);
}

TEST_CASE("The table calls the largest latency the longest seen") {
  const std::string table = run_drain({}).out;
  CHECK_THAT(table, contains("750 us the longest seen"));
  CHECK_THAT(table, !contains("bound"));
}

TEST_CASE("compare names the technique, and says when its best misses more deadlines than another") {
  Scratch scratch;
  const std::string file = scratch.write("two.yaml", R"({device: toy, policy: {preemption: ideal}, tenants: [
      {arrivals: {period: 20ms}, deadline: 10ms, kernels: [{blocks: 8, threads: 1024, block_time: 1ms}]},
      {arrivals: {period: 20ms}, deadline: 5.5ms, kernels: [{blocks: 8, threads: 1024, block_time: 5ms}]}]})");
  const std::string table = roofshare({"compare", file, "--policies", "edf,srtf"}).out;
  CHECK_THAT(table, contains("srtf:preemption=ideal"));
  CHECK_THAT(table, contains("edf misses fewer deadlines, 0 against 1000"));
  CHECK_THAT(roofshare({"compare", file, "--policies", "srtf,edf", "--rank-by", "deadline_misses"}).out,
             contains("Best: edf"));
}

TEST_CASE("A wrong or idle setting for preemption is refused with its cause") {
  for (const auto& [setting, cause] : {std::pair{"policy.preemption=swich", "did you mean 'switch'"},
                                       {"policy.latency_bound=15", "latency_bound"},
                                       {"policy=smk:preemption=flush", "parameter of smk"},
                                       {"policy=mps:quantum=1ms", "no effect"},
                                       {"policy.allocator=first-fit", "no effect"},
                                       {"tenants.low.idempotent=120%", "idempotent"},
                                       {"tenants.low.idempotent=0.5", "%"},
                                       {"tenants.low.idempotent=true", "no effect"},
                                       {"tenants.low.block_spread=0.3", "block_spread"}}) {
    const Outcome outcome = run_drain({"--set", setting});
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, contains(cause));
  }
}

TEST_CASE("The Dual-Kernel experiment covers every program, and obeys what its techniques are by definition") {
  Scratch scratch;
  const Outcome outcome = roofshare({"reproduce", "dual-kernel", "--json", "--jobs", "2", "--report",
                                     scratch.path("page.html"), "--set", "tenants.urgent.requests=20"});
  REQUIRE(outcome.status == 0);
  const Json paper = Json::parse(outcome.out)["papers"][0];
  REQUIRE(paper["programs"].size() == 17);
  for (std::size_t row = 0; row < paper["mean"].size(); ++row) {
    const Json& mean = paper["mean"][row];
    CAPTURE(mean.dump());
    double lost = 0;
    for (const Json& program : paper["programs"]) lost += program["runs"][row]["lost_throughput"].get<double>() / 17;
    CHECK(mean["lost_throughput"].get<double>() == exactly(lost));
    if (mean["technique"] == "ideal" || (mean["technique"] == "flush" && mean["idempotent"] == true)) {
      CHECK(mean["violations"] == 0);
      CHECK(mean["urgent_slowdown"].get<double>() == exactly(1, 1e-6));
    }
    if (mean["technique"] == "switch") CHECK(mean["utilization"] == 0);
    if (mean["technique"] == "drain") CHECK(mean["violations"] > 0);
  }
  CHECK_THAT(scratch.read("page.html"), contains("latency bound, us"));

  CHECK(roofshare({"reproduce", "--report", scratch.path("page.html")}).status == 2);
  CHECK_THAT(roofshare({"reproduce", "dual-kernel", "--set", "policy.latency_bound=1us"}).err,
             contains("sets 'policy' itself"));
  CHECK(
      roofshare({"reproduce", "dual-kernel", "--jobs", "2", "--set", "tenants.urgent.kernels.0.threads=2000"}).status ==
      2);
}

}  // namespace roofshare::testing
