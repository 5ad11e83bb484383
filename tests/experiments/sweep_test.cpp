// Is a sweep's file right, whole, and the same for any number of workers?
#include <unistd.h>

#include "experiments/space/axis.hpp"
#include "experiments/workers.hpp"
#include "tests/support/sweeps.hpp"
#include "traces/results/json.hpp"

namespace roofshare::testing {

TEST_CASE("A range is inclusive, and written without rounding errors") {
  const auto values = [](const std::string& range) {
    const Axis axis("key", *scalar_node(range, {}), Node{});
    Cells texts;
    for (std::size_t i = 0; i < axis.size(); ++i) texts.push_back(axis.text(i));
    return texts;
  };
  CHECK(values("0.1ms:0.3ms:0.1ms") == Cells{"0.1ms", "0.2ms", "0.3ms"});
  CHECK(values("0:1ms:400us") == Cells{"0us", "400us", "800us"});
  CHECK(values("1:-1:-1") == Cells{"1", "0", "-1"});
  CHECK(values("mps, timeslice:quantum=1ms:switch_cost=0") == Cells{"mps", "timeslice:quantum=1ms:switch_cost=0"});
  CHECK(values("{a: 1, b: 2},closed") == Cells{"{a: 1, b: 2}", "closed"});
  CHECK(values("1:20:x2") == Cells{"1", "2", "4", "8", "16"});
  CHECK(values("10us:1ms:x10") == Cells{"10us", "100us", "1000us"});
  CHECK(values("8.0:1:x0.5") == Cells{"8", "4", "2", "1"});
  CHECK(values("3:5") == Cells{"3", "4", "5"});
  CHECK(values("0:1ms").at(250) == "0.25ms");
  CHECK(values("1us:1s:log").at(500) == "1000us");
  for (const char* bad :
       {"0:8:x2", "1:8:x1", "8:1:x2", "1:8:x", "1:2:3:4", "1:5:0", "5:1:1", "1ms:5ms:1", "1:5ms:1ms", "0:1e18:1"}) {
    CHECK_THROWS_AS(values(bad), InputError);
  }
}

TEST_CASE_METHOD(SweepFixture, "A sweep has a row for each point, and an illegal one says why") {
  REQUIRE(sweep({"--vary", "tenants.a.sms=0:4:1"}).status == 0);
  CHECK(column("tenants.a.sms") == Cells{"0", "1", "2", "3", "4"});
  CHECK(column("tenants.a.finish_s") == Cells{"", "12", "6", "4", ""});
  CHECK_THAT(column("status")[0], contains("out of range"));
  CHECK(column("status")[1] == "ok");
  CHECK_THAT(column("status")[4], contains("4 + 1 = 5 SMs"));
}

TEST_CASE_METHOD(SweepFixture, "Each row is what 'run' gives with the row's keys, for any number of jobs") {
  const Cells axes{"--vary", "device.sms=8,16",
                   "--vary", "device=toy,a100",
                   "--vary", "tenants.b.kernels.0.blocks=10:50:20",
                   "--vary", "policy=timeslice:quantum=1s,mig,timeslice,mps",
                   "--vary", "seed=1,2"};
  REQUIRE(sweep(axes).status == 0);
  const std::string bytes = scratch.read("out.csv");
  for (const char* jobs : {"1", "2", "7", "200"}) {
    Cells options = axes;
    options.insert(options.end(), {"--force", "--jobs", jobs});
    REQUIRE(sweep(options).status == 0);
    CHECK(scratch.read("out.csv") == bytes);
  }
  const Cells latency = column("tenants.b.latency_s.mean");
  REQUIRE(latency.size() == 96);
  std::map<std::string, Cells> keys;
  for (const char* key : {"device", "device.sms", "policy", "seed", "tenants.b.kernels.0.blocks"}) {
    keys[key] = column(key);
  }
  for (std::size_t row = 0; row < latency.size(); ++row) {
    Cells arguments{"run", scenario, "--json"};
    for (const auto& [key, values] : keys) arguments.insert(arguments.end(), {"--set", key + "=" + values[row]});
    const Outcome alone = roofshare(arguments);
    CHECK(alone.status == (latency[row].empty() ? 2 : 0));
    if (alone.status == 0) CHECK(Json::parse(alone.out)["tenants"][1]["latency_s"]["mean"] == std::stod(latency[row]));
  }
}

TEST_CASE_METHOD(SweepFixture, "A sweep that is wrong as a whole is refused before anything is written") {
  const auto [axis, cause] = GENERATE(table<std::string, std::string>({{"tenants.a.shar=5%", "did you mean 'share'"},
                                                                       {"tenants.a.start=0,1ms,2", "no unit"},
                                                                       {"tenants.a.start=0:5:1", "no unit"},
                                                                       {"policy=mps,mpz,mig", "did you mean 'mps'"},
                                                                       {"policy.quantum=1ms,2ms", "no effect"},
                                                                       {"tenants.b.share=10%,20%", "no effect"},
                                                                       {"tenants.a.name=x,y", "cannot be changed"}}));
  const Outcome outcome = sweep({"--vary", axis});
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, contains(cause));
  CHECK_FALSE(std::filesystem::exists(scratch.path("out.csv.partial")));
}

TEST_CASE_METHOD(SweepFixture, "A setting within a varied key holds at every point") {
  REQUIRE(sweep({"--set", "device.sms=54", "--vary", "device=a100,h100"}).status == 0);
  CHECK(column("tenants.a.sms_granted") == Cells{"53", "53"});
}

TEST_CASE_METHOD(SweepFixture, "A key that only some points use is allowed") {
  CHECK(sweep({"--vary", "policy=timeslice,mps", "--vary", "policy.quantum=1s,2s"}).status == 0);
}

TEST_CASE_METHOD(SweepFixture, "A finished file is overwritten only with --force") {
  scratch.write("out.csv", "precious");
  CHECK(sweep({"--vary", "seed=1,2"}).status == 2);
  CHECK(scratch.read("out.csv") == "precious");
  CHECK(sweep({"--vary", "seed=1,2", "--force"}).status == 0);
  CHECK(column("seed") == Cells{"1", "2"});
  CHECK_FALSE(std::filesystem::exists(scratch.path("out.csv.partial")));
}

TEST_CASE("A worker that fails or dies is an error, after the pieces before it") {
  std::string taken;
  const auto take = [&taken](std::string_view piece) { taken += piece; };
  const auto failing = [](std::size_t index, std::string& piece) {
    if (index == 3) throw std::runtime_error("no room");
    piece += std::to_string(index);
  };
  CHECK_THROWS_WITH(make_in_order(9, 2, failing, take), "no room");
  CHECK(taken == "012");
  CHECK_THROWS_WITH(make_in_order(
                        9, 2, [](std::size_t /*index*/, std::string& /*piece*/) { _exit(3); }, take),
                    contains("died"));
}

}  // namespace roofshare::testing
