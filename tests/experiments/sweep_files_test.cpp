// Is nothing of a sweep lost: after an interruption, in shards, or in a database?
#include <sys/resource.h>

#include <csignal>
#include <fstream>
#include <sstream>

#include "tests/support/sweeps.hpp"
#include "traces/results/json.hpp"
#include "traces/text/database.hpp"

namespace roofshare::testing {
namespace {

namespace fs = std::filesystem;

const Cells axes{"--vary", "tenants.a.sms=0:4:1", "--vary", "seed=1:40:1"};

/// No file can grow past this while the object lives, as on a full disk.
class FullDisk {
 public:
  explicit FullDisk(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit lowered{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &lowered);
  }
  FullDisk(const FullDisk&) = delete;
  FullDisk& operator=(const FullDisk&) = delete;
  ~FullDisk() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit before_{};
};

class InterruptedFixture : public SweepFixture {
 public:
  void interrupt_at(std::size_t bytes, const Cells& options = {}) {
    const Outcome outcome = [&] {
      const FullDisk full(bytes);
      return sweep(axes, options);
    }();
    REQUIRE(outcome.status == 1);
    CHECK_THAT(outcome.err, contains("--resume"));
  }
};

}  // namespace

TEST_CASE_METHOD(InterruptedFixture, "A sweep that fills the disk goes on from its last whole row") {
  const Json whole = Json::parse(sweep(axes, {"--json"}).out);
  const std::string rows = scratch.read("out.csv");
  const std::string record = scratch.read("out.csv.json");
  for (const std::size_t bytes :
       {rows.size() / 3, rows.find('\n', rows.size() / 2), rows.find('\n', rows.size() / 2) + 1, rows.size() - 1}) {
    fs::remove(scratch.path("out.csv"));
    interrupt_at(bytes);
    CHECK(!fs::exists(scratch.path("out.csv")));
    const Json resumed = Json::parse(sweep(axes, {"--resume", "--json", "--jobs", "3"}).out);
    CHECK(resumed["resumed_points"] ==
          std::count(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(bytes), '\n') - 1);
    CHECK(resumed["illegal_points"] == whole["illegal_points"]);
    CHECK(scratch.read("out.csv") == rows);
    CHECK(scratch.read("out.csv.json") == record);
  }
  CHECK_THAT(sweep(axes, {"--resume"}).out, contains("already has all 200 points"));
  CHECK(sweep(axes, {"--resume", "--set", "tenants.a.start=1s"}).status == 2);
  scratch.write("out.csv", rows.substr(0, rows.size() / 2));
  CHECK_THAT(sweep(axes, {"--resume"}).err, contains("no longer has its 200 rows"));
}

TEST_CASE_METHOD(InterruptedFixture, "Finished points are neither mixed with another sweep's nor thrown away") {
  const std::string yaml =
      R"({device: toy, policy: spatial, tenants: [{name: a, arrivals: {file: t.csv}, kernels: [{blocks: 1, threads: 32, block_time: 1s}]}]})";
  scratch.write("s.yaml", yaml);
  scratch.write("t.csv", "time_s\n0\n1\n");
  interrupt_at(20'000);
  const std::string kept = scratch.read("out.csv.partial");
  const Cells resume = GENERATE(as<bool>(), true, false) ? Cells{"--resume"} : Cells{};
  const auto check_refused = [&](const Outcome& outcome, const std::string& cause) {
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, contains(cause));
    CHECK(scratch.read("out.csv.partial") == kept);
  };
  check_refused(sweep({"--vary", "tenants.a.sms=0:4:1", "--vary", "seed=2:41:1"}, resume), "differs in the axes");
  scratch.write("t.csv", "time_s\n0\n2\n");
  check_refused(sweep(axes, resume), "t.csv");
  scratch.write("t.csv", "time_s\n0\n1\n");
  scratch.write("s.yaml", "{model: calibrated, " + yaml.substr(1));
  check_refused(sweep(axes, resume), "differs in the scenario");

  output = "t.csv";
  check_refused(sweep(axes, {"--force"}), "is an input");
  output = "out.csv";
  scratch.write("s.yaml", "# A comment changes nothing.\n" + yaml);
  CHECK_THAT(sweep(axes, resume).out, contains("from an earlier run"));
}

TEST_CASE_METHOD(SweepFixture, "Shards merge into the bytes of the whole, and merge names what is wrong") {
  REQUIRE(sweep(axes).status == 0);
  const auto merge = [this](const Cells& names) {
    Cells arguments{"merge", "-o", scratch.path("merged.csv")};
    for (const std::string& name : names) arguments.push_back(scratch.path(name));
    return roofshare(arguments);
  };
  for (const std::string index : {"1", "2", "3"}) {
    output = index + ".csv";
    REQUIRE(sweep(axes, {"--shard", index + "/3"}).status == 0);
  }
  output = "other.csv";
  REQUIRE(sweep(axes, {"--shard", "3/3", "--set", "tenants.a.start=1s"}).status == 0);
  CHECK_THAT(merge({"2.csv"}).err, contains("missing: shard 1/3, 3/3"));
  CHECK_THAT(merge({"1.csv", "2.csv", "other.csv"}).err, contains("differ in the scenario"));
  CHECK_THAT(merge({"1.csv", "2.csv", "2.csv"}).err, contains("is also in"));
  CHECK_THAT(merge({"out.csv"}).err, contains("no shard"));
  const std::string third = scratch.read("3.csv");
  scratch.write("3.csv", third.substr(0, third.size() - 3));
  CHECK_THAT(merge({"1.csv", "2.csv", "3.csv"}).err, contains("is missing"));
  CHECK(!fs::exists(scratch.path("merged.csv.partial")));

  scratch.write("3.csv", third);
  REQUIRE(merge({"3.csv", "1.csv", "1.csv.json", "2.csv"}).status == 0);
  CHECK(scratch.read("merged.csv") == scratch.read("out.csv"));
  CHECK(scratch.read("merged.csv.json") == scratch.read("out.csv.json"));
}

TEST_CASE_METHOD(SweepFixture, "Stored shards merge, and their sample is still the one that is drawn") {
  const std::string stem = source_path("tests/formats/sweep_1");
  REQUIRE(roofshare({"merge", stem + "_shard_1.csv", stem + "_shard_2.csv", "-o", scratch.path("out.csv")}).status ==
          0);
  const Cells sms = column("device.sms");
  REQUIRE(sms.size() == 6);
  for (std::size_t i = 0; i < sms.size(); ++i)
    CHECK(std::stod(column("makespan_s")[i]) == std::ceil(12 / std::stod(sms[i])));
  scenario = stem + ".yaml";
  REQUIRE(sweep({"--force"}).status == 0);
  CHECK(column("device.sms") == sms);
}

TEST_CASE_METHOD(SweepFixture, "A database holds the same rows, with numbers as numbers and names as they are") {
  scratch.write(
      "s.yaml",
      R"({device: toy, tenants: [{name: "=x\"); DROP TABLE points; --", kernels: [{blocks: 24, threads: 1024, block_time: 1s}]}]})");
  const Cells options{"--mixes", "1",     "--vary", "device.sms=0,2,4", "--vary", "tenants.0.requests=1",
                      "--force", "--jobs"};
  output = "out.sqlite";
  REQUIRE(sweep(options, {"1"}).status == 0);
  const auto bytes = [this] { return (std::ostringstream() << std::ifstream(scratch.path(output)).rdbuf()).str(); };
  const std::string first = bytes();
  REQUIRE(sweep(options, {"2"}).status == 0);
  CHECK(bytes() == first);

  std::vector<std::int64_t> makespans;
  const Database database(scratch.path(output));
  database.each("points", {"tenants.1.name", "device.sms", "makespan_s"}, [&](const Row& row) {
    CHECK(row.text(0) == "=x\"); DROP TABLE points; --");
    CHECK(sqlite3_column_type(row.statement, 1) == SQLITE_INTEGER);
    makespans.push_back(row.has(2) ? row[2] : -1);
  });
  CHECK(makespans == std::vector<std::int64_t>{-1, 6, 3});
  database.each("sweep", {"record"}, [&](const Row& row) { CHECK(row.text(0) == scratch.read("out.sqlite.json")); });
  CHECK(sweep({"--vary", "device.sms=2,4", "--force"}).status == 0);
}

}  // namespace roofshare::testing
