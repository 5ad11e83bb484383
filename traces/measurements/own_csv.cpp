// A user's measurements: one row for each tenant of each run, with a scenario's keys as columns.
#include <fmt/format.h>

#include <map>

#include "models/words.hpp"
#include "sim/policy.hpp"
#include "traces/measurements/readers.hpp"

namespace roofshare {
namespace {

struct KnownColumn {
  std::string_view key;
  std::optional<Dimension> dimension{};  ///< Null for text, and for what is read as a plain number.
  std::string_view under{};              ///< For work, the tenant's key under which it goes, unless it is one itself.
};

using enum Dimension;
constexpr std::array work_columns = std::to_array<KnownColumn>({{"profile"},
                                                                {"metrics"},
                                                                {"workload"},
                                                                {"solo_latency", time},
                                                                {"time", time, "job"},
                                                                {"busy", share, "job"},
                                                                {"memory_busy", share, "job"},
                                                                {"launches", count, "job"},
                                                                {"batch", count, "job"},
                                                                {"training", {}, "job"},
                                                                {"blocks", count, "kernels"},
                                                                {"threads", count, "kernels"},
                                                                {"registers", count, "kernels"},
                                                                {"shared_memory", bytes, "kernels"},
                                                                {"flops", flops, "kernels"},
                                                                {"bytes", bytes, "kernels"},
                                                                {"duration", time, "kernels"},
                                                                {"repeat", count, "kernels"}});
constexpr std::array other_columns = std::to_array<KnownColumn>({{"run"},
                                                                 {"task"},
                                                                 {"device"},
                                                                 {"policy"},
                                                                 {"clock", rate},
                                                                 {"name"},
                                                                 {"family"},
                                                                 {"share", share},
                                                                 {"sms"},
                                                                 {"slice"},
                                                                 {"instance"},
                                                                 {"priority"},
                                                                 {"relative_to"},
                                                                 {"slowdown"},
                                                                 {"latency", time},
                                                                 {"note"}});
/// Any other column may be a setting under another name, and to pass over it would score the wrong run.
constexpr std::array remark_columns =
    std::to_array<std::string_view>({"notes", "remark", "remarks", "comment", "comments", "date"});

/// The column with its unit, if its title is the key: alone, with a unit in brackets, or with one after an underscore.
std::optional<Column> titled(Column column, const KnownColumn& known, const Origin& header) {
  const auto is_unit = [&known](std::string_view unit) { return known.dimension && scale_of(unit, *known.dimension); };
  const std::size_t last_word = column.title.find_last_of("_ ");
  if (column.name != column_name(known.key)) {
    if (last_word == std::string::npos || column_name(column.title.substr(0, last_word)) != column_name(known.key))
      return std::nullopt;
    column.unit = column.title.substr(last_word + 1);
    return is_unit(column.unit) ? std::optional(column) : std::nullopt;
  }
  if (!column.unit.empty() && !is_unit(column.unit)) {
    throw InputError(header, fmt::format("column '{}': '{}' is no unit of {}", column.title, column.unit, known.key));
  }
  return column;
}

std::map<std::string_view, Column> columns_by_key(const Table& table) {
  std::vector<KnownColumn> known(other_columns.begin(), other_columns.end());
  known.insert(known.end(), work_columns.begin(), work_columns.end());
  std::vector<std::string_view> keys;
  std::ranges::transform(known, std::back_inserter(keys), &KnownColumn::key);
  std::map<std::string_view, Column> columns;
  for (const Column& column : table.columns()) {
    if (column.title.empty() || std::ranges::count(remark_columns, column.name) > 0) continue;
    const std::size_t before = columns.size();
    for (const KnownColumn& each : known) {
      const std::optional<Column> found = titled(column, each, table.origin());
      if (found && !columns.emplace(each.key, *found).second)
        throw InputError(table.origin(), fmt::format("two columns are named '{}'", each.key));
    }
    if (columns.size() == before)
      throw InputError(table.origin(), unknown_word("column", lower(without_unit(column.title)), keys));
  }
  return columns;
}

class OwnReader {
 public:
  OwnReader(Table& table, Measurements& into)
      : table_(table),
        into_(into),
        columns_(columns_by_key(table)),
        folder_(std::filesystem::path(*table.file().source).parent_path()) {}

  void read_row() {
    for (const Column& column : table_.columns()) {
      if (!column.title.empty() || table_.cell(&column).empty()) continue;
      throw InputError(table_.origin(), fmt::format("column {} has a value and no title", column.index + 1));
    }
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
  [[nodiscard]] const Column* find(std::string_view key) const {
    const auto found = columns_.find(key);
    return found == columns_.end() ? nullptr : &found->second;
  }
  [[nodiscard]] std::string text(std::string_view key) const { return std::string(table_.text(find(key))); }

  MeasuredTenant read_tenant() {
    MeasuredTenant tenant{text("name"), text("family"), read_work()};
    if (tenant.name.empty()) tenant.name = fmt::format("line {}", tenant.work->origin.line);
    if (tenant.family.empty()) tenant.family = tenant.name;
    tenant.grant = {
        positive_cell(table_, find("share"), share), {}, lower(text("slice")), text("instance"), text("priority")};
    if (!text("sms").empty()) tenant.grant.sms = static_cast<int>(table_.count(*find("sms"), 1, max_sms));

    tenant.relative_to = lower(text("relative_to"));
    tenant.slowdown = positive_cell(table_, find("slowdown"), count);
    if (const auto latency = positive_cell(table_, find("latency"), time)) tenant.latency = Seconds{*latency};
    return tenant;
  }

  NodePtr read_work() {
    const Origin origin = table_.origin();
    std::map<std::string_view, std::vector<Node::Entry>> parts;
    std::string identity;
    for (const auto& [key, dimension, under] : work_columns) {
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
  std::map<std::string_view, Column> columns_;
  std::filesystem::path folder_;
  std::map<std::string, std::size_t> places_;  ///< Of the runs, by label.
  std::map<std::string, NodePtr> works_;
  std::map<std::string, NodePtr> named_;
};

void complete(MeasuredRun& run) {
  if (std::ranges::none_of(run.tenants, &MeasuredTenant::is_measured)) {
    throw InputError(run.origin, "the run has no 'slowdown' or 'latency'; rows that ran together need the same 'run'");
  }
  const MeasuredGrant& grant = run.tenants.front().grant;
  if (run.policy.empty()) {
    if (run.tenants.size() > 1) throw InputError(run.origin, "a run of several tenants needs a 'policy'");
    run.policy = !grant.slice.empty() ? "mig" : grant.sms ? "green" : grant.share ? "mps" : "streams";
  }
  // A scenario ignores such keys, but here they would have a run scored against another way of sharing.
  const PolicyInfo& policy = find_policy(run.policy.substr(0, run.policy.find(':')), run.origin);
  for (const MeasuredTenant& tenant : run.tenants) {
    const MeasuredGrant& its = tenant.grant;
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
  Table table(input, [](const Table& header) {
    return header.has("slowdown") || std::ranges::any_of(header.columns(), [](const Column& column) {
             const std::string_view name = column.name;
             return name == "latency" ||
                    (name.starts_with("latency") && scale_of(name.substr(std::string_view("latency").size()), time));
           });
  });
  if (table.columns().empty()) return false;
  if (!into.files.insert(weakly_canonical(absolute(file))).second) return true;
  const std::size_t first = into.runs.size();
  OwnReader reader(table, into);
  while (table.next_row()) {
    if (!table.is_total_row()) reader.read_row();
  }
  for (MeasuredRun& run : std::span(into.runs).subspan(first)) complete(run);
  return true;
}

}  // namespace roofshare
