// Which points a sweep takes, and what it makes of several runs of each.
#include <set>

#include "experiments/cli/progress.hpp"
#include "experiments/sweep/design.hpp"
#include "tests/support/sweeps.hpp"

namespace roofshare::testing {

TEST_CASE_METHOD(SweepFixture, "Paired keys move together") {
  const Cells axes{"--vary", "tenants.a.sms=1,2,3",      "--vary", "seed=1,2",
                   "--vary", "tenants.a.start=0s:2s:1s", "--pair"};
  REQUIRE(sweep(axes, {"tenants.a.sms,tenants.a.start"}).status == 0);
  CHECK(column("tenants.a.finish_s") == Cells{"12", "12", "7", "7", "6", "6"});
  CHECK_THAT(sweep(axes, {"tenants.a.sms,seed", "--force"}).err, contains("has 3 values, and 'seed' has 2"));
}

TEST_CASE("A Latin hypercube has one point in each stratum of each axis, and random points are uniform") {
  for (const std::size_t points : {1, 2, 7, 64, 1000}) {
    const Design design{Design::Kind::latin, {points, 3 * points, points}, points, points};
    std::array<std::set<std::size_t>, 3> strata;
    std::size_t on_diagonal = 0;
    Point point;
    for (std::size_t number = 0; number < points; ++number) {
      design.locate(number, point);
      for (std::size_t i = 0; i < 3; ++i) strata.at(i).insert(point[i] * points / design.sizes[i]);
      on_diagonal += point[0] == point[2] ? 1 : 0;
    }
    for (const auto& seen : strata) CHECK(seen.size() == points);
    CHECK(on_diagonal <= 7);
  }
  std::array<int, 12> counts{};
  Point point;
  for (std::size_t number = 0; number < 12'000; ++number) {
    Design{Design::Kind::random, {3, 4}, 12'000}.locate(number, point);
    ++counts.at(point[0] * 4 + point[1]);
  }
  // Four standard deviations of a binomial count.
  for (const int count : counts) CHECK(count == Approx(1000).margin(4 * std::sqrt(1000 * 11.0 / 12)));
}

TEST_CASE_METHOD(SweepFixture, "Mixes are every choice of so many tenants") {
  scenario = scratch.write("m.yaml", R"({device: toy, policy: serial, tenants: [
      {name: a, kernels: [{blocks: 1, threads: 32, block_time: 1s}]}, {name: "=b", kernels: [{blocks: 1, threads: 32, block_time: 2s}]},
      {name: c, kernels: [{blocks: 1, threads: 32, block_time: 4s}]}, {name: d, kernels: [{blocks: 1, threads: 32, block_time: 8s}]}]})");
  REQUIRE(sweep({"--mixes", "2"}).status == 0);
  CHECK(column("makespan_s") == Cells{"3", "5", "9", "6", "10", "12"});
  CHECK(column("tenants.1.name") == Cells{"a", "a", "a", "'=b", "'=b", "c"});
  CHECK(column("tenants.2.solo_s") == Cells{"2", "4", "8", "4", "8", "8"});
  REQUIRE(sweep({"--mixes", "3", "--force"}).status == 0);
  CHECK(column("makespan_s") == Cells{"7", "11", "13", "14"});
}

TEST_CASE_METHOD(SweepFixture, "A scenario may hold its sweep, which the command line overrules and 'run' ignores") {
  scenario = scratch.write(
      "m.yaml", R"({device: toy, tenants: [{name: Big, kernels: [{blocks: 24, threads: 1024, block_time: 1s}]}],
      sweep: {vary: {device.sms: [1, 2], tenants.Big.start: "0s:1s:1s"}, fields: [makespan_s, "*.solo_s"]}})");
  CHECK(roofshare({"run", scenario}).status == 0);
  REQUIRE(sweep({}).status == 0);
  CHECK(scratch.read("out.csv") ==
        "device.sms,tenants.big.start,status,makespan_s,tenants.Big.solo_s\n1,0s,ok,12,12\n1,1s,ok,13,12\n2,0s,ok,6,"
        "6\n2,1s,ok,7,6\n");
  REQUIRE(sweep({"--vary", "device.sms=3,4", "--set", "tenants.Big.start=5s", "--force"}).status == 0);
  CHECK(column("makespan_s") == Cells{"9", "8"});
  CHECK_THAT(sweep({"--vary", "device.sms=1:4", "--force"}).err, contains("unless --random or --latin"));
  CHECK_THAT(sweep({"--fields", "makespan", "--force"}).err, contains("did you mean 'makespan_s'"));
}

TEST_CASE("Requests of the warm-up are served, and count for nothing") {
  // They come each second and take two, so request i takes i + 2 seconds.
  const std::string yaml = R"({device: toy, warmup: 3s, tenants: [
      {arrivals: {period: 1s}, requests: 5, deadline: 2s, kernels: [{blocks: 1, threads: 32, block_time: 2s}]}]})";
  const TenantResult tenant = run(yaml).tenants.front();
  CHECK(tenant.requests == 2);
  CHECK(tenant.latency[Statistic::mean].value == exactly(5.5));
  CHECK(tenant.deadline_misses == 2);
  CHECK(tenant.slowdown == exactly(1));
  CHECK_THROWS_WITH(run(yaml, {"warmup=9s"}), contains("no request after the warmup"));
  // A closed tenant owes its requests on top of the two that come before 3 s.
  CHECK(run(yaml, {"tenants.0.arrivals=closed"}).makespan.value == exactly(14));
}

TEST_CASE_METHOD(SweepFixture, "Replications give the mean and Student's interval of runs with the next seeds") {
  REQUIRE(sweep({"--vary", "tenants.a.sms=1,2", "--replications", "3", "--set", "seed=5"}).status == 0);
  std::vector<double> runs;
  for (const char* seed : {"seed=5", "seed=6", "seed=7"}) {
    runs.push_back(run(scratch.read("s.yaml"), {seed, "tenants.a.sms=1"}).tenants[1].finish.value);
  }
  const double mean = (runs[0] + runs[1] + runs[2]) / 3;
  double squares = 0;
  for (const double finish : runs) squares += std::pow(finish - mean, 2);
  CHECK(std::stod(column("tenants.b.finish_s")[0]) == exactly(mean));
  // 4.303 is in every table of t, for two degrees of freedom.
  CHECK(std::stod(column("tenants.b.finish_s.ci95")[0]) == exactly(4.303 * std::sqrt(squares / 2 / 3), 1e-4));
  // The other tenant's SMs do not matter to it, so with common random numbers nothing changes.
  CHECK(std::stod(column("tenants.b.finish_s")[1]) == exactly(mean));
}

TEST_CASE_METHOD(SweepFixture, "Intervals cover the mean of an M/D/1 queue 95% of the time") {
  scenario = scratch.write("q.yaml", R"({device: toy, duration: 1.5s, warmup: 0.1s, tenants: [
      {name: q, arrivals: {poisson: 600/s}, kernels: [{blocks: 1, threads: 32, block_time: 1ms}]}]})");
  // Pollaczek and Khinchine: the service, and a wait of rho / (2 (1 - rho)) services.
  constexpr double truth = 1e-3 * (1 + 0.6 / (2 * 0.4));
  constexpr int intervals = 400;
  int covered = 0;
  for (int i = 0; i < intervals; ++i) {
    sweep(
        {"--replications", "10", "--set", "seed=" + std::to_string(10 * i), "--fields", "*.latency_s.mean", "--force"});
    const double error = std::stod(column("tenants.q.latency_s.mean")[0]) - truth;
    covered += std::abs(error) <= std::stod(column("tenants.q.latency_s.mean.ci95")[0]) ? 1 : 0;
  }
  CAPTURE(covered);
  // Three standard deviations of a binomial count.
  CHECK(covered == Approx(0.95 * intervals).margin(3 * std::sqrt(intervals * 0.95 * 0.05)));
}

TEST_CASE("The progress bar gives the time left") {
  CHECK(cli::progress_line(100, 1000, 10) == "[###                           ]  10%  100/1000  1:30 left");
  CHECK_THAT(cli::progress_line(0, 3725, 1), contains("1:02:05 left"));
}

TEST_CASE_METHOD(SweepFixture, "Each study runs, with no illegal point") {
  for (const auto& study : std::filesystem::directory_iterator(source_path("experiments/studies"))) {
    scenario = study.path();
    CAPTURE(scenario);
    REQUIRE(sweep({"--force", "--replications", "2"}).status == 0);
    CHECK(column("status") == Cells(column("status").size(), "ok"));
  }
}

}  // namespace roofshare::testing
