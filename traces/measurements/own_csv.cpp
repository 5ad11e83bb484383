// A user's measurements: one row for each tenant of each run, with a scenario's keys as columns.
#include <fmt/format.h>

#include <map>

#include "models/words.hpp"
#include "sim/policy.hpp"
#include "traces/measurements/readers.hpp"

namespace roofshare {
namespace {

/// A column that describes the work, and the key of the tenant under which it goes: none if it is the tenant's own.
struct WorkColumn {
  std::string_view key;
  std::string_view under;
  std::optional<Dimension> dimension;  ///< Null for text.
};

using enum Dimension;
constexpr std::array work_columns = std::to_array<WorkColumn>({{"profile", "", {}},
                                                               {"metrics", "", {}},
                                                               {"workload", "", {}},
                                                               {"solo_latency", "", time},
                                                               {"time", "job", time},
                                                               {"busy", "job", share},
                                                               {"memory_busy", "job", share},
                                                               {"launches", "job", count},
                                                               {"batch", "job", count},
                                                               {"training", "job", {}},
                                                               {"blocks", "kernels", count},
                                                               {"threads", "kernels", count},
                                                               {"registers", "kernels", count},
                                                               {"shared_memory", "kernels", bytes},
                                                               {"flops", "kernels", flops},
                                                               {"bytes", "kernels", bytes},
                                                               {"duration", "kernels", time},
                                                               {"repeat", "kernels", count}});
constexpr std::array other_columns =
    std::to_array<std::string_view>({"run", "task", "device", "policy", "clock", "name", "family", "share", "sms",
                                     "slice", "instance", "priority", "relative_to", "slowdown", "latency", "note"});

class OwnReader {
 public:
  OwnReader(Table& table, Measurements& into)
      : table_(table), into_(into), folder_(std::filesystem::path(*table.file().source).parent_path()) {
    std::vector<std::string_view> known(other_columns.begin(), other_columns.end());
    std::ranges::transform(work_columns, std::back_inserter(known), &WorkColumn::key);
    for (const Column& column : table.columns()) {
      if (!column.name.empty() && std::ranges::count(known, column.name, column_name) == 0) {
        throw InputError(table.origin(), unknown_word("column", lower(without_unit(column.title)), known));
      }
    }
  }

  void read_row() {
    MeasuredRun row{text("task"), table_.origin(), text("device"), lower(text("policy"))};
    if (row.device.ends_with(".yaml") || row.device.ends_with(".yml") || row.device.ends_with(".json"))
      row.device = folder_ / row.device;
    if (const auto clock = positive_cell(table_, find("clock"), rate)) row.clock = Hertz{*clock};
    const std::string label = text("run");
    const std::size_t place =
        label.empty() ? into_.runs.size() : places_.try_emplace(label, into_.runs.size()).first->second;
    MeasuredRun& run = place == into_.runs.size() ? into_.runs.emplace_back(row) : into_.runs[place];

    // A run's own cells need filling only once.
    const auto agree = [&](auto& kept, const auto& given, std::string_view column) {
      const std::remove_cvref_t<decltype(given)> empty{};
      if (kept == empty) kept = given;
      if (given == empty || given == kept) return;
      table_.fail(*find(column),
                  fmt::format("run '{:.60}', which starts on line {}, already has another", label, run.origin.line));
    };
    agree(run.task, row.task, "task");
    agree(run.device, row.device, "device");
    agree(run.policy, row.policy, "policy");
    agree(run.clock, row.clock, "clock");
    if (run.tenants.size() == max_tenants)
      throw InputError(table_.origin(), fmt::format("a run has at most {} tenants", max_tenants));
    run.tenants.push_back(read_tenant());
  }

 private:
  [[nodiscard]] const Column* find(std::string_view key) const { return table_.find(column_name(key)); }
  [[nodiscard]] std::string text(std::string_view key) const { return std::string(table_.text(find(key))); }

  MeasuredTenant read_tenant() {
    MeasuredTenant tenant{text("name"), text("family"), read_work()};
    if (tenant.name.empty()) tenant.name = fmt::format("line {}", tenant.work->origin.line);
    if (tenant.family.empty()) tenant.family = tenant.name;
    tenant.grant = {positive_cell(table_, find("share"), share), {}, lower(text("slice")), text("instance")};
    if (!text("sms").empty()) tenant.grant.sms = static_cast<int>(table_.count(*find("sms"), 1, max_sms));
    if (!text("priority").empty()) tenant.grant.priority = static_cast<int>(table_.count(*find("priority"), 0, 1e6));
    tenant.relative_to = lower(text("relative_to"));
    tenant.slowdown = positive_cell(table_, find("slowdown"), count);
    if (const auto latency = positive_cell(table_, find("latency"), time)) tenant.latency = Seconds{*latency};
    return tenant;
  }

  NodePtr read_work() {
    const Origin origin = table_.origin();
    std::map<std::string_view, std::vector<Node::Entry>> parts;
    std::string identity;
    for (const auto& [key, under, dimension] : work_columns) {
      const std::string cell = text(key);
      if (cell.empty()) continue;
      const bool is_path = key == "profile" || key == "metrics";
      const NodePtr value =
          dimension ? quantity_node(table_.quantity(find(key), *dimension)->in_base_units(), *dimension, origin)
                    : scalar_node(is_path ? (folder_ / cell).string() : cell, origin);
      identity += fmt::format("{}={}\n", key, value->text);
      parts[under].push_back({std::string(key), value});
    }
    const std::string name = text("name");
    if (identity.empty()) {
      if (const auto known = named_.find(name); known != named_.end()) return known->second;
      throw InputError(origin,
                       "the row gives no work: fill in profile, workload, a job's time, busy and memory_busy, or a "
                       "kernel's blocks and threads; or give the name of an earlier row");
    }
    std::vector<Node::Entry>& keys = parts[""];
    if (parts.contains("job")) keys.push_back({"job", mapping_node(parts["job"], origin)});
    if (parts.contains("kernels"))
      keys.push_back({"kernels", list_node(mapping_node(parts["kernels"], origin), origin)});
    NodePtr work = works_.try_emplace(identity, mapping_node(keys, origin)).first->second;
    if (!name.empty()) named_[name] = work;
    return work;
  }

  Table& table_;
  Measurements& into_;
  std::filesystem::path folder_;
  std::map<std::string, std::size_t> places_;  ///< Of the runs, by label.
  std::map<std::string, NodePtr> works_;
  std::map<std::string, NodePtr> named_;
};

void complete(MeasuredRun& run) {
  if (std::ranges::none_of(run.tenants, &MeasuredTenant::is_measured)) {
    throw InputError(run.origin, "the run has no 'slowdown' or 'latency'; rows that ran together need the same 'run'");
  }
  const Grant& grant = run.tenants.front().grant;
  if (run.policy.empty()) {
    if (run.tenants.size() > 1) throw InputError(run.origin, "a run of several tenants needs a 'policy'");
    run.policy = !grant.slice.empty() ? "mig" : grant.sms ? "green" : grant.share ? "mps" : "streams";
  }
  // A scenario ignores such keys, but here they would have a run scored against another way of sharing.
  const PolicyInfo& policy = find_policy(run.policy.substr(0, run.policy.find(':')), run.origin);
  for (const MeasuredTenant& tenant : run.tenants) {
    const Grant& its = tenant.grant;
    for (const auto& [key, given] :
         {std::pair{"share", its.share.value_or(1) < 1}, {"sms", its.sms.has_value()}, {"slice", !its.slice.empty()}}) {
      if (!given || std::ranges::count(policy.tenant_keys, key) > 0) continue;
      throw InputError(run.origin, fmt::format("'{}' has no effect under {}; leave its cell empty", key, policy.name));
    }
  }
  if (run.task.empty()) run.task = fmt::format("{}, {}", run.policy, run.tenants.size() == 1 ? "alone" : "shared");
}

}  // namespace

bool read_own_measurements(const std::filesystem::path& file, Measurements& into) {
  Input input(file, max_measurement_bytes);
  Table table(input, [](const Table& header) { return header.has("slowdown") || header.has("latency"); });
  if (table.columns().empty()) return false;
  const std::size_t first = into.runs.size();
  OwnReader reader(table, into);
  while (table.next_row()) {
    if (!table.is_total_row()) reader.read_row();
  }
  for (MeasuredRun& run : std::span(into.runs).subspan(first)) complete(run);
  return true;
}

}  // namespace roofshare
