#include "experiments/accuracy/variants.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "models/partitions.hpp"
#include "traces/measurements/readers.hpp"

namespace roofshare {
namespace {

constexpr std::array wanted_parts{0.2, 0.5};

/// Work on one device.
using Subject = std::pair<NodePtr, std::string>;
using Replacements = std::map<Subject, NodePtr>;

MeasuredRun variant_of(MeasuredRun run, const Replacements& works, std::string_view suffix) {
  run.task += suffix;
  run.for_checking = true;
  for (MeasuredTenant& tenant : run.tenants) {
    if (const auto found = works.find({tenant.work, run.device}); found != works.end()) tenant.work = found->second;
  }
  return run;
}

NodePtr with_key(const NodePtr& mapping, std::string_view key, Node value) {
  Node edited = *mapping;
  edited.set(key, std::make_shared<const Node>(std::move(value)));
  return std::make_shared<const Node>(std::move(edited));
}

/// The part of the GPU, if the run can serve as a point of `scaling`.
std::optional<double> part_alone(const MeasuredRun& run) {
  const MeasuredTenant& tenant = run.tenants.front();
  if (run.tenants.size() > 1 || run.clock || !tenant.latency || tenant.work->find("kernels")) return std::nullopt;
  if (run.policy == "mps") return tenant.grant.share;
  const auto* const profile = std::ranges::find(mig_profiles, tenant.grant.slice, &MigProfile::name);
  if (run.policy != "mig" || profile == mig_profiles.end()) return std::nullopt;
  return profile->compute_slices / double{mig_compute_slices};
}

NodePtr point_of(const MeasuredRun& run) {
  const MeasuredTenant& tenant = run.tenants.front();
  return mapping_node(
      {run.policy == "mps" ? Node::Entry{"share", quantity_node(*tenant.grant.share, Dimension::share, run.origin)}
                           : Node::Entry{"slice", scalar_node(tenant.grant.slice, run.origin)},
       {"latency", quantity_node(tenant.latency->value, Dimension::time, run.origin)}},
      run.origin);
}

}  // namespace

std::vector<MeasuredRun> without_batch(const std::vector<MeasuredRun>& runs) {
  const auto is_hint = [](const Node::Entry& entry) { return entry.key == "batch" || entry.key == "training"; };
  Replacements works;
  std::vector<MeasuredRun> variants;
  for (const MeasuredRun& run : runs) {
    bool changed = false;
    for (const MeasuredTenant& tenant : run.tenants) {
      const NodePtr& job = tenant.work->find("job");
      if (!job || std::ranges::none_of(job->entries, is_hint)) continue;
      Node bare = *job;
      std::erase_if(bare.entries, is_hint);
      works.try_emplace({tenant.work, run.device}, with_key(tenant.work, "job", bare));
      changed = true;
    }
    if (changed) variants.push_back(variant_of(run, works, ", without batch"));
  }
  return variants;
}

std::vector<MeasuredRun> with_scaling(const std::vector<MeasuredRun>& runs, std::size_t count) {
  std::map<Subject, std::vector<const MeasuredRun*>> candidates;
  for (const MeasuredRun& run : runs) {
    if (part_alone(run)) candidates[{run.tenants.front().work, run.device}].push_back(&run);
  }
  Replacements works;
  std::set<const MeasuredRun*> used;
  for (auto& [subject, alone] : candidates) {
    const NodePtr& work = subject.first;
    if (alone.size() < count) continue;
    Node points{.kind = Node::Kind::sequence, .origin = work->origin};
    for (const double wanted : std::span<const double>(wanted_parts).first(count)) {
      const auto nearest = std::ranges::min_element(
          alone, {}, [wanted](const MeasuredRun* run) { return std::abs(*part_alone(*run) - wanted); });
      points.entries.push_back({"", point_of(**nearest)});
      used.insert(*nearest);
      alone.erase(nearest);
    }
    works[subject] = with_key(work, "scaling", points);
  }

  std::vector<MeasuredRun> variants;
  for (const MeasuredRun& run : runs) {
    const auto is_tightened = [&](const MeasuredTenant& tenant) { return works.contains({tenant.work, run.device}); };
    if (used.contains(&run) || !std::ranges::all_of(run.tenants, is_tightened)) continue;
    variants.push_back(variant_of(run, works, fmt::format(", with {} scaling point{}", count, count > 1 ? "s" : "")));
  }
  return variants;
}

}  // namespace roofshare
