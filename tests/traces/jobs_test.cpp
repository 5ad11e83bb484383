// Does a job behave as its figures say, and does a tenant follow its `scaling`?
#include <fmt/format.h>

#include "tests/support/catch.hpp"
#include "tests/support/profiles.hpp"
#include "tests/support/random_scenarios.hpp"

namespace roofshare::testing {
namespace {

Result run_job(const std::string& figures, const std::vector<std::string>& settings = {}) {
  return run("{device: " + round_a100() + ", tenants: [{name: t, job: {" + figures + "}}]}", settings);
}

double solo_ms(const std::string& figures, const std::vector<std::string>& settings = {}) {
  return ms(run_job(figures, settings).makespan);
}

}  // namespace

TEST_CASE("Alone, a job shows its time for a step and nvidia-smi's two figures") {
  for (int seed = 0; seed < 200; ++seed) {
    Random random(seed);
    const double time = random.log_uniform(5, 2000);
    const double busy = random.chance(0.1) ? 1 : random.uniform(0.1, 1);
    const double memory = random.chance(0.1) ? 0 : busy * random.uniform(0, 0.6);
    const std::string extra =
        random.pick<std::string>({"", "launches: 1", "launches: 50", "batch: 8", "batch: 64, training: true"});
    const std::string scenario = fmt::format(
        "{{device: {}, tenants: [{{job: {{time: {}ms, busy: {}%, memory_busy: {}%, {}}}}}]}}",
        random.pick({"toy", "gtx480", "v100", "a100", "h100", "tx2", "mi300x"}), time, 100 * busy, 100 * memory, extra);
    CAPTURE(scenario);
    const Result result = run(scenario);
    CHECK(ms(result.makespan) == exactly(time, 1e-6));
    CHECK(result.utilization.busy == exactly(busy, 1e-6));
    CHECK(result.utilization.resource[Resource::dram] == exactly(memory, 1e-6));
    CHECK(result.tenants[0].estimated_demands);
    if (extra == "launches: 50") CHECK(result.launches == 50);
  }
}

TEST_CASE("A job draws no more memory than its kernels have time for, and says so") {
  Scratch scratch;
  const std::string file =
      scratch.write("s.yaml", "{device: " + round_a100() +
                                  ", tenants: [{job: {time: 100ms, busy: 20%, memory_busy: 60%, launches: 1000}}]}");
  // Kernels of 20 us on average work for 18, at 90% of the peak.
  CHECK_THAT(roofshare({"run", file}).err, contains("cut to 16.2%"));
  CHECK(json_of({"run", file})["utilization"]["dram"].get<double>() == exactly(0.162, 0.011));
  CHECK_THROWS_WITH(json_of({"run", file, "--set", "tenants.0.job.launches=1e6"}), contains("at most 20000"));
}

TEST_CASE("Every policy applies to jobs, and only their GPU time changes with the device") {
  Scratch scratch;
  const std::string job = "{arrivals: closed, job: {time: 10ms, busy: 80%, memory_busy: 0%}}";
  const Json compared = json_of(
      {"compare", scratch.write("s.yaml", "{device: a100, tenants: [" + job + ", " + job + "]}"), "--policies", "all"});
  CHECK(compared["skipped"].empty());
  // Of each kernel, 2 us do not follow the clock. The host's time is all in series here.
  CHECK(solo_ms("time: 10ms, busy: 80%, memory_busy: 0%, launches: 32",
                {"device.clock=705MHz", "device.calibration.job_serial_part=100%"}) ==
        exactly(2 + 2 * 8 - 32 * 0.002, 1e-6));
  CHECK_THROWS_WITH(solo_ms("time: 10ms, busy: 80, memory_busy: 0%"), contains("50%"));
}

TEST_CASE("A job's launches follow from its batch, within what its host could launch") {
  const auto launches = [](const std::string& figures) {
    return run_job("memory_busy: 10%, " + figures, {"device.calibration={job_launches: 200, job_training_factor: 4, "
                                                    "job_time_per_launch: 100us, job_launch_interval: 40us}"})
        .launches;
  };
  CHECK(launches("time: 100ms, busy: 80%, batch: 8") == 200 + 100);
  CHECK(launches("time: 100ms, busy: 80%, batch: 8, training: true") == 800 + 100);
  CHECK(launches("time: 100ms, busy: 80%") == 80'000 / 250);
  CHECK(launches("time: 100ms, busy: 10%") == 200);
  CHECK(launches("time: 4ms, busy: 80%, batch: 8, training: true") == 4000 / 40);
}

TEST_CASE("A slower GPU hides the time that a job's host spends launching, and not the rest") {
  // Launching takes 48 x 100 us. Each of the 48 kernels takes 22 us, then 42 us, and then 202 us.
  const auto at = [](const std::string& clock) {
    return solo_ms("time: 10ms, busy: 10.56%, memory_busy: 0%, launches: 48",
                   {"device.calibration.job_length_spread=0", "device.calibration.job_launch_interval=100us",
                    "device.calibration.job_serial_part=1%", "device.clock=" + clock});
  };
  CHECK(at("705MHz") == exactly(10, 1e-6));
  CHECK(at("141MHz") == exactly(10 - 4.8 + 48 * 0.202, 1e-6));
}

TEST_CASE("Equal jobs that are mostly idle do not collide in step") {
  const std::string job = "{arrivals: closed, job: {time: 100ms, busy: 20%, memory_busy: 5%}}";
  const Result result = run("{device: v100, policy: timeslice, tenants: [" + job + ", " + job + "]}");
  // In step, each would wait for the other's 20%.
  CHECK(result.antt < 1.1);
  CHECK(ms(result.tenants[1].solo) == exactly(100));
}

TEST_CASE("A tenant takes the latencies of its scaling, and keeps its time on the whole GPU") {
  for (const double latency : {45.0, 70.0, 100.0}) {
    const std::string scaling = fmt::format("tenants.t.scaling={{share: 20%, latency: {}ms}}", latency);
    const Result result =
        run_job("time: 30ms, busy: 80%, memory_busy: 10%", {scaling, "policy=mps", "tenants.t.share=20%"});
    CHECK(ms(result.makespan) == exactly(latency, 0.03));
    CHECK(ms(result.tenants[0].solo) == exactly(30));
  }
  for (const double latency : {4.5, 6.0}) {
    const Result result =
        run("{device: a100, policy: green, tenants: [{name: t, sms: 16, kernels: [{name: elementwise, blocks: 108000, "
            "threads: 256, duration: 1ms}]}]}",
            {fmt::format("tenants.t.scaling=[{{sms: 16, latency: {}ms}}]", latency)});
    CHECK(ms(result.makespan) == exactly(latency, 0.03));
    CHECK(us(result.tenants[0].solo) == exactly(1001));
  }
}

TEST_CASE("Scaling finds its way back to a job that is wider or thinner than its figures suggest") {
  for (int seed = 0; seed < 100; ++seed) {
    Random random(seed);
    const double time = random.log_uniform(10, 500);
    const double busy = random.uniform(50, 100);
    const std::string figures =
        fmt::format("time: {}ms, busy: {}%, memory_busy: {}%", time, busy, busy * random.uniform(0, 0.5));
    const std::string waves = fmt::format("device.calibration.job_waves={}", random.log_uniform(0.3, 15));
    const double latency = solo_ms(figures, {"policy=mps", "tenants.t.share=20%", waves});
    if (latency < 1.3 * time) continue;
    CAPTURE(figures, waves);
    CHECK(solo_ms(figures, {"policy=mps", "tenants.t.share=20%",
                            fmt::format("tenants.t.scaling={{share: 20%, latency: {}ms}}", latency)}) ==
          exactly(latency, 0.05));
  }
}

TEST_CASE("Scaling that cannot be followed is refused, or noted") {
  const std::string figures = "time: 30ms, busy: 80%, memory_busy: 10%";
  CHECK_THROWS_WITH(run_job(figures, {"tenants.t.scaling={latency: 1s}"}), contains("share"));
  CHECK_THROWS_WITH(run_job(figures, {"tenants.t.scaling={slice: 1g, latency: 1s}", "tenants.t.measured_on=v100"}),
                    contains("no MIG"));
  CHECK_THROWS_WITH(run("{device: a100, tenants: [{workload: gemm, scaling: {sms: 8, latency: 1s}}]}"),
                    contains("measured"));
  CHECK_THROWS_WITH(run_job(figures, {"tenants.t.scaling={share: 20%, latency: 90us}"}), contains("under half"));
  Scratch scratch;
  const std::string file = scratch.write(
      "s.yaml", "{device: a100, tenants: [{job: {" + figures + "}, scaling: {share: 50%, latency: 1s}}]}");
  CHECK_THAT(roofshare({"run", file}).err, contains("s.yaml:1") && contains("no nearer"));
}

// nebuly-ai/nos timed a vision model on an A100 80 GB. One copy took 88 ms, and 342 ms in a 1g instance.
TEST_CASE("From one copy's figures, the ways of sharing come in the measured order at each count") {
  const std::map<int, std::vector<std::string>> measured_order{
      {3, {"mps", "timeslice", "mig"}}, {5, {"mps", "mig", "timeslice"}}, {7, {"mps", "mig", "timeslice"}}};
  // They give nothing from nvidia-smi, so the order must hold for any likely figures.
  for (const std::string figures :
       {"busy: 100%, memory_busy: 0%", "busy: 100%, memory_busy: 30%", "busy: 80%, memory_busy: 10%"}) {
    const auto latency = [&figures](int copies, const std::string& policy) {
      const std::vector tenants(
          copies,
          "{arrivals: closed, slice: 1g, scaling: {slice: 1g, latency: 342ms}, job: {time: 88ms, " + figures + "}}");
      return run(fmt::format("{{device: a100-80gb, policy: {}, tenants: [{}]}}", policy, fmt::join(tenants, ", ")))
                 .antt *
             88;
    };
    CHECK(latency(1, "mps") == exactly(88));
    CHECK(latency(1, "timeslice") == exactly(88));
    CHECK(latency(1, "mig") == exactly(342, 0.03));
    for (const auto& [copies, order] : measured_order) {
      CAPTURE(figures, copies);
      CHECK(latency(copies, order[0]) < latency(copies, order[1]));
      CHECK(latency(copies, order[1]) < latency(copies, order[2]));
    }
  }
}

}  // namespace roofshare::testing
