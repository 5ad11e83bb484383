#include <fmt/format.h>

#include "models/words.hpp"
#include "traces/scenario/keys.hpp"
#include "traces/scenario/sections.hpp"

namespace roofshare {
namespace {

/// Refuses the keys that belong to another kind of step than `kind`.
void allow_only(const Value& step, std::string_view kind, std::initializer_list<std::string_view> own) {
  for (const auto& [key, value] : step.node.entries) {
    if (key == "name" || key == "stream" || key == "repeat" || std::ranges::find(own, key) != own.end()) continue;
    Value{*value, key}.fail(fmt::format("this key does not go with '{}'", kind));
  }
}

RooflineWork read_roofline(const Fields& fields) {
  RooflineWork work;
  if (const auto bytes = fields["bytes"]) work.total[Resource::dram] = bytes->amount();
  const auto flops = fields["flops"];
  if (flops && flops->node.kind == Node::Kind::mapping) {
    read_by_resource(*flops, Resource::compute_count, Dimension::flops, work.total);
  } else if (flops) {
    work.total[Resource::fp32] = flops->amount();
  }
  return work;
}

Kernel read_kernel(const Value& step, const Fields& fields) {
  Kernel kernel{.blocks = fields.required("blocks").whole(), .shape = read_shape(fields)};
  if (const auto name = fields["name"]) kernel.name = name->text();
  read_block_keys(fields, kernel);

  const bool roofline = fields["flops"] || fields["bytes"];
  const bool measured = fields["duration"] || fields["utilization"];
  if (std::ranges::count(std::array{roofline, measured, fields["block_time"].has_value()}, true) != 1) {
    step.fail("give its work in exactly one form: flops and bytes, duration and utilization, or block_time");
  }
  if (roofline) {
    kernel.work = read_roofline(fields);
    if (std::get<RooflineWork>(kernel.work).total.isZero(0)) {
      throw OutOfRange(step.node.origin, "flops and bytes are both zero");
    }
  } else if (measured) {
    MeasuredWork work{Seconds{fields.required("duration").amount()}};
    if (const auto utilization = fields["utilization"]) {
      read_by_resource(*utilization, Resource::count, Dimension::share, work.utilization.emplace(resources()));
    }
    kernel.work = work;
  } else {
    kernel.work = FixedWork{Seconds{fields.required("block_time").amount()}};
  }
  return kernel;
}

/// The place of the latest kernel or copy of each name.
using Places = std::map<std::string_view, std::size_t>;

Step read_step(const Node& node, const Places& earlier) {
  const Value value{node, "step"};
  const Fields fields(value, step_keys());
  Step step{.origin = node.origin};
  if (const auto host = fields["host"]) {
    allow_only(value, "host", {"host"});
    step.action = HostWork{Seconds{host->amount()}};
  } else if (const auto gap = fields["launch_gap"]) {
    allow_only(value, "launch_gap", {"launch_gap"});
    step.action = LaunchGap{Seconds{gap->amount()}};
  } else if (const auto size = fields["copy"]) {
    allow_only(value, "copy", {"copy", "direction", "after"});
    step.action = Copy{Bytes{size->amount()}, read_direction(fields)};
  } else {
    if (const auto direction = fields["direction"]) direction->fail("this key goes with 'copy'");
    step.action = read_kernel(value, fields);
  }
  if (const auto repeat = fields["repeat"]) step.repeat = repeat->small_whole();
  if (const auto stream = fields["stream"]; stream && stream->text() != "default") step.stream = stream->text();
  if (const auto after = fields["after"]) {
    for (const Value& name : after->one_or_more()) {
      const auto found = earlier.find(name.text());
      if (found == earlier.end()) name.fail(fmt::format("no earlier kernel or copy is named '{:.60}'", name.text()));
      step.after.push_back(found->second);
    }
  }
  return step;
}

}  // namespace

void read_block_keys(const Fields& fields, Kernel& kernel) {
  if (const auto value = fields["idempotent"]) {
    const bool is_part = value->text().size() > 1 && std::ranges::any_of(value->text(), is_digit);
    kernel.idempotent = is_part || value->flag();
    kernel.idempotent_until = is_part ? value->amount() : 1;
  }
  if (const auto value = fields["block_spread"]) kernel.block_spread = value->amount();
}

std::optional<KernelSlice> read_kernel_slice(const Value& value) {
  if (same_word(value.text(), "none")) return std::nullopt;
  if (scale_of(split_quantity(value.text()).unit, Dimension::time)) return Seconds{value.amount()};
  return value.whole();
}

Workload read_steps(const Value& value) {
  Workload workload;
  Places places;
  for (const auto& [no_key, node] : value.items()) {
    workload.push_back(read_step(*node, places));
    const NodePtr& name = node->find("name");
    if (name && !node->find("host") && !node->find("launch_gap")) places[name->text] = workload.size() - 1;
  }
  return workload;
}

}  // namespace roofshare
