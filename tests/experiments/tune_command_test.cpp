// `tune`, with each way to time a shape, and in company.
#include <iostream>
#include <thread>

#include "experiments/tuning/opencl.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"
#include "traces/results/json.hpp"

namespace roofshare::testing {
namespace {

using Words = std::vector<std::string>;

Outcome tune_with(Words arguments, const Words& more = {}) {
  arguments.insert(arguments.begin(), "tune");
  arguments.insert(arguments.end(), more.begin(), more.end());
  return roofshare(arguments);
}

Json tuned(const Words& arguments, Words more = {}) {
  more.emplace_back("--json");
  const Outcome outcome = tune_with(arguments, more);
  CAPTURE(outcome.err);
  REQUIRE(outcome.status == 0);
  return Json::parse(outcome.out);
}

void check_refused(const Words& arguments, const std::string& cause, const Words& more = {}) {
  const Outcome outcome = tune_with(arguments, more);
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, contains(cause));
}

Json trial_of(const Json& json, int x) {
  const Json& trials = json["trials"];
  const auto found = std::find_if(trials.begin(), trials.end(), [x](const Json& trial) { return trial["x"] == x; });
  REQUIRE(found != trials.end());
  return *found;
}

Timing one_trial(const std::string& command) { return command_timer(command)({{16, 4, 2}}); }

bool opencl_is_built() {
  static const Scratch cache;
  setenv("POCL_CACHE_DIR", cache.path("pocl").c_str(), 1);
  if (!has_opencl()) std::cout << "SKIPPED: this build has no OpenCL\n";
  return has_opencl();
}

const std::string company = source_path("experiments/examples/company.yaml");

}  // namespace

TEST_CASE("A command's words reach it as they are, and its last line is the time") {
  Scratch scratch;
  const std::string script = scratch.write("my bench", R"(printf '[%s]' "$@" > "$0.log"; printf '9\n%s.5\n\n' "$1")");
  CHECK(ms(*one_trial("sh '" + script + R"(' {x} -y={y},{z} '' "it's" '"a b"' a\ b $HOME * ; $(id))").time) ==
        exactly(16.5));
  CHECK(scratch.read("my bench.log") == R"([16][-y=4,2][][it's]["a b"][a b][$HOME][*][;][$(id)])");

  for (const std::string line : {"0.25", "0,25", "2.5e-1", "250 us", "time: 0.25ms", "t=0.00025 s"}) {
    CHECK(ms(one_trial("echo " + line).time.value_or(never)) == exactly(0.25));
  }
  for (const std::string line :
       {"", "done", "error: 42", "nan", "inf", "0", "-1", "1,234", "3 GB/s", "32 8 0.5", "16 250"}) {
    CAPTURE(line);
    CHECK(!one_trial("echo " + line).time);
  }
  CHECK_THROWS_WITH(command_timer("bench 'x"), contains("no closing '"));
}

TEST_CASE("A trial that fails, crashes, hangs or prints no number is recorded and skipped") {
  Scratch scratch;
  const std::string script = scratch.write("bench", R"(case $1 in
    32) echo 0.1; echo out of registers >&2; exit 3;;
    64) kill -SEGV $$;;
    128) timeout 9 sh -c "sleep 1; touch $0.alive" & yes;;
    256) echo finished;;
    *) echo $1;;
  esac)");
  const std::string shapes = scratch.write("shapes.csv", "block_x\n32\n64\n128\n256\n512\n1024\n");
  const Json json = tuned({"--candidates", shapes, "--command", "sh " + script + " {x}", "--budget", "100%",
                           "--timeout", "0.5s", "-o", scratch.path("out.csv")});
  CHECK(json["best"] == Json{{"x", 512}, {"y", 1}, {"z", 1}, {"time_s", 0.512}});
  CHECK(trial_of(json, 32)["status"] == "exit status 3: out of registers");
  CHECK_THAT(trial_of(json, 64)["status"], contains("crashed"));
  CHECK_THAT(trial_of(json, 128)["status"], contains("timed out"));
  CHECK_THAT(trial_of(json, 256)["status"], contains("no time: 'finished'"));
  std::this_thread::sleep_for(std::chrono::milliseconds(800));
  CHECK(!std::filesystem::exists(script + ".alive"));

  // What it saved replays to the same.
  CHECK(tuned({"--measured", scratch.path("out.csv"), "--budget", "100%"})["trials"] == json["trials"]);
  const std::string saved = scratch.read("out.csv");
  CHECK(tune_with({"--command", "false {x}", "-o", scratch.path("out.csv"), "--force"}).status == 1);
  CHECK(scratch.read("out.csv") == saved);
  scratch.write("cut.csv.partial", saved);
  check_refused({"--command", "echo {x}", "-o", scratch.path("cut.csv")}, "an interrupted search");
}

TEST_CASE("A shape that the device cannot hold is never run") {
  Scratch scratch;
  // 1,024 threads of 128 registers need twice what an SM has.
  const std::string shapes = scratch.write("shapes.csv", "block_x,registers\n512,128\n1024,128\n");
  const Json json = tuned({"--candidates", shapes, "--command", "echo {x}", "--device", "a100", "--budget", "100%"});
  CHECK(json["trials"].size() == 1);
  CHECK(json["skipped"][0]["shape"] == "1024");
}

TEST_CASE("tune refuses what would be ignored or misread") {
  check_refused({"--command", "no-such-program {x}"}, "cannot run 'no-such-program'");
  check_refused({"--command", "echo 1"}, "it has no {x}");
  check_refused({"--command", "echo {y}"}, "it has no {x}");
  check_refused({"--command", "echo {x}", "--budget", "10"}, "--trials");
  check_refused({"--command", "echo {x}", "--measured", "a.csv"}, "only one");
  check_refused({"--trials", "3"}, "only with --command");
  check_refused({"--global", "262,144"}, "thousands");
  check_refused({company, "--tenant", "batch", "--halo", "1"}, "without a scenario");
  check_refused({company}, "--tenant: chat, batch");
  check_refused({company, "--tenant", "batch", "--kernel", "partciles"}, "did you mean 'particles'");
}

TEST_CASE("A stencil and a transpose are tuned through OpenCL") {
  if (!opencl_is_built()) return;
  const std::string name = GENERATE("stencil", "transpose");
  const Outcome outcome = tune_with({"--opencl", source_path("experiments/examples/opencl/" + name + ".cl"), "--kernel",
                                     name, "--global", "480x250", "--arg", "float:480x250", "--arg", "float:480x250",
                                     "--arg", "int=480", "--arg", "int=250", "--json"});
  CAPTURE(outcome.err);
  REQUIRE(outcome.status == 0);
  CHECK_THAT(outcome.err, !contains("different results"));
  const Json json = Json::parse(outcome.out);
  CHECK(json["trials"].size() >= 2);
  for (const Json& trial : json["trials"]) {
    CHECK(trial["status"] == "ok");
    CHECK(trial["time_s"] >= json["best"]["time_s"]);
    CHECK(480 % trial["x"].get<int>() + 250 % trial["y"].get<int>() == 0);
  }
}

TEST_CASE("An OpenCL kernel gets its shape and its arguments, and may crash or hang") {
  if (!opencl_is_built()) return;
  Scratch scratch;
  const std::string source = scratch.write("k.cl", R"(
    kernel void k(volatile global float* data, global const uchar* given, local float* tile, int forty) {
      const bool as_asked = get_local_size(0) == SIDE && get_global_size(0) == 128 && given[1] == 'b' && forty == 40;
      if (!as_asked || SIDE == 16) __builtin_trap();
      while (SIDE == 128) data[0] += 1;
      data[get_global_id(0)] = SIDE;
    }
    typedef float real;
    kernel __attribute__((reqd_work_group_size(20, 1, 1))) void fixed(global float* data) {}
    kernel void scale(real factor) {})");
  const Words kernel{"--opencl", source, "--global", "100", "--build-options", "-D SIDE={x}", "--kernel"};
  const std::string shapes = scratch.write("shapes.csv", "block_x\n16\n32\n64\n128\n8192\n");
  const Outcome outcome = tune_with(
      kernel, {"k", "--arg", "float:128", "--arg", "uchar:@" + scratch.write("given", "abc"), "--arg", "local:4B",
               "--arg", "int=40", "--pad", "--candidates", shapes, "--budget", "100%", "--timeout", "5s", "--json"});
  CAPTURE(outcome.err);
  const Json json = Json::parse(outcome.out);
  CHECK(trial_of(json, 32)["status"] == "ok");
  CHECK(trial_of(json, 64)["status"] == "ok");
  CHECK(trial_of(json, 16)["time_s"].is_null());
  CHECK(trial_of(json, 128)["time_s"].is_null());
  CHECK(json["skipped"][0]["shape"] == "8192");
  CHECK_THAT(outcome.err, contains("gave different results"));

  CHECK(tuned(kernel, {"fixed", "--arg", "float:100"})["best"]["x"] == 20);
  check_refused(kernel, "'data': its type is float*, so give float:ELEMENTS", {"fixed", "--arg", "int:100"});
  check_refused(kernel, "real, does not stand for int", {"scale", "--arg", "int=2"});
  CHECK(tuned(kernel, {"scale", "--arg", "float=2", "--trials", "1"})["trials"].size() == 1);
  check_refused(kernel, "fixed(data) takes 1 arguments", {"fixed"});
  check_refused(kernel, "there is no kernel 'other'", {"other"});
  check_refused({"--opencl", source, "--global", "100", "--kernel", "k"}, "k.cl:3");
}

TEST_CASE("In company, a size that leaves room for the neighbour wins") {
  // Each of toy's SMs has 2,048 threads. 24,576 threads take 3 waves of 1 ms in blocks of 512, and keep the neighbour
  // out until the first ends. Blocks of 768 take 4 waves, and leave it 512 threads.
  Scratch scratch;
  const std::string scenario = scratch.write("s.yaml", R"(
    device: toy
    tenants:
      - {name: big, kernels: [{blocks: 48, threads: 512, block_time: 1ms}]}
      - {name: small, start: 0.1ms, priority: 1, kernels: [{blocks: 4, threads: 512, block_time: 0.1ms}]})");
  const Json json = tuned({scenario, "--tenant", "big", "--candidates", scratch.write("c.csv", "block_x\n512\n768\n")});
  CHECK(json["best_alone"]["x"] == 512);
  CHECK(json["best_alone"]["alone_s"].get<double>() == exactly(3e-3));
  CHECK(json["best"]["x"] == 768);
  CHECK(json["best"]["grid"] == 32);
  // Being slower alone counts against it: its part of the throughput is 3/4, and not 1.
  CHECK(json["best"]["score"].get<double>() == exactly(3.0 / 4 + 1));
  CHECK(json["trials"][1]["result"]["tenants"][1]["latency_s"]["mean"].get<double>() == exactly(1e-3));
}

TEST_CASE("A measured kernel keeps its work in blocks of another size") {
  // It is bound by latency: with the same threads resident it takes as long, and with half of them twice as long.
  Scratch scratch;
  const std::string scenario = scratch.write("s.yaml", R"(
    device: toy
    tenants: [{kernels: [{blocks: 320, threads: 256, duration: 10ms, utilization: {dram: 20%}}]}])");
  const Json json = tuned({scenario, "--candidates", scratch.write("c.csv", "block_x\n32\n1024\n")});
  for (const auto& [threads, time] : {std::pair{32, 20e-3}, {256, 10e-3}, {1024, 10e-3}}) {
    const Json trial = trial_of(json, threads);
    CHECK(trial["alone_s"].get<double>() == exactly(time, 1e-6));
    CHECK(trial["result"]["utilization"]["dram"].get<double>() * time == exactly(0.2 * 10e-3, 1e-6));
  }
}

TEST_CASE("Shared memory that is stated holds for the size given too") {
  const Json json = tuned({company, "--tenant", "batch", "--shared-memory", "40KiB", "--set", "duration=50ms"});
  for (const Json& trial : json["trials"]) CHECK(trial["shared_memory_bytes"] == 40 * 1024);
}

TEST_CASE("In the bundled example, the best size alone misses the target in company") {
  const Json json = tuned({company, "--tenant", "batch"});
  const int best = json["best"]["x"];
  CHECK(1536 % json["best_alone"]["x"].get<int>() == 0);
  CHECK(1536 % best >= 256);
  CHECK(json["best"]["alone_s"] > json["best_alone"]["alone_s"]);
  CHECK(json["best_alone"]["close_to_best"] == false);

  const Json by_hand = Json::parse(
      roofshare({"run", company, "--json", "--set", "tenants.batch.kernels.0.threads=" + std::to_string(best), "--set",
                 "tenants.batch.kernels.0.blocks=" + std::to_string(groups_of(4920 * 256, best))})
          .out);
  CHECK(by_hand["tenants"][0] == json["trials"][0]["result"]["tenants"][0]);
  CHECK(by_hand["tenants"][0]["target_met"] == true);
  CHECK(trial_of(json, json["best_alone"]["x"])["result"]["tenants"][0]["target_met"] == false);
}

}  // namespace roofshare::testing
