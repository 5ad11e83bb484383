// Times the engine beside a plain SimGrid model, on one core. docs/speed.md has the method and the figures.
//
// Usage: benchmark [TRACE.csv...]             With traces, it also times them sharing a GPU.
//        benchmark --simtbs PROGRAM F.conf...  Times those files instead, beside that build of SimTBS.
#include <fmt/format.h>

#include <random>

#include "experiments/benchmarks/plain_model.hpp"
#include "experiments/benchmarks/simtbs_peer.hpp"
#include "experiments/benchmarks/timing.hpp"
#include "experiments/sweep/record.hpp"
#include "experiments/sweep/run.hpp"
#include "traces/profiles/read_profile.hpp"
#include "traces/text/files.hpp"

namespace roofshare::benchmark {
namespace {

void against_plain(const std::string& title, const Job& engine, const Job& plain) {
  const auto [ours, theirs] = side_by_side(engine, plain);
  fmt::print("{:<44}{:>12.0f}{:>12.0f}{:>8.2f}x\n", title, ours.rate(), theirs.rate(), ours.rate() / theirs.rate());
}

ScenarioDocument document_of(const std::string& yaml) {
  const NodePtr root = parse_value(yaml, origin_in("benchmark"));
  return {root, root, {}};
}

Scenario scenario_of(const ScenarioDocument& document) { return ScenarioReader(document).read(document.root); }

/// Four tenants of four roofline kernels: 64 to 18,000 blocks times `grow`, and 0.5 to 200 FLOPs a byte.
ScenarioDocument mixed_kernels(unsigned seed, double grow = 1) {
  std::mt19937 random(seed);
  const auto between = [&random](double low, double high) {
    return low * std::pow(high / low, static_cast<double>(random()) / 0x1p32);
  };
  std::string yaml = "{device: a100, policy: mps, tenants: [";
  for (const char name : std::string_view("abcd")) {
    yaml += fmt::format("{{name: {}, kernels: [", name);
    for (int kernel = 0; kernel < 4; ++kernel) {
      const double blocks = std::round(between(64, 18'000)) * grow;
      const double intensity = between(0.5, 200);
      const double bytes = blocks * between(2e4, 2e5) / std::max(1.0, intensity / 12);
      const unsigned threads = 64U << random() % 4;
      const unsigned registers = 32U << random() % 3;
      const unsigned shared_kib = 16 * (random() % 3);
      yaml += fmt::format("{{blocks: {}, threads: {}, registers: {}, shared_memory: {}KiB, flops: {}, bytes: {}}},",
                          blocks, threads, registers, shared_kib, bytes * intensity, bytes);
    }
    yaml += "]},";
  }
  return document_of(yaml + "]}");
}

/// Does all that the `sweep` command does, from reading the axes to syncing the file.
Job sweep_job(const ScenarioDocument& document, const std::vector<std::string>& axes) {
  return [=] {
    const auto path = std::filesystem::temp_directory_path() / fmt::format("roofshare-benchmark-{}.csv", getpid());
    std::vector<Node::Entry> vary;
    for (const std::string& axis : axes) {
      const auto [key, values] = split_assignment(axis, {});
      vary.push_back({std::string(key), scalar_node(std::string(values), {})});
    }
    Sweep sweep(document, mapping_node({{"vary", mapping_node(vary, {})}}, {}));
    if (run_sweep(sweep, {path, true}, 1).illegal > 0U) throw std::runtime_error("a point is illegal");
    for (const auto& file : {path, record_path(path)}) std::filesystem::remove(file);
    return 16.0 * static_cast<double>(sweep.points());
  };
}

void time_sweeps() {
  const std::vector<std::string> axes{"tenants.a.share=20%:100%:20%",    "tenants.b.share=20%:100%:20%",
                                      "tenants.c.share=25%:100%:25%",    "tenants.d.share=25%:100%:25%",
                                      "tenants.b.start=0us:400us:100us", "tenants.c.start=0us:900us:100us"};
  for (unsigned seed = 1; seed <= 5; ++seed) {
    const ScenarioDocument document = mixed_kernels(seed);
    against_plain(fmt::format("sweep of 4 x 4 kernels, mix {}", seed), sweep_job(document, axes),
                  [&] { return static_cast<double>(run_plain_model(scenario_of(document), 10'000)); });
  }
}

/// Each trace asks for an equal part of `load`, measured in its time alone.
void time_traces(const std::vector<std::string>& paths, double load, const std::string& share) {
  ScenarioDocument document = load_scenario(paths);
  document.apply("policy=mps", "benchmark");
  for (std::size_t i = 0; i < paths.size(); ++i) {
    document.apply(fmt::format("tenants.{}.share={}", i, share), "benchmark");
  }
  const auto loaded = [&] {
    Scenario scenario = scenario_of(document);
    for (Tenant& tenant : scenario.tenants) {
      Seconds span;
      const Profile profile = read_profile(paths[&tenant - scenario.tenants.data()]);
      for (const ProfileEvent& event : profile.events) span = std::max(span, event.end());
      tenant.arrivals = Poisson{Hertz{load / static_cast<double>(paths.size()) / span.value}};
    }
    scenario.duration = 10.0_s / load;
    return scenario;
  }();
  against_plain(
      fmt::format("{} traces, load {}, caps of {}", paths.size(), load, share),
      [&] { return static_cast<double>(simulate(loaded).launches); },
      [&] { return static_cast<double>(run_plain_model(loaded, 1)); });
}

void time_grid_sizes() {
  fmt::print("\nfive mixes: launches a second, and the time with grids 1,000 times larger, as a multiple\n");
  const auto job = [](const char* policy, double grow) {
    return [=] {
      Simulator simulator;
      double launches = 0;
      for (unsigned seed = 1; seed <= 5; ++seed) {
        Scenario scenario = scenario_of(mixed_kernels(seed, grow));
        scenario.policy.name = policy;
        for (int point = 0; point < 500; ++point) {
          scenario.tenants[1].start = point * grow * 1.0_us;
          // Caps that overlap, which is the hard case.
          for (Tenant& tenant : scenario.tenants) tenant.share = scenario.policy.name == "mps" ? 0.4 : 0.25;
          launches += static_cast<double>(simulator.run(scenario).launches);
        }
      }
      return launches;
    };
  };
  for (const char* policy : {"serial", "streams", "mps", "mig", "green", "spatial", "dss", "rr", "bfa", "coarse", "fua",
                             "gpusched", "smk", "warped-slicer", "maestro", "roofline", "cd-search", "lookahead"}) {
    const auto [small, large] = side_by_side(job(policy, 1), job(policy, 1000));
    fmt::print("{:<16}{:>10.0f}{:>8.2f}x\n", policy, small.rate(), large.seconds / small.seconds);
  }
}

/// An urgent request every millisecond, against one kernel that outlasts them or against a closed tenant.
void time_preemptions() {
  fmt::print(
      "\n100,000 urgent requests: time as a multiple of the same run under streams / under preemption: none\n{:<22}",
      "");
  const auto techniques = std::span(technique_names).subspan(1);
  for (const std::string_view technique : techniques) fmt::print("{:>13}", technique);
  const std::string long_blocks = "kernels: [{blocks: 8e5, threads: 1024, block_time: 1.03ms, idempotent: 30%}]";
  const std::string closed =
      "arrivals: closed, kernels: [{blocks: 20000, threads: 256, flops: 1e11, bytes: 2e9, idempotent: 30%}]";
  for (const auto& [title, device, low, urgent] : std::vector<std::array<std::string, 4>>{
           {"toy, whole GPU", "toy", long_blocks, "blocks: 8, threads: 1024, block_time: 100us"},
           {"toy, one block", "toy", long_blocks, "blocks: 1, threads: 1024, block_time: 100us"},
           {"a100, whole GPU", "a100", closed, "blocks: 864, threads: 256, flops: 1e9, bytes: 2e7"},
           {"a100, ten blocks", "a100", closed, "blocks: 10, threads: 256, flops: 1e7, bytes: 2e5"},
           {"a100, block_time", "a100",
            "kernels: [{blocks: 8.64e7, threads: 256, block_time: 1.03ms, idempotent: 30%}]",
            "blocks: 10, threads: 256, block_time: 100us"}}) {
    const Scenario scenario = scenario_of(
        document_of(fmt::format("{{device: {}, tenants: [{{name: low, {}}}, {{name: urgent, priority: 1, start: 250us, "
                                "arrivals: {{period: 1ms}}, requests: 1e5, kernels: [{{{}}}]}}]}}",
                                device, low, urgent)));
    const auto under = [&scenario](const char* policy, std::string_view technique) {
      Scenario changed = scenario;
      changed.policy = {.name = policy, .words = {{"preemption", std::string(technique)}}};
      return [changed] { return static_cast<double>(simulate(changed).launches); };
    };
    fmt::print("\n{:<22}", title);
    for (const std::string_view technique : techniques) {
      const auto [with, streams, none] =
          side_by_side(under("priority", technique), under("streams", ""), under("priority", "none"));
      fmt::print("{:>7.1f} /{:>4.1f}", with.seconds / streams.seconds, with.seconds / none.seconds);
    }
  }
  fmt::print("\n");
}

void measure_memory() {
  // One launch a request is the worst case: memory grows with the requests alone.
  const Scenario scenario = scenario_of(document_of(R"({device: a100, policy: mps, tenants: [
      {name: a, arrivals: {poisson: 9000/s}, requests: 5e6, kernels: [{blocks: 2000, threads: 256, bytes: 4e7}]},
      {name: b, arrivals: {poisson: 9000/s}, requests: 5e6, kernels: [{blocks: 300, threads: 128, flops: 4e8}]}]})"));
  const Timing timing = time_in_child([&] { return static_cast<double>(simulate(scenario).launches); });
  fmt::print("\n{:.0f} launches, a request each: {:.1f} s, {:.0f} MB at the peak\n", timing.launches, timing.seconds,
             timing.peak_megabytes);
}

}  // namespace
}  // namespace roofshare::benchmark

int main(int argc, char** argv) try {
  using namespace roofshare::benchmark;
  const std::vector<std::string> operands(argv + 1, argv + argc);
  if (!operands.empty() && operands.front() == "--simtbs") {
    if (operands.size() < 3) throw std::runtime_error("--simtbs takes a program, and then files of SimTBS");
    time_beside_simtbs(operands[1], std::span(operands).subspan(2));
    return 0;
  }
  fmt::print("{:<44}{:>12}{:>12}{:>9}\n", "launches a second", "Roofshare", "plain", "ratio");
  time_sweeps();

  for (const double load : {0.5, 1.0, 2.0}) {
    for (const char* share : {"100%", "50%"}) {
      if (!operands.empty()) time_traces(operands, load, share);
    }
  }
  time_grid_sizes();
  time_preemptions();
  measure_memory();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "benchmark: %s\n", error.what());
  return 1;
}
