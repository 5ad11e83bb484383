#include "traces/results/json.hpp"

#include <algorithm>

#include "traces/results/explain.hpp"
#include "traces/results/figures.hpp"

namespace roofshare {

Json json_value(const Figure& figure) {
  if (!std::isfinite(figure.value)) return nullptr;
  if (figure.kind == Figure::Kind::flag) return figure.value != 0;
  if (figure.kind == Figure::Kind::count && figure.value < 0x1p63) return static_cast<std::int64_t>(figure.value);
  return figure.value;
}

Json to_json(const Scenario& scenario, const Result& result) {
  Json json{{"device", scenario.device.name},
            {"model", model_names.at(static_cast<std::size_t>(scenario.model))},
            {"policy", scenario.policy.name}};
  Json tenants = Json::array();
  for (const TenantResult& tenant : result.tenants) tenants.push_back({{"name", tenant.name}});
  for_each_figure(result, [&](const Figure& figure) {
    Json& owner = figure.tenant == nullptr ? json : tenants[figure.tenant - result.tenants.data()];
    std::string pointer = figure.group.empty() ? "" : std::string("/").append(figure.group);
    std::ranges::replace(pointer, '.', '/');
    owner[Json::json_pointer(pointer)][std::string(figure.name)] = json_value(figure);
  });

  if (const std::string_view technique = result.preemptions.technique; !technique.empty())
    json["preemptions"]["technique"] = technique;

  for (std::size_t i = 0; i < result.tenants.size(); ++i) {
    const TimeSplit& time = result.tenants[i].time;
    Json& behind = tenants[i]["waiting_behind_s"] = Json::object();
    for (std::size_t other = 0; other < time.waiting_behind.size(); ++other) {
      if (time.waiting_behind[other] > Seconds{}) behind[result.tenants[other].name] = time.waiting_behind[other].value;
    }
    Json& contention = tenants[i]["contention_on_s"] = Json::object();
    for (int resource = 0; resource < Resource::count; ++resource) {
      if (time.contention_on[resource] > 0) {
        contention[std::string(resource_names.at(resource))] = time.contention_on[resource];
      }
    }
  }
  json["tenants"] = std::move(tenants);
  json["notes"] = caveats(result);
  json["main_cause"] = main_cause(scenario, result);
  return json;
}

std::string compact_json(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string json_text(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

}  // namespace roofshare
