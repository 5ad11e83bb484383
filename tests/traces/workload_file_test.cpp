// Does a workload file hold all of a profile, and take edits?
#include <boost/algorithm/string/replace.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/profiles.hpp"
#include "tests/support/random_scenarios.hpp"

namespace roofshare::testing {
namespace {

Json result_of(const std::string& profile, const std::vector<std::string>& settings = {}) {
  std::vector<std::string> arguments{"run", profile, profile, "--device", "v100", "--policy", "mps"};
  for (const std::string& setting : settings) {
    arguments.insert(arguments.end(), {"--set", "tenants.0." + setting, "--set", "tenants.1." + setting});
  }
  return json_of(arguments);
}

/// Overlaps, waits, synchronisations and iterations, on three streams.
std::string random_trace(Random& random) {
  std::string events;
  std::array<long, 3> free_at{};
  long host = 0;
  for (int call = 10; call < 400; call += 10) {
    const int stream = random.integer(0, 2);
    const std::string where =
        "\"device\": 0, \"stream\": " + std::to_string(stream) + ", \"correlation\": " + std::to_string(call - 1);
    host += random.pick({3, 3, 3, 40, 150'000});
    if (call % 100 == 10) {
      events += pytorch_event("user_annotation", "ProfilerStep#" + std::to_string(call), host, 150'000);
    }
    if (random.chance(0.2)) events += pytorch_event("cuda_sync", "Stream Wait Event", host, 1, where);
    if (random.chance(0.1)) events += pytorch_event("cuda_runtime", "cudaDeviceSynchronize", host - 2, 1, where);
    const long start = std::max(host, free_at.at(stream) + 1);
    const double duration = random.integer(1000, 30'000) / 1e3;
    events += call % 100 != 10 && random.chance(0.2)
                  ? pytorch_event("gpu_memcpy", "Memcpy DtoH", start, duration, where + ", \"bytes\": 99")
                  : pytorch_kernel(start, duration, call, stream);
    free_at.at(stream) = start + static_cast<long>(duration) + 1;
  }
  return pytorch_trace(events);
}

}  // namespace

TEST_CASE("An imported profile gives the very same result") {
  for (int seed = 0; seed < 25; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    Scratch scratch;
    const std::string trace = scratch.write("job.json", random_trace(random));
    const std::string file = scratch.path("job.yaml");
    json_of({"import", trace, "-o", file});
    for (const std::vector<std::string>& settings :
         {std::vector<std::string>{}, {"range=all"}, {"iteration=first", "solo_latency=2s"}}) {
      CHECK(result_of(file, settings) == result_of(trace, settings));
    }
    json_of({"import", file, "-o", scratch.path("again.yaml")});
    CHECK(scratch.read("again.yaml") == scratch.read("job.yaml"));
    json_of({"import", trace, "-o", file, "--force", "--range", "0,10s"});
    CHECK(result_of(file) == result_of(trace, {"range=all"}));
  }
}

TEST_CASE("Kernels' names survive an import, whatever is in them") {
  Scratch scratch;
  for (const std::string name : {"f<a, b>(\"x\", 'y')", "\u6838\u51fd\u6570 \u044f\u0434\u0440\u043e \U0001F680",
                                 "a: b # c", "*x &y {z}", "null", "123", "two\nlines\\", "=SUM(A1)"}) {
    const std::string trace = scratch.write(
        "t.csv", nsys_header + nsys_kernel(0, 1000, '"' + boost::replace_all_copy(name, "\"", "\"\"") + '"'));
    json_of({"import", trace, "-o", scratch.path("t.yaml"), "--force"});
    CHECK(json_of({"inspect", trace})["kernels"][0]["name"] == name);
    CHECK(json_of({"inspect", scratch.path("t.yaml")})["kernels"][0]["name"] == name);
  }
}

TEST_CASE("A file of format 1 opens whole") {
  const std::string file = source_path("tests/formats/workload_1.yaml");
  const Profile profile = read_profile(file);
  REQUIRE(profile.events.size() == 7);
  CHECK(profile.name_of(profile.events[1]) == "void scale<float, 4>(float*, \"\u00e9\")");
  CHECK(profile.kernel_of(profile.events[1]).shape.registers == 48);
  CHECK(profile.events[1].after_sync);
  CHECK(us(profile.events[2].start) == exactly(200'120));
  CHECK(profile.dependencies == std::vector<Dependency>{{3, 1}});
  CHECK(profile.memory.value == 2e9);
  CHECK(profile.credit == "Made up");
  const Json scale = json_of({"inspect", file})["kernels"][0];
  CHECK(scale["measured_utilization"]["dram"] == exactly(0.1));
  CHECK(scale["measured_utilization"]["l2"] == exactly(0.2));
  CHECK(scale["flops"] == 5e6);
  // The last copy has no duration, and so takes 250 KB at 25 GB/s.
  CHECK(us(run("tenants: [{profile: " + file + "}]").makespan) == exactly(100 + 3 * 11));
  CHECK(us(run("tenants: [{profile: " + file + ", range: all}]").makespan) ==
        exactly(50 + 200'000 + 100 + 3 * 11 + 10));
}

TEST_CASE("An edit moves the later steps, and a wrong one is refused with its line") {
  Scratch scratch;
  json_of({"import", scratch.write("t.csv", nsys_header + nsys_kernel(0, 10'000) + nsys_kernel(15'000, 20'000)), "-o",
           scratch.path("t.yaml")});
  const auto edited = [&scratch](const std::string& from, const std::string& to) {
    return us(run("tenants: [{profile: " +
                  scratch.write("e.yaml", boost::replace_first_copy(scratch.read("t.yaml"), from, to)) + "}]")
                  .makespan);
  };
  CHECK(edited("duration: 10us", "duration: 1ms") == exactly(1025));
  CHECK(edited("gap: 5us", "gap: 5us, repeat: 3") == exactly(85));
  CHECK(edited("gap: 5us}", "gap: 5us}\n  - {copy: 25MB}\n  - {kernel: k-1, duration: 10us, gap: 50us}") ==
        exactly(35 + 1000 + 60));
  CHECK(us(run("tenants: [{solo_latency: 5ms, profile: " + scratch.path("e.yaml") + "}]").makespan) == exactly(5000));
  CHECK_THROWS_WITH(edited("gap: 5us", "gap: 5us, repeat: 10000000"), contains("the limit is 10000000"));
  CHECK_THROWS_WITH(edited("gap: 5us", "gpa: 5us"), contains("e.yaml:17: ") && contains("did you mean 'gap'"));
  CHECK_THROWS_WITH(edited("{kernel: k-1", "{kernel: k-2"), contains("e.yaml:16: ") && contains("'k-2'"));
  CHECK_THROWS_WITH(edited("workload/1", "workload/2\nnew_key: 1"), contains("reads version 1"));
}

TEST_CASE("An import never overwrites by accident, and leaves nothing when it is refused") {
  Scratch scratch;
  const std::string trace = scratch.write("t.csv", nsys_header + nsys_kernel(0, 1000));
  CHECK_THROWS_WITH(json_of({"import", trace, "-o", scratch.write("mine.yaml", "mine")}), contains("--force"));
  CHECK_THROWS_WITH(json_of({"import", trace, "-o", trace, "--force"}), contains("is an input"));
  CHECK(scratch.read("mine.yaml") == "mine");
  const std::string shapeless =
      scratch.write("s.csv", "ID,Kernel Name,Metric Name,Metric Unit,Metric Value\n0,f,Duration,us,5\n");
  CHECK_THROWS_WITH(json_of({"import", shapeless, "-o", scratch.path("s.yaml")}),
                    contains("s.csv:2: ") && contains("no grid") && contains("ncu --csv"));
  CHECK(std::distance(std::filesystem::directory_iterator(scratch.path("")), {}) == 3);
}

}  // namespace roofshare::testing
