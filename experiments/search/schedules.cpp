#include "experiments/search/schedules.hpp"

#include <fmt/format.h>

#include <map>

#include "sim/arrivals.hpp"
#include "sim/policy.hpp"

namespace roofshare {
namespace {

/// A tenant's share is its weight, from 1 up to this, over those of all that run with it. With 0 it has no cap.
constexpr std::size_t most_weight = 7;
constexpr std::size_t start_steps = 1000;
constexpr std::size_t most_tenants = 32;

/// Each tenant from the second on goes ahead of so many of those before it in the file.
std::vector<std::size_t> order_of(std::span<const std::size_t> jumps, std::size_t tenants) {
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < tenants; ++i) {
    order.insert(order.end() - static_cast<std::ptrdiff_t>(i > 0 && !jumps.empty() ? jumps[i - 1] : 0), i);
  }
  return order;
}

void write_jumps(const std::vector<std::size_t>& order, std::span<std::size_t> jumps) {
  for (auto tenant = order.begin(); tenant != order.end(); ++tenant) {
    if (*tenant > 0)
      jumps[*tenant - 1] = std::count_if(tenant, order.end(), [&](std::size_t later) { return later < *tenant; });
  }
}

}  // namespace

ScheduleChoices::ScheduleChoices(const Fields& plan, const Scenario& any, const Result& result) {
  const auto schedule = plan["schedule"];
  const auto worst_case = plan["worst_case"];
  if (!schedule && !worst_case) return;
  const Value asked = plan.one_of({"schedule", "worst_case"});
  if (any.tenants.size() < 2 || any.tenants.size() > most_tenants)
    asked.fail(fmt::format("it takes 2 to {} tenants", most_tenants));
  for (const Tenant& tenant : any.tenants) names_.push_back(tenant.name);
  device_ = recorded_device_node(any.device);
  if (worst_case) {
    read_worst_case(*worst_case, any, result);
    return;
  }
  for (const NodePtr& word : words_of(schedule)) {
    const auto choice =
        Value{*word, "schedule"}.choice(std::to_array<std::string_view>({"order", "pairing", "partition"}));
    *std::array{&order_, &pairing_, &partition_}.at(choice) = true;
  }
  const auto is_free = [](const Tenant& tenant) { return runs_once(tenant) && tenant.start == Seconds{}; };
  if (pairing_ && !std::ranges::all_of(any.tenants, is_free)) {
    schedule->fail("pairing sets when each tenant starts, so none may have 'arrivals' or a 'start'");
  }
  // Only MPS lets the next round have the SMs of the last.
  const bool reads_shares = std::ranges::count(find_policy(any.policy.name).tenant_keys, "share") > 0;
  if (partition_ && (pairing_ || !reads_shares))
    policy_ = any.device.sharing.mps_clients > 0 || pairing_ ? "mps" : "spatial";

  for (std::size_t i = 1; order_ && i < names_.size(); ++i) sizes_.push_back(i + 1);
  if (pairing_) sizes_.insert(sizes_.end(), names_.size(), names_.size());
  if (partition_) sizes_.insert(sizes_.end(), names_.size(), most_weight + 1);
}

/// Each neighbour starts from one of its periods, or requests, before the victim, until the victim would have ended.
void ScheduleChoices::read_worst_case(const Value& name, const Scenario& any, const Result& result) {
  const auto victim = static_cast<std::size_t>(std::ranges::find(names_, name.text()) - names_.begin());
  if (victim == names_.size()) name.fail(unknown_word("tenant", name.text(), {names_.begin(), names_.end()}));
  victim_ = name.text();
  std::vector<Seconds> leads;
  Seconds others;
  for (std::size_t i = 0; i < names_.size(); ++i) {
    const auto* periodic = std::get_if<Periodic>(&any.tenants[i].arrivals);
    leads.push_back(i == victim ? Seconds{} : periodic != nullptr ? periodic->period : result.tenants[i].solo);
    others += i == victim ? Seconds{} : result.tenants[i].solo;
  }
  const Seconds victim_start = std::ranges::max(leads);
  for (std::size_t i = 0; i < names_.size(); ++i) {
    const bool repeats = !runs_once(any.tenants[i]);
    // One that runs once may also come late, when the rest have held the victim up.
    const Seconds lag = repeats ? Seconds{} : result.tenants[victim].solo + others - result.tenants[i].solo;
    windows_.push_back({victim_start - leads[i], i == victim ? Seconds{} : leads[i] + lag});
    sizes_.push_back(i == victim ? 1 : start_steps + 1);
  }
}

std::vector<ScheduleChoices::Entry> ScheduleChoices::decode(std::span<const std::size_t> choices) const {
  const std::size_t count = names_.size();
  const auto take = [&choices](std::size_t size) { return std::exchange(choices, choices.subspan(size)).first(size); };
  const auto jumps = take(order_ ? count - 1 : 0);
  const auto rounds = take(pairing_ ? count : 0);
  const auto weights = take(partition_ ? count : 0);

  std::vector<Entry> entries;
  std::map<std::size_t, double> round_weights;
  for (const std::size_t i : order_of(jumps, count)) {
    Entry& entry = entries.emplace_back(Entry{i, pairing_ ? rounds[i] : 0});
    if (partition_)
      round_weights[entry.round] += static_cast<double>(weights[i] == 0 ? (most_weight + 1) / 2 : weights[i]);
    if (!windows_.empty())
      entry.start = windows_[i].from + windows_[i].length * static_cast<double>(choices[i]) / start_steps;
  }
  for (Entry& entry : entries) {
    const double share = partition_ ? static_cast<double>(weights[entry.tenant]) / round_weights[entry.round] : 0;
    if (share > 0 && share < 1) entry.share = fmt::format("{:.12g}%", 100 * share);
  }
  std::ranges::stable_sort(entries, {}, &Entry::round);
  return entries;
}

std::vector<Point> ScheduleChoices::reorderings(const Point& point, std::size_t first, std::size_t dimension) const {
  const std::size_t count = names_.size();
  std::vector<Point> points;
  if (!order_ || dimension < first || dimension + 1 >= first + count) return points;
  const std::vector<std::size_t> order = order_of(std::span(point).subspan(first), count);
  // There is one dimension fewer than there are places, so the first serves two.
  for (std::size_t from = dimension == first ? 0 : dimension - first + 1; from <= dimension - first + 1; ++from) {
    for (std::size_t to = 0; to < count; ++to) {
      std::vector<std::size_t> moved = order;

      moved.erase(moved.begin() + static_cast<std::ptrdiff_t>(from));
      moved.insert(moved.begin() + static_cast<std::ptrdiff_t>(to), order[from]);
      write_jumps(moved, std::span(points.emplace_back(point)).subspan(first));
    }
  }
  return points;
}

NodePtr ScheduleChoices::apply(NodePtr root, std::span<const std::size_t> choices, ScenarioReader& reader,
                               Simulator& simulator) const {
  if (sizes_.empty()) return root;
  // The default device is that of the first tenant, which may change.
  if (!root->find("device")) root = with_keys(root, {{"device", device_}});
  if (!policy_.empty()) root = with_keys(root, {{"policy", scalar_node(policy_, {})}});
  const auto time = [](Seconds value) { return scalar_node(fmt::format("{}s", value.value), {}); };
  const std::vector<Node::Entry>& written = root->find("tenants")->entries;

  std::vector<Node::Entry> tenants;
  const std::vector<Entry> entries = decode(choices);
  for (const Entry& entry : entries) {
    NodePtr tenant = written[entry.tenant].value;
    if (entry.start) tenant = with_keys(tenant, {{"start", time(*entry.start)}});
    if (partition_) {
      tenant = with_keys(tenant, {{"share", entry.share.empty() ? nullptr : scalar_node(entry.share, {})},
                                  {"sms", nullptr},
                                  {"slice", nullptr}});
    }
    tenants.push_back({"", tenant});
  }
  if (!pairing_) return with_tenants(root, std::move(tenants));

  // A round starts when the one before it ends, which takes a run of that round to know.
  const Scenario all = reader.read(with_tenants(root, tenants));
  Scenario round = all;
  round.tenants.clear();
  Seconds start;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (i > 0 && entries[i].round != entries[i - 1].round) {
      start += simulator.run(round).makespan;
      round.tenants.clear();
    }
    round.tenants.push_back(all.tenants[i]);
    if (start > Seconds{}) tenants[i].value = with_keys(tenants[i].value, {{"start", time(start)}});
  }
  return with_tenants(root, std::move(tenants));
}

std::string ScheduleChoices::describe(std::span<const std::size_t> choices) const {
  std::string text;
  for (std::size_t round = 0; const Entry& entry : decode(choices)) {
    const bool next_round = std::exchange(round, entry.round) != entry.round;
    if (!text.empty()) text += next_round ? ", then " : pairing_ ? " + " : ", ";
    text += names_[entry.tenant];
    if (!entry.share.empty()) text += fmt::format(" {:.0f}%", 100 * any_quantity(entry.share));
    if (entry.start) text += " at " + format_time(*entry.start);
  }
  return policy_.empty() ? text : fmt::format("{}: {}", policy_, text);
}

}  // namespace roofshare
