// Are measurements read and scored rightly, and does the model match the public ones?
#include <fmt/format.h>

#include "experiments/accuracy/scores.hpp"
#include "experiments/probes/plan.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/profiles.hpp"

namespace roofshare::testing {
namespace {

Json validated(const std::string& csv, std::vector<std::string> options = {}) {
  Scratch scratch;
  options.insert(options.begin(), {"validate", scratch.write("m.csv", csv)});
  return json_of(options);
}

double mean_of(const Json& task, const char* predictor = "roofshare") { return task[predictor]["mean"].get<double>(); }

/// It takes 1,555 MB / (90% of 1,555 GB/s), whatever its SMs; the launch and the overhead are lost in the rounding.
const std::string streaming_header = "run,device,policy,name,share,blocks,threads,bytes (GB),slowdown\n";
const std::string streaming = "864000,256,1555";

}  // namespace

TEST_CASE("A score has the mean, the nearest ranks and Spearman's correlation") {
  const ErrorScore result = score({1.1, 1.6, 3, 6}, {1, 2, 3, 4});
  CHECK(result.mean == exactly((0.1 + 0.2 + 0 + 0.5) / 4));
  CHECK(result.median == exactly(0.1));
  CHECK(result.p90 == exactly(0.5));
  CHECK(result.rank_correlation == exactly(1));
  // 1 - 6 (1 + 1) / (4 (16 - 1)); and with a tie, ranks of 1.5, 1.5 and 3.
  CHECK(score({2, 1, 3, 4}, {1, 2, 3, 4}).rank_correlation == exactly(0.8));
  CHECK(score({1, 1, 3}, {1, 2, 3}).rank_correlation == exactly(std::sqrt(0.75)));
  CHECK(std::isnan(score({1, 1}, {1, 2}).rank_correlation));
}

TEST_CASE("Each run is simulated, beside the simple rules") {
  // Two kernels that each fill DRAM take twice as long together. One alone is as fast on half of the SMs.
  const Json tasks = validated(streaming_header + "1,a100,mps,a,50%," + streaming +
                               ",2.5\n1,,,a,50%,,,,2.5\n2,a100,,a,50%,,,,1.25\n")["tasks"];
  REQUIRE(tasks.size() == 2);
  CHECK(tasks[0]["task"] == "mps, shared");
  CHECK(tasks[0]["points"] == 2);
  CHECK(mean_of(tasks[0]) == exactly(0.2, 1e-3));
  CHECK(mean_of(tasks[0], "no_change") == exactly(0.6));
  CHECK(mean_of(tasks[1]) == exactly(0.2, 1e-3));
  CHECK(mean_of(tasks[1], "one_over_share") == exactly(0.6));

  const Json jobs = validated("run,policy,time,busy,memory_busy,slowdown\nr,timeslice,10ms,90%,0%,2\nr,,10ms,60%,0%,\n",
                              {"--device", "v100"})["tasks"][0];
  CHECK(jobs["points"] == 1);
  CHECK(mean_of(jobs, "summed_utilization") == exactly(1 - 1.5 / 2));
  CHECK(mean_of(jobs, "one_over_share") == exactly(0));
}

TEST_CASE("A slowdown may be relative to a slice, and a latency needs no baseline") {
  const Json tasks = validated(
      "task,device,slice,relative to,blocks,threads,bytes,slowdown,latency\n"
      "a,a100,2g,4g,864000,256,1555GB,2,\nb,NVIDIA A100-SXM4-40GB,4g,,864000,256,1555GB,,2s\n")["tasks"];
  CHECK(mean_of(tasks[0]) < 1e-4);
  CHECK(mean_of(tasks[1]) == exactly(1 / 0.9 - 1, 1e-3));
}

TEST_CASE("A run is the scenario that a user would write, and its variants keep to its GPU") {
  // The trace is of an A100, which a V100 would not run in the same time.
  Scratch scratch;
  const std::string trace = scratch.write("t.json", pytorch_trace(pytorch_kernel(0, 102, 1)));
  const double on_v100 = us(run("{device: v100, tenants: [{profile: " + trace + "}]}").makespan);
  REQUIRE(on_v100 != exactly(102, 0.01));
  CHECK(mean_of(validated(fmt::format("device,profile,latency\nv100,{},{}us\n", trace, 2 * on_v100))["tasks"][0]) ==
        exactly(0.5));

  const Json tasks = validated(
      "device,name,time,busy,memory_busy,share,slice,latency\na100,j,10ms,90%,20%,,1g,40ms\n"
      "a100,j,,,,,2g,22ms\nv100,j,,,,50%,,15ms\n",
      {"--scaling"})["tasks"];
  CHECK(tasks.size() == 3);
  CHECK(tasks.back()["task"] == "mig, alone, with 1 scaling point");
  CHECK(tasks.back()["points"] == 1);
}

TEST_CASE("Measurements read the same however they were saved") {
  const Json clean = validated("device,share,time,busy,memory_busy,slowdown\nv100,12.5%,10.5ms,80%,20%,3.125\n");
  CHECK(validated("My runs\n\nDevice;Share (%);Time [ms];Busy;Memory busy;Slowdown\r\n;;;;;\r\nV100;12,5;10,5;80 %;20 "
                  "%;3,125\r\n") == clean);
  CHECK(validated(
            "\xef\xbb\xbfslowdown\ttime_us\tbusy\tmemory_busy\tshare\tRemarks\n3.125\t10500\t80%\t20%\t12.5%\tagain\n",
            {"--device", "v100"}) == clean);
}

TEST_CASE("Bad measurements are refused with the line and the cause, under any number of workers") {
  const std::string row = "," + streaming + ",2\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"device,shaer,slowdown\n", ":1: unknown column 'shaer'; did you mean 'share'"},
      {"device,%,slowdown\n", ":1: unknown column '%'"},
      {"device,slowdown (%)\n", ":1: column 'slowdown (%)': '%' is no unit"},
      {"device,latency (p99)\n", "'p99' is no unit"},
      {"latency_ms,Latency (s)\n", "two columns"},
      {"device,,workload,slowdown\na100,30%,gemm,2\n", ":2: column 2 has a value and no title"},
      {streaming_header, "holds no measurements"},
      {"a,b\n1,2\n", "'slowdown' or 'latency'"},
      {streaming_header + "1,a100,mps,a,0.5" + row, ":2: column 'share' has no unit"},
      {streaming_header + "1,a100,mps,a,50%," + streaming + ",0\n", ":2: column 'slowdown'"},
      {streaming_header + "1,a100,mps,a,50%,,,,2\n", ":2: the row gives no work"},
      {streaming_header + "1,a100,mps,a," + row + "1,a100,mig,b," + row, ":3: column 'policy'"},
      {streaming_header + "1,a100,,a," + row + "1,a100,,b," + row, ":2: a run of several tenants needs a 'policy'"},
      {streaming_header + "1,,mps,a," + row, ":2: say which GPU"},
      {streaming_header + "1,a100,timeslice,a,50%" + row, ":2: 'share' has no effect under timeslice"},
      {streaming_header + "1,v100,mig,a," + row, ":2: mig on v100: the device has no MIG"}};
  for (const auto& [csv, message] : cases) {
    for (const char* jobs : {"1", "2"}) {
      Scratch scratch;
      const Outcome outcome =
          roofshare({"validate", scratch.write("m.csv", csv), "--jobs", jobs, "-o", scratch.path("p.csv")});
      CHECK(outcome.status == 2);
      CHECK_THAT(outcome.err, contains(message));
      CHECK(std::distance(std::filesystem::directory_iterator(scratch.path("")), {}) == 1);
    }
  }
}

TEST_CASE("The points are the same for any number of workers, and names stay text") {
  Scratch scratch;
  std::string csv = streaming_header;
  for (int share = 10; share < 40; ++share) csv += fmt::format(",a100,,=1+1,{}%,{},2\n", share, streaming);
  const std::string file = scratch.write("m.csv", csv);
  for (const char* jobs : {"1", "3"}) json_of({"validate", file, "--jobs", jobs, "-o", scratch.path(jobs)});
  CHECK(scratch.read("1") == scratch.read("3"));
  CHECK(std::ranges::count(scratch.read("1"), '\n') == 31);
  CHECK_THAT(scratch.read("1"), contains("\"'=1+1\""));
}

TEST_CASE("Every run that the probes plan can be read and simulated") {
  for (const auto& [product, sms] : {std::pair{"NVIDIA H100 80GB HBM3", 132}, {"Tesla T4", 40}}) {
    std::string csv(probes::measurements_header);
    std::size_t number = 0;
    std::size_t points = 0;
    for (const probes::ProbeRun& run : probes::plan_for(sms)) {
      csv += probes::measurement_rows(++number, run, product, 32, std::array<std::optional<double>, 2>{1000.0, 1000.0});
      points += run.tenants.size();
    }
    const Json tasks = validated(csv)["tasks"];
    CHECK(tasks.size() == 6);
    for (const Json& task : tasks) points -= task["points"].get<std::size_t>();
    CHECK(points == 0);
  }
  const probes::ProbeKernel kernel{"", 10, 32, 5, true, 3};
  CHECK(kernel.bytes() == 10 * 32 * 5 * 16);
  CHECK(kernel.flops() == 10 * 32 * 5 * 3 * 4 * 2);
}

// The shipped constants have seen all of these but the copies and the pairs of kernels, so this only guards against
// a change for the worse. docs/accuracy.md has the held-out errors.
TEST_CASE("The model stays close to the public measurements") {
  const auto folder = public_data("measured");
  if (!folder) return;
  const Json answer = json_of({"validate", *folder, "--sample", "100"});
  std::map<std::string, double> most{{"trace: MIG sizes and clocks", 0.08},
                                     {"trace: MPS copies", 0.10},
                                     {"job: MIG sizes", 0.12},
                                     {"job: alone under an MPS cap", 0.089},
                                     {"job: capped MPS pairs", 0.07},
                                     {"job: uncapped MPS pairs", 0.10},
                                     {"job: time-sliced pairs", 0.076},
                                     {"job: three and four under MPS", 0.18}};
  for (const Json& task : answer["tasks"]) {
    const auto bound = most.extract(task["task"].get<std::string>());
    CAPTURE(task["task"]);
    if (bound) CHECK(mean_of(task) < bound.mapped());
  }
  CHECK(most.empty());

  const auto late = [&answer](int band) {
    return answer["dispatch"][band]["late_predicted"].get<double>() / answer["dispatch"][band]["runs"].get<double>();
  };
  CHECK(late(0) < 0.15);
  CHECK(late(2) > 0.9);
}

TEST_CASE("compare says when options are closer than the model's error for that input") {
  Scratch scratch;
  // Time-slicing only adds its switches, and 1g has a seventh of the SMs.
  const std::string job = "{arrivals: closed, slice: 1g, job: {time: 100ms, busy: 100%, memory_busy: 40%, batch: 8}}";
  const std::string file = scratch.write("s.yaml", "{device: a100, tenants: [" + job + ", " + job + "]}");
  const std::vector<std::string> command{
      "compare", file, "--policies",
      "timeslice:switch_cost=0,timeslice:switch_cost=60us,timeslice:switch_cost=400us,mig"};
  const Json results = json_of(command)["results"];
  std::vector<bool> close;
  for (const Json& result : results) close.push_back(result["close_to_best"]);
  CHECK(close == std::vector{false, true, false, false});
  CHECK_THAT(roofshare(command).out,
             contains("Too close to call: timeslice:switch_cost=60us is nearer") && contains("measured error"));

  const auto error_of = [&](const std::string& tenant, const std::string& model = "calibrated") {
    const std::string scenario = fmt::format("{{device: a100, model: {}, tenants: [{}, {}]}}", model, tenant, tenant);
    return json_of({"compare", scratch.write("t.yaml", scenario), "--policies", "mps"})["results"][0];
  };
  CHECK(error_of("{job: {time: 10ms, busy: 90%, memory_busy: 40%}}")["model_error"] > error_of(job)["model_error"]);
  CHECK(error_of(job)["model_error_is_assumed"] == false);
  for (const char* setting : {"device=h100", "tenants.0.arrivals.poisson=1/s"}) {
    CHECK(json_of({"compare", file, "--policies", "mps", "--set", setting, "--set",
                   "duration=2s"})["results"][0]["model_error_is_assumed"] == true);
  }
  CHECK(error_of("{workload: gemm}")["model_error_is_assumed"] == true);
  CHECK(error_of(job, "ideal")["model_error"] == 0);
}

}  // namespace roofshare::testing
