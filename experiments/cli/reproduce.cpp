#include <fmt/format.h>

#include "experiments/cli/command.hpp"
#include "experiments/papers/work_group.hpp"

#include "experiments/cli/report_options.hpp"
#include "traces/text/fields.hpp"
#include "traces/text/files.hpp"

namespace roofshare::cli {
namespace {

const std::array papers{&fine_grained_paper, &dual_kernel_paper, &gpusched_paper, &roofline_paper, &league_paper};

void declare_reproduce(options::options_description& description) {
  declare_report(description);
  description.add_options()                                                                 //
      ("force", "overwrite the report if it exists")                                        //
      ("device", one("DEVICE"), "a preset or a device file, in place of the experiment's")  //
      ("set", many("KEY=VALUE"), "change a key of the experiment's scenario; may be repeated");
  declare_workers(description);
}

/// It takes a file of measurements, where the others take a scenario.
constexpr std::string_view work_group = "work-group";

std::vector<std::string_view> chosen_papers(const Call& call) {
  std::vector<std::string_view> names(papers.size());
  std::ranges::transform(papers, names.begin(), &Paper::name);
  if (call.operands.empty()) return names;
  names.push_back(work_group);
  const std::string_view name = names[Value{*scalar_node(call.operands.front(), {}), "paper"}.choice(names)];
  if (name != work_group && call.operands.size() > 1) throw InputError(fmt::format("{} takes no file", name));
  if (name == work_group && (call.operands.size() < 2 || call.has("device") || call.has("set"))) {
    throw InputError("usage: roofshare reproduce work-group SWEEPS.csv, with no --device or --set");
  }
  return {name};
}

Reproduction reproduce(std::string_view name, const Call& call) {
  if (name == work_group) return reproduce_work_group(call.operands.back());
  const Paper& paper = **std::ranges::find(papers, name, &Paper::name);
  const NodePtr root = parse_value(paper.scenario, origin_in(std::string(name)));
  return paper.reproduce(with_scenario_options({root, root, {}}, call), workers(call));
}

void do_reproduce(const Call& call) {
  const auto chosen = chosen_papers(call);
  Report report(call);
  Json json{{"papers", Json::array()}};
  std::string text;
  std::vector<ChartSection> sections;
  for (const std::string_view name : chosen) {
    const Reproduction made = reproduce(name, call);
    call.note(made.notes);
    json["papers"].emplace_back(Json{{"name", name}}).update(made.json);
    text += (text.empty() ? "" : "\n\n") + made.text;
    sections.push_back(made.charts);
  }
  if (report) report.write(chart_data(sections));
  call.answer(json, text);
}

}  // namespace

const Command reproduce_command{"reproduce",
                                "Run a published system's experiment, beside the paper's claims",
                                "[PAPER | work-group SWEEPS.csv] [OPTIONS]",
                                R"(Without a PAPER, it runs all of these:

  fine-grained  Cho and Bahn's fua, and other ways to share an SM
  dual-kernel   A periodic task, 'urgent', preempts each bundled 'program' under every technique
  gpusched      Tasks with copies, on a GPU with one hardware queue
  roofline      Moving SMs by operational intensity, and other spatial splits
  league        Every policy, by STP, ANTT and fairness

But for dual-kernel, they run mixes of the bundled programs, and the tenant 'program' is the pattern for each.

work-group runs only when it is named. It replays the tuner on a file of measured sweeps of block shape.

  roofshare reproduce --report papers.html
  roofshare reproduce roofline --set device.dram_bandwidth=200GB/s --set policy.epoch=20us
  roofshare reproduce dual-kernel --set tenants.program.block_spread=30% --set tenants.urgent.kernels.0.blocks=60
)",
                                0,
                                2,
                                declare_reproduce,
                                do_reproduce};

}  // namespace roofshare::cli
