#include "experiments/advice/ways.hpp"

#include <fmt/format.h>

#include <set>

#include "experiments/sweep/design.hpp"
#include "models/partitions.hpp"

namespace roofshare {
namespace {

constexpr int whole = 100;
constexpr int cap_step = 5;
constexpr double most_splits = 5000;

/// Caps and priorities came with Volta, and with it more clients.
bool has_mps_controls(const Device& device) {
  constexpr int clients_before_volta = 16;
  return device.sharing.mps_clients > clients_before_volta;
}

/// Every way to give each tenant `least` and a multiple of `step` more, out of `total`.
void add_splits(Family family, std::size_t tenants, int total, int least, int step, std::vector<Way>& ways) {
  const int spare = total - least * static_cast<int>(tenants);
  if (spare < 0) return;
  const auto count = [&](int stride) { return subset_count(spare / stride + tenants - 1, tenants - 1); };
  int stride = step;
  while (count(stride) > most_splits) stride += step;
  const std::size_t places = spare / stride + tenants - 1;
  for (std::size_t number = 0; static_cast<double>(number) < count(stride); ++number) {
    // The chosen places are the borders between the tenants.
    std::vector<std::size_t> borders = subset(number, places, tenants - 1);
    borders.push_back(places);
    Way& way = ways.emplace_back(Way{family});
    int left_over = spare % stride / step;
    for (std::size_t from = 0; const std::size_t border : borders) {
      const int extra = (left_over + static_cast<int>(tenants - way.grants.size()) - 1) /
                        static_cast<int>(tenants - way.grants.size());
      left_over -= extra;
      way.grants.push_back(
          {least + stride * static_cast<int>(border - std::exchange(from, border + 1)) + step * extra});
    }
  }
}

/// Seats the remaining tenants so that no instance stays empty. Of equal instances, the first is taken first.
void add_seatings(const std::vector<int>& layout, std::size_t tenants, Way& way, std::vector<Way>& ways) {
  const auto is_used = [&way](std::size_t instance) {
    return std::ranges::count(way.grants, static_cast<int>(instance), &Grant::instance) > 0;
  };
  std::size_t empty = 0;
  for (std::size_t instance = 0; instance < layout.size(); ++instance) empty += is_used(instance) ? 0 : 1;
  if (way.grants.size() + empty > tenants) return;
  if (way.grants.size() == tenants) ways.push_back(way);
  for (std::size_t instance = 0; instance < layout.size() && way.grants.size() < tenants; ++instance) {
    if (instance > 0 && layout[instance - 1] == layout[instance] && !is_used(instance - 1)) continue;
    way.grants.push_back({layout[instance], static_cast<int>(instance)});
    add_seatings(layout, tenants, way, ways);
    way.grants.pop_back();
  }
}

bool shares_instance(const Way& way, std::size_t tenant) {
  return way.family == Family::mig_with_mps &&
         std::ranges::count(way.grants, way.grants[tenant].instance, &Grant::instance) > 1;
}

}  // namespace

std::vector<Way> ways_of(Family family, const Device& device, std::size_t tenants) {
  const Sharing& sharing = device.sharing;
  std::vector<Way> ways;
  if (family == Family::timeslice) {
    ways.push_back({family, std::vector<Grant>(tenants)});
  } else if (tenants == 1) {
    return {};
  } else if (family == Family::green && sharing.green_step > 0) {
    add_splits(family, tenants, device.sms, sharing.green_minimum, sharing.green_step, ways);
  } else if (family == Family::mps && sharing.mps_clients > 0) {
    for (unsigned urgent = 0; urgent < (has_mps_controls(device) ? (1U << tenants) - 1 : 1); ++urgent) {
      Way& way = ways.emplace_back(Way{family});
      for (std::size_t i = 0; i < tenants; ++i)
        way.grants.push_back({.size = whole, .urgent = (urgent >> i & 1U) != 0});
    }
    if (has_mps_controls(device)) add_splits(family, tenants, whole, cap_step, cap_step, ways);
  } else if ((family == Family::mig || family == Family::mig_with_mps) && sharing.mig_sms.front() > 0) {
    for (const std::vector<int>& layout : mig_layouts()) {
      Way way{family};
      if (family == Family::mig ? layout.size() == tenants : layout.size() < tenants)
        add_seatings(layout, tenants, way, ways);
    }
  }
  return ways;
}

std::vector<Way> neighbours_of(const Way& way, const Device& device) {
  std::vector<Way> ways;
  const bool is_mps = way.family == Family::mps && has_mps_controls(device);
  for (std::size_t i = 0; i < way.grants.size(); ++i) {
    const int size = way.grants[i].size;
    if (is_mps || shares_instance(way, i)) {
      ways.emplace_back(way).grants[i].urgent ^= true;
      if (std::ranges::all_of(ways.back().grants, &Grant::urgent)) ways.pop_back();
    }
    for (const int cap : std::set{whole, size + 2 * cap_step, size - 2 * cap_step, size / 2 / cap_step * cap_step}) {
      if (is_mps && cap != size && cap >= cap_step && cap <= whole) ways.emplace_back(way).grants[i].size = cap;
    }
    const int step = device.sharing.green_step;
    for (std::size_t other = 0; way.family == Family::green && other < way.grants.size(); ++other) {
      for (const int moved : {step, 3 * step}) {
        if (other == i || size - moved < device.sharing.green_minimum) continue;
        ways.emplace_back(way).grants[i].size -= moved;
        ways.back().grants[other].size += moved;
      }
    }
  }
  return ways;
}

NodePtr with_way(const NodePtr& root, const Way& way) {
  const bool is_mig = way.family == Family::mig || way.family == Family::mig_with_mps;
  const auto value_if = [](bool wanted, const std::string& text) { return wanted ? scalar_node(text, {}) : nullptr; };
  Node tenants = *root->find("tenants");
  for (std::size_t i = 0; i < way.grants.size(); ++i) {
    const auto& [size, instance, urgent] = way.grants[i];
    NodePtr& tenant = tenants.entries[i].value;
    tenant =
        with_keys(tenant, {{"share", value_if(way.family == Family::mps && size < whole, fmt::format("{}%", size))},
                           {"sms", value_if(way.family == Family::green, fmt::to_string(size))},
                           {"slice", value_if(is_mig, std::string(mig_profiles.at(is_mig ? size : 0).name))},
                           {"instance", value_if(shares_instance(way, i), fmt::format("mig{}", instance + 1))},
                           {"priority", value_if(urgent, "1")}});
  }
  // A quantum that the scenario states is kept.
  const NodePtr policy = root->find("policy") ? named_mapping(root->find("policy"), "policy") : nullptr;
  const NodePtr name =
      scalar_node(std::string(is_mig ? "mig" : family_names.at(static_cast<std::size_t>(way.family))), {});
  const bool has_parameters = way.family == Family::timeslice && policy && policy->entries.size() > 1;
  return with_keys(with_tenants(root, std::move(tenants.entries)),
                   {{"policy", has_parameters ? with_keys(policy, {{"name", name}}) : name}});
}

std::string grant_text(const Way& way, std::size_t tenant) {
  const auto& [size, instance, urgent] = way.grants[tenant];
  std::string text = "all";
  if (way.family == Family::mps && size < whole) text = fmt::format("{}%", size);
  if (way.family == Family::green) text = fmt::format("{} SMs", size);
  if (way.family == Family::mig) text = mig_profiles.at(size).name;
  if (way.family == Family::mig_with_mps) text = fmt::format("{} #{}", mig_profiles.at(size).name, instance + 1);
  return urgent ? text + " urgent" : text;
}

}  // namespace roofshare
