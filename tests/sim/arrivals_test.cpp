// When do requests come, when does a run end, and what do its figures say of that?
#include <numeric>

#include "sim/arrivals.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace roofshare::testing {
namespace {

const std::string small = "kernels: [{blocks: 1, threads: 32, block_time: 1ms}]";
const std::string filling = "kernels: [{blocks: 8, threads: 1024, block_time: 1ms}]";

Result with_tenants(const std::string& tenants, const std::vector<std::string>& settings = {}) {
  return run("{device: toy, tenants: [" + tenants + "]}", settings);
}

/// In milliseconds.
std::vector<double> arrival_dates(const std::string& arrivals, int count) {
  const Scenario scenario = scenario_of("{device: toy, tenants: [{arrivals: " + arrivals + ", " + small + "}]}");
  ArrivalStream stream(scenario, 0, never);
  std::vector<double> dates(count);
  for (double& date : dates) date = ms(stream.next({}));
  return dates;
}

}  // namespace

TEST_CASE("Open tenants stop together, at the slowest one's thousandth request") {
  const Result periodic =
      with_tenants("{arrivals: {period: 10ms}, " + small + "}, {arrivals: {period: 4ms}, " + small + "}");
  CHECK(periodic.tenants[0].requests == 1000);
  CHECK(periodic.tenants[1].requests == 2500);
  const Result poisson =
      with_tenants("{arrivals: {poisson: 10/s}, " + small + "}, {arrivals: {poisson: 100/s}, " + small + "}");
  CHECK(poisson.tenants[0].requests == 1000);
  CHECK(poisson.tenants[1].finish.value == exactly(poisson.tenants[0].finish.value, 0.01));
}

TEST_CASE("Jitter delays each request within its bound, and does not build up") {
  for (const std::string jitter : {"4ms", "40%"}) {
    const std::vector<double> dates = arrival_dates("{period: 10ms, jitter: " + jitter + "}", 10'000);
    std::vector<double> late;
    late.reserve(dates.size());
    for (const double date : dates) late.push_back(date - 10.0 * static_cast<double>(late.size()));
    CHECK(std::ranges::min(late) == Approx(0.005).margin(0.005));
    CHECK(std::ranges::max(late) == Approx(3.995).margin(0.005));
    CHECK(std::reduce(late.begin(), late.end()) / 10'000 == Approx(2).epsilon(0.02));
  }
  CHECK_THROWS_WITH(arrival_dates("{period: 10ms, jitter: 11ms}", 1), contains("at most the period"));
  CHECK_THROWS_WITH(arrival_dates("{poisson: 5/s, jitter: 1ms}", 1), contains("goes with 'period'"));
}

TEST_CASE("Bursty arrivals have the rate and the variation asked for") {
  for (const auto& [keys, variation] : {std::pair("", 3.0), std::pair("cv: 0.5", 0.5)}) {
    std::vector<double> gaps = arrival_dates("{bursty: 100/s, " + std::string(keys) + "}", 400'000);
    std::adjacent_difference(gaps.begin(), gaps.end(), gaps.begin());
    const double mean = std::reduce(gaps.begin(), gaps.end()) / 400'000;
    const double square = std::inner_product(gaps.begin(), gaps.end(), gaps.begin(), 0.0) / 400'000;
    CHECK(mean == Approx(10).epsilon(0.02));
    CHECK(std::sqrt(square - mean * mean) / mean == Approx(variation).epsilon(0.03));
  }
}

TEST_CASE("A log's dates may be in any usual form, unless that leaves a doubt") {
  Scratch scratch;
  const auto gap = [&scratch](const std::string& first, const std::string& second) {
    return arrival_dates(
        "{file: " + scratch.write("log.csv", "time;tokens\n" + first + ";1\n" + second + ";2\nTotal;3\n") + "}", 2)[1];
  };
  CHECK(gap("12/11/2023 23:59:59", "13/11/2023 00:00:01.5") == exactly(2500));
  CHECK(gap("11/12/2023 11:59:59 PM", "11/13/2023 12:00:01 AM") == exactly(2000));
  CHECK(gap("01.02.2023 23:59:59,5", "02.02.2023 00:00:01") == exactly(1500));
  CHECK(gap("1 Feb 2023 23:59:59", "February 2, 2023 00:00:01") == exactly(2000));
  CHECK(gap("03/04/2023 10:00:00", "03/04/2023 10:00:04") == exactly(4000));
  CHECK_THROWS_WITH(gap("03/04/2023 23:59:59", "04/04/2023 00:00:01"),
                    contains("log.csv:3: ") && contains("either way"));
  CHECK_THROWS_WITH(gap("13/04/2023 23:59:59", "04/14/2023 00:00:01"), contains("another order"));
}

TEST_CASE("A log that leaves its arrivals in doubt is refused, and no row is dropped") {
  Scratch scratch;
  const auto dates = [&scratch](const std::string& text, const std::string& keys = "") {
    return arrival_dates("{file: " + scratch.write("log.csv", text) + ", " + keys + "}", 2);
  };
  CHECK_THROWS_WITH(dates("time_ms,x\n1,a\nN/A,b\n3,c\n"), contains("log.csv:3: ") && contains("empty"));
  CHECK_THROWS_WITH(dates("time_ns\n1.7E+18\n1.7E+18\n"), contains("rounded"));
  CHECK_THROWS_WITH(dates("0,5s\n0,7s\n"), contains("ambiguous"));
  const std::string with_durations = "created,time_ms\n2024-01-01T00:00:00Z,50\n2024-01-01T00:00:02Z,20\n";
  CHECK_THROWS_WITH(dates(with_durations), contains("'created' holds dates"));
  CHECK(dates(with_durations, "column: created") == std::vector{0.0, 2000.0});
  CHECK(dates("timestamp\n1700000000.5\n1700000002\n", "unit: s") == std::vector{0.0, 1500.0});
  CHECK(dates("time (s),time (ms)\n0,0\n1,7\n", "column: time (s)") == std::vector{0.0, 1000.0});
}

TEST_CASE("A log's rate can be scaled, and a setting keeps the keys that go with it") {
  Scratch scratch;
  const std::string log =
      "{file: " + scratch.write("log.csv", "sent_ms,done_ms\n0,1\n10,12\n40,44\n") + ", column: sent_ms";
  CHECK(arrival_dates(log + "}", 3) == std::vector{0.0, 10.0, 40.0});
  for (const char* scale : {"2", "2x", "200%"}) {
    CHECK(arrival_dates(log + ", rate_scale: " + scale + "}", 3) == std::vector{0.0, 5.0, 20.0});
  }
  const std::string tenant = "{name: t, requests: 3, arrivals: " + log + "}, " + small + "}";
  CHECK(ms(with_tenants(tenant, {"tenants.t.arrivals.rate_scale=0.5"}).makespan) == exactly(81));
  CHECK(ms(with_tenants(tenant, {"tenants.t.arrivals.period=2ms"}).makespan) == exactly(5));
}

TEST_CASE("A file of arrivals is played whole, and ends the other open tenants") {
  Scratch scratch;
  const std::string file = scratch.write("times.csv", "time_ms\n0\n0\n20\n");
  const Result result = with_tenants("{start: 1ms, arrivals: {file: " + file + "}, " + small +
                                     "}, {arrivals: {period: 5ms}, " + small + "}");
  CHECK(ms(result.tenants[0].finish) == exactly(22));
  CHECK(ms(result.tenants[0].latency[Statistic::mean]) == exactly(4.0 / 3));
  CHECK(result.tenants[0].slowdown == exactly(1));  // It would queue alone, too.
  CHECK(result.tenants[1].requests == 5);
}

TEST_CASE("A duration ends arrivals, and lets the last requests finish") {
  const Result result = with_tenants(
      "{arrivals: {period: 0.1s}, " + small + "}, {arrivals: closed, start: 0.5ms, " + small + "}", {"duration=0.3s"});
  CHECK(result.tenants[0].requests == 3);
  CHECK(result.tenants[1].requests == 300);
  CHECK(ms(result.makespan) == exactly(300.5));
}

TEST_CASE("A closed tenant keeps going until every tenant has finished its requests") {
  const Result result = with_tenants("{arrivals: closed, " + small +
                                     "}, {arrivals: closed, kernels: [{blocks: 1, threads: 32, block_time: 3.5ms}]}");
  CHECK(ms(result.makespan) == exactly(11));
  CHECK(result.tenants[0].requests == 11);
  CHECK(result.tenants[1].requests == 3);
  CHECK(result.stp == exactly(2));
}

TEST_CASE("A closed tenant's last request is not timed if it was quick for being alone") {
  // Each has half of the GPU's time. The first is done with its three at 6 ms, in the middle of the other's fifth.
  const Result result = run(R"({device: toy, policy: spatial, tenants: [
      {arrivals: closed, kernels: [{blocks: 2, threads: 1024, bytes: 4e8}]},
      {arrivals: closed, kernels: [{blocks: 2, threads: 1024, bytes: 2.8e8}]}]})");
  CHECK(ms(result.makespan) == exactly(6.5));
  CHECK(result.tenants[1].requests == 5);
  CHECK(ms(result.tenants[1].latency[Statistic::mean]) == exactly(1.4));
  CHECK(result.stp == exactly(1));
}

TEST_CASE("A closed tenant's last request counts, however long it was kept out") {
  const Result result = with_tenants("{arrivals: closed, " + filling +
                                     "}, {start: 4.5ms, kernels: [{blocks: 8, threads: 1024, block_time: 1s}]}");
  CHECK(result.tenants[0].requests == 6);
  CHECK(ms(result.tenants[0].latency[Statistic::max]) == exactly(1001));
}

TEST_CASE("Requests late in a long run are timed rightly, or refused") {
  const std::string file =
      "{device: a100, tenants: [{name: a, arrivals: {period: 1h}, kernels: [{blocks: 1, threads: 32, duration: 5us, "
      "repeat: 10}]}]}";
  CHECK(us(run(file).tenants[0].latency[Statistic::mean]) == exactly(60, 1e-4));
  CHECK_THROWS_WITH(run(file, {"tenants.a.arrivals.period=100h"}), contains("too coarse"));
}

TEST_CASE("A run in which a tenant would starve for ever ends, and says so") {
  const Result result = with_tenants("{arrivals: closed, priority: 1, " + filling + "}, {" + filling + "}");
  CHECK_FALSE(result.tenants[0].starved);
  CHECK(result.tenants[1].starved);
  CHECK(result.tenants[1].requests == 0);
  CHECK(result.stp == exactly(1));
  CHECK(result.fairness == 0);
}

TEST_CASE("A long wait that ends is not starvation") {
  const Result behind_quota = with_tenants(
      "{arrivals: closed, requests: 5000, priority: 1, kernels: [{blocks: 8, threads: 1024, block_time: 1ms}, {host: "
      "1us}]}, {start: 20s, " +
      filling + "}");
  CHECK_FALSE(behind_quota.tenants[1].starved);
  const Result behind_backlog = with_tenants("{requests: 5000, priority: 1, " + filling + "}, {" + filling + "}");
  CHECK(behind_backlog.tenants[1].finish.value == exactly(5.001));
}

TEST_CASE("Percentiles are nearest ranks, and a deadline that is met exactly is not missed") {
  // Request k arrives at 0.5 k and ends at k + 1, so its latency is 1 + 0.5 k, for k from 0 to 99.
  const TenantResult tenant =
      with_tenants("{arrivals: {period: 0.5ms}, requests: 100, deadline: 10.5ms, target: {p50: 25.5ms}, " + small + "}")
          .tenants[0];
  CHECK(ms(tenant.latency[Statistic::mean]) == exactly(25.75));
  CHECK(ms(tenant.latency[Statistic::p50]) == exactly(25.5));
  CHECK(ms(tenant.latency[Statistic::p95]) == exactly(48));
  CHECK(ms(tenant.latency[Statistic::p99]) == exactly(50));
  CHECK(ms(tenant.latency[Statistic::max]) == exactly(50.5));
  CHECK(tenant.deadline_misses == 80);
  CHECK(tenant.target_met == true);
  CHECK(tenant.throughput.value == exactly(1000));
  CHECK(tenant.overloaded);
}

TEST_CASE("A tenant at exactly full load is not overloaded, and its period is its deadline") {
  const TenantResult tenant = with_tenants("{arrivals: {period: 1ms}, " + small + "}").tenants[0];
  CHECK_FALSE(tenant.overloaded);
  for (const char* seed : {"seed=1", "seed=2", "seed=3", "seed=4"}) {
    CHECK(with_tenants("{arrivals: {poisson: 1001/s}, " + small + "}", {seed}).tenants[0].overloaded);
  }
  CHECK(tenant.deadline_misses == 0);
  CHECK_FALSE(with_tenants("{" + small + "}").tenants[0].deadline_misses.has_value());
}

TEST_CASE("A tenant's random arrivals depend on the seed and its place in the file") {
  const std::string a = "{name: a, arrivals: {poisson: 10/s}, requests: 50, " + small + "}";
  const std::string b = "{name: b, arrivals: {poisson: 10/s}, requests: 50, " + small + "}";
  const double alone = with_tenants(a).tenants[0].finish.value;
  const Result both = with_tenants(a + "," + b);
  CHECK(both.tenants[0].finish.value == exactly(alone));
  CHECK(with_tenants(b).tenants[0].finish.value == exactly(alone));
  CHECK(both.tenants[1].finish.value != exactly(alone));
  CHECK(with_tenants(a, {"seed=2"}).tenants[0].finish.value != exactly(alone));
}

TEST_CASE("A run with too many requests, or a tenant with none, is refused before it starts") {
  CHECK_THROWS_WITH(with_tenants("{arrivals: {period: 1us}, " + small + "}", {"duration=1h"}), contains("limit"));
  CHECK_THROWS_WITH(with_tenants("{arrivals: {period: 1h}, " + small + "}, {arrivals: closed, " + small + "}"),
                    contains("would have about 3.6e+09"));
  CHECK_THROWS_WITH(with_tenants("{start: 2s, " + small + "}", {"duration=1s"}), contains("makes no request"));
}

}  // namespace roofshare::testing
