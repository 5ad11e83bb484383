// Who goes first under priority, edf, srtf and dss: by real-time theory, and by arithmetic.
#include "models/presets.hpp"
#include "sim/simulator.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/random_scenarios.hpp"

namespace roofshare::testing {
namespace {

/// In whole microseconds.
struct Task {
  int period;
  int cost;
};
constexpr int hyperperiod = 120'000;

/// By rising period. The load is exactly `percent`: the last task has the hyperperiod, and takes what is left.
std::vector<Task> random_tasks(Random& random, int percent) {
  std::vector<Task> tasks(random.integer(1, 6));
  int left = hyperperiod / 100 * percent;
  for (int to_come = static_cast<int>(tasks.size()); Task & task : tasks) {
    task.period = 1000 * random.pick({2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 24, 30, 40});
    const int jobs = hyperperiod / task.period;
    const double part = --to_come == 0 ? 0.97 : random.uniform(0.2, 1.5) / (to_come + 1);
    task.cost = std::max(2, static_cast<int>(left * part / jobs));
    left -= task.cost * jobs;
  }
  std::ranges::sort(tasks, {}, &Task::period);
  tasks.push_back({hyperperiod, left});
  return tasks;
}

/// Whole waves of the toy device, bound by time, compute or memory.
Kernel filling_kernel(Random& random, int microseconds) {
  const int waves = random.integer(1, 7);
  const int threads = random.pick({128, 512, 1024});
  const double time = microseconds * 1e-6;
  Kernel kernel{
      .blocks = std::int64_t{waves} * 4 * 2048 / threads, .shape = {threads}, .work = FixedWork{Seconds{time / waves}}};
  const int form = random.integer(0, 2);
  if (form == 1) kernel.work = RooflineWork{resources({{Resource::fp32, 4e12 * time}, {Resource::dram, 1e11 * time}})};
  if (form == 2) kernel.work = RooflineWork{resources({{Resource::dram, 4e11 * time}})};
  return kernel;
}

/// All start together, which is the worst case. Shorter periods have higher priority.
Result run_tasks(const std::vector<Task>& tasks, const std::string& policy, Random& random) {
  Scenario scenario{.device = *find_preset("toy"),
                    .model = Model::ideal,
                    .policy = {.name = policy, .words = {{"preemption", "ideal"}}},
                    .duration = hyperperiod * 1.0_us};
  for (int place = 0; const auto& [period, cost] : tasks) {
    const int first = random.chance(0.5) ? cost : random.integer(1, cost);
    Workload steps{{filling_kernel(random, first)}};
    if (first < cost) steps.push_back({filling_kernel(random, cost - first)});
    scenario.tenants.push_back({.name = std::to_string(place),
                                .workload = std::make_shared<const Workload>(steps),
                                .arrivals = Periodic{period * 1.0_us},
                                .priority = -place});
    ++place;
  }
  return simulate(scenario);
}

/// Response-time analysis over the task's busy period, which allows for responses longer than the period.
int worst_response(const std::vector<Task>& tasks, std::size_t index) {
  const Task& task = tasks[index];
  int worst = 0;
  for (int job = 0;; ++job) {
    int end = 0;
    for (int demand = (job + 1) * task.cost; std::exchange(end, demand) != demand;) {
      demand = (job + 1) * task.cost;
      for (std::size_t i = 0; i < index; ++i) demand += (end + tasks[i].period - 1) / tasks[i].period * tasks[i].cost;
    }
    worst = std::max(worst, end - job * task.period);
    if (end <= (job + 1) * task.period) return worst;
  }
}

std::int64_t misses(const Result& result) {
  std::int64_t sum = 0;
  for (const TenantResult& tenant : result.tenants) sum += tenant.deadline_misses.value_or(0);
  return sum;
}

const std::string long_and_short = R"(
device: toy
policy: {preemption: ideal}
tenants:
  - {name: a, kernels: [{blocks: 8, threads: 1024, block_time: 1ms, repeat: 4}]}
  - {name: b, start: 1.5ms, kernels: [{blocks: 16, threads: 1024, block_time: 1ms}]}
)";

}  // namespace

TEST_CASE("With ideal preemption, edf misses nothing up to full load, and misses beyond it", "[real-time]") {
  for (int seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    CHECK(misses(run_tasks(random_tasks(random, seed % 2 == 0 ? 100 : random.integer(50, 99)), "edf", random)) == 0);
    if (seed % 10 == 0) CHECK(misses(run_tasks(random_tasks(random, 101), "edf", random)) > 0);
  }
}

TEST_CASE("With ideal preemption, fixed priorities match response-time analysis", "[real-time]") {
  int unschedulable = 0;
  for (int seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const std::vector<Task> tasks = random_tasks(random, seed % 2 == 0 ? 100 : random.integer(50, 99));
    const Result result = run_tasks(tasks, "priority", random);
    for (std::size_t i = 0; i < tasks.size(); ++i) {
      const int response = worst_response(tasks, i);
      CHECK(us(result.tenants[i].latency[Statistic::max]) == exactly(response, 1e-7));
      CHECK(us(result.tenants[i].max_lateness) == Approx(std::max(0, response - tasks[i].period)).margin(1e-3));
    }
    unschedulable += misses(result) > 0 ? 1 : 0;
  }
  CHECK(unschedulable > 0);
}

TEST_CASE("edf goes by the date of a deadline, and tenants with none go last") {
  const auto first_to_end = [](const std::string& a, const std::string& b) {
    const Result result = run(long_and_short, {"policy=edf", a, b});
    return std::ranges::min(result.tenants, {}, &TenantResult::finish).name;
  };
  CHECK(first_to_end("tenants.a.deadline=10ms", "tenants.b.deadline=8.4ms") == "b");
  CHECK(first_to_end("tenants.a.deadline=10ms", "tenants.b.deadline=8.6ms") == "a");
  CHECK(first_to_end("seed=1", "tenants.b.deadline=1h") == "b");
}

TEST_CASE("srtf compares the work that requests have left, part-done kernels included") {
  // At 1.5 ms, a has 2.5 ms left.
  CHECK(ms(run(long_and_short, {"policy=srtf"}).tenants[1].finish) == exactly(3.5));
  CHECK(ms(run(long_and_short, {"policy=srtf", "tenants.b.kernels.0.block_time=1.3ms"}).tenants[0].finish) ==
        exactly(4));
}

TEST_CASE("dss moves SMs until the shares are level, and no more than a kernel can use") {
  const auto finish = [](std::vector<std::string> settings) {
    settings.insert(settings.begin(),
                    {"policy=dss", "tenants.a.kernels=[{blocks: 800, threads: 1024, block_time: 1ms}]",
                     "tenants.b.kernels.0.blocks=24"});
    const Result result = run(long_and_short, settings);
    return std::pair(ms(result.tenants[1].finish), result.preemptions.moved.value);
  };
  CHECK(finish({}).first == exactly(1.5 + 24.0 / 4));
  CHECK(finish({"tenants.b.share=75%"}).first == exactly(1.5 + 24.0 / 6));
  CHECK(finish({"tenants.b.share=100%", "tenants.a.share=1%"}).first == exactly(1.5 + 24.0 / 6));
  CHECK(finish({"policy.preemption=drain"}).first == exactly(2 + 24.0 / 4));
  CHECK(finish({"policy.preemption=none"}).first == exactly(100 + 24.0 / 8));
  CHECK(finish({"policy.preemption=switch", "tenants.b.kernels.0.blocks=2"}).second == exactly(2 * 2 * 128 * 1024));
}

TEST_CASE("Under dss, more tenants than SMs all finish") {
  std::string yaml = "{device: {base: toy, max_kernels: 3}, policy: 'dss:preemption=switch', tenants: [";
  for (int tenant = 0; tenant < 12; ++tenant) yaml += "{kernels: [{blocks: 8, threads: 1024, block_time: 1ms}]},";
  const Result result = run(yaml + "]}");
  CHECK(result.blocks == 96);
  CHECK(ms(result.makespan) >= 12);
}

TEST_CASE("Under dss, equal closed tenants get equal turns, however the SMs divide") {
  for (const int tenants : {3, 5, 9}) {
    std::string yaml = "{device: toy, duration: 1s, policy: 'dss:preemption=ideal', tenants: [";
    for (int i = 0; i < tenants; ++i)
      yaml += "{arrivals: closed, kernels: [{blocks: 8, threads: 1024, block_time: 1ms}]},";
    // The GPU serves 1,000 requests in that time.
    for (const TenantResult& tenant : run(yaml + "]}").tenants)
      CHECK(static_cast<double>(tenant.requests) == exactly(1000.0 / tenants, 0.1));
  }
}

TEST_CASE("Under edf, a far deadline comes up in the end, and is not taken for starvation") {
  const Result result = run(R"({device: toy, policy: 'edf:preemption=ideal', tenants: [
      {arrivals: closed, deadline: 10.005ms, kernels: [{blocks: 8, threads: 1024, block_time: 10us}]},
      {deadline: 100ms, kernels: [{blocks: 8, threads: 1024, block_time: 10us}]}]})");
  CHECK(ms(result.tenants[1].finish) == exactly(90.01));
  CHECK(result.deadline_misses == 0);
}

TEST_CASE("Lateness is that of the late requests") {
  // Requests of 2 ms come every 1 ms, and so take 2, 3, 4 and 5 ms.
  const Result result = run(R"({device: toy, tenants: [
      {arrivals: {period: 1ms}, requests: 4, deadline: 3ms, kernels: [{blocks: 8, threads: 1024, block_time: 2ms}]}]})");
  CHECK(result.tenants[0].deadline_misses == 2);
  CHECK(ms(result.tenants[0].mean_lateness) == exactly(1.5));
  CHECK(ms(result.tenants[0].max_lateness) == exactly(2));
}

}  // namespace roofshare::testing
