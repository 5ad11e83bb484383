#include <fmt/format.h>

#include "experiments/cli/command.hpp"
#include "models/presets.hpp"
#include "sim/policy.hpp"
#include "traces/notes.hpp"
#include "traces/results/text_table.hpp"
#include "traces/workloads/catalog.hpp"

namespace roofshare::cli {
namespace {

void list_devices(const Call& call) {
  Json devices = Json::array();
  TextTable table(
      {"<device", "<cc", "SMs", "MHz", "FP32 TFLOP/s", "tensor", "DRAM GB/s", "GiB", "<partitions", "<part"});
  for (const auto& [device, description, compute_capability] : presets()) {
    std::vector<std::string_view> partitions;
    if (device.sharing.mps_clients > 0) partitions.emplace_back("mps");
    if (device.sharing.green_step > 0) partitions.emplace_back("green");
    if (device.sharing.mig_sms.front() > 0) partitions.emplace_back("mig");
    Json peaks;
    for (int resource = 0; resource < Resource::count; ++resource) {
      peaks[std::string(resource_names.at(resource))] = device.peak[resource];
    }
    devices.push_back({{"name", device.name},
                       {"description", description},
                       {"compute_capability", compute_capability},
                       {"sms", device.sms},
                       {"clock_hz", device.clock.value},
                       {"peak_per_s", peaks},
                       {"memory_bytes", device.memory.value},
                       {"threads_per_sm", device.sm.threads},
                       {"blocks_per_sm", device.sm.blocks},
                       {"registers_per_sm", device.sm.registers},
                       {"shared_memory_per_sm_bytes", device.sm.shared_memory},
                       {"switch_cost_s", device.calibration.switch_cost.value},
                       {"partitions", partitions}});
    const auto scaled = [](double value, double unit) { return value > 0 ? fmt::format("{:g}", value / unit) : "-"; };
    table.add({device.name, std::string(compute_capability), fmt::to_string(device.sms),
               scaled(device.clock.value, 1e6), scaled(device.peak[Resource::fp32], 1e12),
               scaled(device.peak[Resource::tensor], 1e12), scaled(device.peak[Resource::dram], 1e9),
               scaled(device.memory.value, 0x1p30), fmt::to_string(fmt::join(partitions, " ")),
               std::string(description)});
  }
  call.answer({{"devices", devices}}, table.text());
}

void list_policies(const Call& call) {
  Json all = Json::array();
  std::string text;
  for (const PolicyInfo& policy : policies()) {
    text += fmt::format("{:<15}{}\n", policy.name, policy.summary);
    if (!policy.tenant_keys.empty()) {
      text += fmt::format("{:<17}tenant keys: {}\n", "", fmt::join(policy.tenant_keys, ", "));
    }
    Json parameters = Json::array();
    for (const Parameter& parameter : policy.parameters) {
      parameters.push_back({{"name", parameter.name}, {"summary", parameter.summary}});
      text += fmt::format("{:<17}{}: {}\n", "", parameter.name, parameter.summary);
    }
    all.push_back({{"name", policy.name},
                   {"summary", policy.summary},
                   {"parameters", parameters},
                   {"tenant_keys", policy.tenant_keys}});
  }
  call.answer({{"policies", all}}, text);
}

void list_workloads(const Call& call) {
  Json all = Json::array();
  std::string text = "Generated from their parameters, as in gemm:m=512:precision=fp32 or {name: gemm, m: 512}\n\n";
  for (const Generator& generator : generators()) {
    text += fmt::format("{:<13}{}\n", generator.name, generator.summary);
    Json parameters = Json::array();
    for (const auto& [name, usual, summary] : generator.parameters) {
      parameters.push_back({{"name", name}, {"default", usual.empty() ? Json() : Json(usual)}, {"summary", summary}});
      text +=
          fmt::format("{:<15}{:<24}{}\n", "", fmt::format("{}{}{}", name, usual.empty() ? "" : "=", usual), summary);
    }
    all.push_back({{"name", generator.name}, {"summary", generator.summary}, {"parameters", parameters}});
  }

  TextTable table({"<program", "launches", "kernel time", "<what it does"});
  Notes credits;
  for (const BundledProgram& program : bundled_programs()) {
    const Profile profile = profile_of(program);
    const auto launches = std::ranges::count(profile.events, std::optional<Direction>(), &ProfileEvent::copy);
    const Seconds time = profile.events.back().end();
    all.push_back({{"name", program.name},
                   {"summary", profile.description},
                   {"parameters", Json::array()},
                   {"launches", launches},
                   {"kernel_time_s", time.value},
                   {"credit", profile.credit}});
    table.add({std::string(program.name), fmt::to_string(launches), format_time(time), profile.description});
    credits.add(profile.credit);
  }
  call.answer({{"workloads", all}}, fmt::format("{}\n{}\n{}\n", text, table.text(), fmt::join(credits.all(), "\n")));
}

void do_list(const Call& call) {
  constexpr std::array<std::string_view, 3> kinds{"devices", "policies", "workloads"};
  const std::string_view kind = kinds.at(Value{*scalar_node(call.operands.front(), {}), "list"}.choice(kinds));
  if (kind == "devices") return list_devices(call);
  if (kind == "policies") return list_policies(call);
  list_workloads(call);
}

}  // namespace

const Command list_command{"list",
                           "Show what is built in, with its parameters",
                           "devices|policies|workloads [OPTIONS]",
                           "\n  roofshare list devices\n",
                           1,
                           1,
                           [](options::options_description& /*description*/) {},
                           do_list};

}  // namespace roofshare::cli
