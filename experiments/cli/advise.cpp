#include "experiments/advice/advise.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "experiments/advice/traffic.hpp"
#include "experiments/cli/command.hpp"
#include "experiments/cli/progress.hpp"
#include "experiments/cli/report_options.hpp"
#include "experiments/report/comparison.hpp"
#include "experiments/space/axis.hpp"
#include "models/words.hpp"
#include "sim/simulator.hpp"
#include "traces/results/text_table.hpp"
#include "traces/scenario/writer.hpp"
#include "traces/text/files.hpp"

namespace roofshare::cli {
namespace {

/// A p99 from fewer requests than this is little more than their maximum.
constexpr std::size_t few_samples = 100;

void declare_advise(options::options_description& description) {
  description.add_options()                                                                //
      ("devices", one("A,B,..."), "advise on each of these, and name those that suffice")  //
      ("effort", one("N"), "simulate N times as long and, above 1, N times as many ways")  //
      ("output,o", one("F.yaml"), "write the scenario, shared in the best way")            //
      ("force", "overwrite it if it exists");
  declare_report(description);
  declare_workers(description);
  declare_scenario_options(description);
}

std::string_view name_of(Family family) { return family_names.at(static_cast<std::size_t>(family)); }
bool suffices(const Advice& advice) { return !advice.ranked.empty() && advice.ranked.front().load >= 1; }

/// The ways that could come first if the model erred, each way by its own error.
std::vector<std::string_view> rivals(const Advice& advice) {
  const Recommendation& best = advice.ranked.front();
  std::vector<std::string_view> names;
  for (const Recommendation& other : std::span(advice.ranked).subspan(1)) {
    const auto could_reach = [&](double own, double its) {
      return own * (1 + other.error.error) >= its * (1 - best.error.error);
    };
    const bool close = best.load == 0 ? could_reach(best.miss, other.miss)
                       : advice.has_rates
                           ? other.load_if_faster >= best.load_if_slower
                           : other.load_if_faster > 0 && (best.load_if_slower == 0 || could_reach(other.stp, best.stp));
    if (close && std::max(best.error.error, other.error.error) > 0) names.push_back(name_of(other.way.family));
  }
  return names;
}

Json as_json(const Advice& advice, const Recommendation& it) {
  const auto load = [&advice](double value) { return advice.has_rates ? Json(value) : Json(); };
  Json json{{"way", name_of(it.way.family)},
            {"targets_met", it.load >= 1},
            {"load", load(it.load)},
            {"load_if_slower", load(it.load_if_slower)},
            {"load_if_faster", load(it.load_if_faster)},
            {"stp", advice.has_rates ? Json() : Json(it.stp)},
            {"model_error", it.error.error},
            {"model_error_is_assumed", it.error.is_assumed},
            {"limited_by", advice.scenario.tenants[it.limiting_tenant].name},
            {"cause", it.cause},
            {"ways_considered", it.listed},
            {"ways_simulated", it.simulated},
            {"settled", it.settled},
            {"commands", setup_commands(it.way, advice.scenario.tenants)}};
  const NodePtr root = with_way(advice.root, it.way);
  json["policy"] = json_of(*root->find("policy"));
  for (std::size_t i = 0; i < it.tenants.size(); ++i) {
    Json& tenant =
        json["tenants"].emplace_back(Json{{"name", advice.scenario.tenants[i].name}, {"settings", Json::object()}});
    for (const char* key : keys_of_ways) {
      if (const NodePtr& value = root->find("tenants")->entries[i].value->find(key))
        tenant["settings"][key] = value->text;
    }
    for (std::size_t s = 0; s < latency_statistics.size(); ++s)
      tenant["latency_s"][std::string(latency_statistics[s])] = it.tenants[i].latency[s];
    tenant.update({{"service_slowdown", it.tenants[i].slowdown}, {"samples", it.tenants[i].samples}});
  }
  return json;
}

Json as_json(const Advice& advice) {
  Json json{{"device", advice.scenario.device.name},
            {"suffices", suffices(advice)},
            {"ranked_by", advice.has_rates ? "load" : "stp"},
            {"ranking_survives_error", !advice.ranked.empty() && rivals(advice).empty()},
            {"results", Json::array()},
            {"skipped", Json::array()}};
  for (const Recommendation& it : advice.ranked) json["results"].push_back(as_json(advice, it));
  for (const auto& [family, reason] : advice.skipped)
    json["skipped"].push_back({{"way", name_of(family)}, {"reason", reason}});
  return json;
}

std::string load_text(double load) {
  return load >= most_load ? fmt::format("{}+", most_load) : fmt::format("{:.3g}", load);
}

std::string ranking_table(const Advice& advice) {
  std::vector<std::string> titles{"", "<way", "load", "within error", "targets", "stp", "<limited by"};
  for (const Tenant& tenant : advice.scenario.tenants) {
    titles.insert(titles.end(), {"<" + tenant.name, is_open(tenant) ? "p99" : "mean"});
  }
  TextTable table(titles);
  for (int rank = 0; const Recommendation& it : advice.ranked) {
    const bool rates = advice.has_rates;
    const bool has_targets = std::ranges::any_of(it.tenants, [](const auto& tenant) { return tenant.miss > 0; });
    std::vector<std::string> row{fmt::to_string(++rank),
                                 std::string(name_of(it.way.family)),
                                 rates ? load_text(it.load) : "",
                                 rates && it.error.error > 0 ? fmt::format("{} to {}", load_text(it.load_if_slower),
                                                                           load_text(it.load_if_faster))
                                                             : "",
                                 rates || !has_targets ? ""
                                 : it.load > 0         ? "met"
                                                       : "missed",
                                 rates ? "" : fmt::format("{:.2f}", it.stp),
                                 rates || it.load == 0 ? advice.scenario.tenants[it.limiting_tenant].name : ""};
    for (std::size_t i = 0; i < it.tenants.size(); ++i) {
      const Seconds latency{
          it.tenants[i].latency[is_open(advice.scenario.tenants[i]) ? Statistic::p99 : Statistic::mean]};
      row.insert(row.end(), {grant_text(it.way, i), latency == never ? "starves" : format_time(latency)});
    }
    table.add(row);
  }
  return table.text();
}

std::string verdict(const Advice& advice) {
  const Recommendation& best = advice.ranked.front();
  const std::string_view way = name_of(best.way.family);
  const std::string& limit = advice.scenario.tenants[best.limiting_tenant].name;
  if (best.load == 0) {
    return fmt::format("Nothing meets the targets{}. Closest: {}, where '{}' {}.\n{}\n",
                       advice.has_rates ? ", at any load" : "", way, limit,
                       best.miss > 1 && best.miss < 1e9
                           ? fmt::format("takes {:.3g} times its target even with no queue", best.miss)
                           : "cannot keep up",
                       best.cause);
  }
  if (best.load < 1) {
    return fmt::format(
        "Nothing meets the targets at these rates. Closest: {}, which does up to {} times them; '{}' is the "
        "limit.\n{}\n",
        way, load_text(best.load), limit, best.cause);
  }
  return fmt::format(
      "Best: {}{}.{}\n", way,
      advice.has_rates ? fmt::format(", which meets the targets up to {} times these rates", load_text(best.load)) : "",
      best.load_if_slower >= 1 ? "" : " But it would miss them if the model erred by as much as it can.");
}

std::string as_text(const Advice& advice) {
  std::string text =
      fmt::format("Ways to share {}, ranked by {}\n\n", advice.scenario.device.name,
                  advice.has_rates ? "the load that they sustain, as a multiple of the rates given; latencies are at 1"
                                   : "targets met, then stp");
  if (!advice.ranked.empty()) text += ranking_table(advice) + "\n";
  for (const auto& [family, reason] : advice.skipped) text += fmt::format("Skipped {}: {}\n", name_of(family), reason);
  if (advice.ranked.empty()) return text;

  const Recommendation& best = advice.ranked.front();
  text += verdict(advice);
  const std::vector<std::string_view> close = rivals(advice);
  if (best.error.error > 0 && advice.ranked.size() > 1) {
    text += fmt::format("The ranking {} the model's {} error, {:.0f}% in a request's time{}.\n",
                        close.empty() ? "survives" : "does not survive", best.error.is_assumed ? "assumed" : "measured",
                        100 * best.error.error,
                        close.empty() ? "" : fmt::format(": {} could come first", fmt::join(close, " or ")));
  }
  for (const Recommendation& it : advice.ranked) {
    if (!it.settled)
      text += fmt::format("Not every setting of {} was simulated or ruled out; a larger --effort tries more.\n",
                          name_of(it.way.family));
  }
  for (std::size_t i = 0; i < best.tenants.size(); ++i) {
    const Tenant& tenant = advice.scenario.tenants[i];
    if (!is_open(tenant) || best.tenants[i].samples >= few_samples) continue;
    text += fmt::format("Only {} requests of '{}' were simulated; a larger --effort may take more.\n",
                        best.tenants[i].samples, tenant.name);
  }
  const auto commands = [&advice](const Recommendation& it) {
    return fmt::format("\n\n{}\n", fmt::join(setup_commands(it.way, advice.scenario.tenants), "\n"));
  };
  text += "\nTo set it up:" + commands(best);
  if (best.way.family != Family::green || advice.ranked.size() == 1) return text;
  return text + fmt::format("\nFor separate processes, the best is {}:", name_of(advice.ranked[1].way.family)) +
         commands(advice.ranked[1]);
}

std::string devices_text(const std::vector<Advice>& all) {
  std::string text;
  std::vector<std::string_view> enough;
  for (const Advice& advice : all) {
    text += as_text(advice) + (all.size() > 1 ? "\n\n" : "");
    if (suffices(advice)) enough.emplace_back(advice.scenario.device.name);
  }
  if (all.size() == 1) return text;
  return text + (enough.empty() ? "No device suffices.\n"
                                : fmt::format("Devices that suffice: {}.\n", fmt::join(enough, ", ")));
}

Json runs_of_ways(ScenarioReader& reader, const Advice& advice) {
  std::vector<Comparison::Entry> entries;
  for (const Recommendation& it : advice.ranked) {
    const Scenario& scenario = reader.read(with_way(advice.root, it.way));
    entries.push_back({std::string(name_of(it.way.family)), scenario, simulate(scenario)});
  }
  return comparison_data(entries, {});
}

void do_advise(const Call& call) {
  constexpr int most_effort = 1000;
  const int jobs = workers(call);
  Report report(call);
  const double effort = call.has("effort") ? Value{*call.node("effort"), "effort"}.quantity(Dimension::count) : 1;
  if (effort > most_effort || effort < 1.0 / most_effort)
    Value{*call.node("effort"), "effort"}.out_of_range("from 0.001 to 1000");
  std::optional<WholeFile> output;
  if (call.has("output")) output.emplace(call.text("output"), call.has("force"));
  const ScenarioDocument document = scenario_document(call);
  for (const Setting& setting : document.settings) {
    const std::string& path = setting.key.text();
    const bool of_way =
        setting.key.depth() == 3 && std::ranges::count(keys_of_ways, lower(path.substr(path.rfind('.') + 1))) > 0;
    if (of_way || setting.key.names_policy()) throw InputError(setting.key.origin(), "advise chooses that itself");
  }
  const Origin origin = origin_in("--devices");
  std::vector<NodePtr> roots;
  for (const std::string& device :
       call.has("devices") ? split_list(call.text("devices")) : std::vector<std::string>()) {
    roots.push_back(
        document.with(document.root, KeyPath("device", *document.root, origin), parse_value(device, origin)));
  }
  if (roots.empty()) roots.push_back(document.root);

  ScenarioReader reader(document);
  const std::vector<Advice> all = [&] {
    ProgressBar bar(call.err);
    return advise(reader, roots, effort, jobs, std::ref(bar));
  }();
  call.note(reader.notes());
  // The first that suffices, or else the nearest.
  const Advice& chosen = *std::ranges::max_element(all, {}, [](const Advice& advice) {
    return advice.ranked.empty() ? std::pair(-1.0, 0.0)
                                 : std::pair(std::min(1.0, advice.ranked.front().load), -advice.ranked.front().miss);
  });
  if (chosen.ranked.empty()) throw InputError(chosen.skipped.front().second);
  const NodePtr best = with_way(chosen.root, chosen.ranked.front().way);
  if (output) {
    output->write(scenario_file_text(reader, best, std::filesystem::absolute(call.text("output")).parent_path()));
    output->commit();
  }
  Json json = as_json(chosen);
  json["scenario"] = scenario_file_text(reader, best, {});
  for (const Advice& advice : all) json["devices"].push_back(as_json(advice));
  const std::string written = output
                                  ? fmt::format("\nWrote {}: {} on {}.\n", call.text("output"),
                                                name_of(chosen.ranked.front().way.family), chosen.scenario.device.name)
                                  : "";
  const std::string table = devices_text(all);
  if (report) {
    report.write(
        {{"kind", "advise"}, {"devices", json["devices"]}, {"runs", runs_of_ways(reader, chosen)}, {"table", table}});
  }
  call.answer(json, table + written);
}

}  // namespace

const Command advise_command{
    "advise",
    "Find the best legal way to share a real GPU, and the commands that set it up",
    "SCENARIO | PROFILE... | WORKLOAD... [OPTIONS]",
    R"(It tries time-slicing, MPS with caps and priorities, MIG layouts, MPS inside MIG, and green contexts. It ranks the best
of each by how far all open arrival rates could rise with the targets still met; with no rates, by stp.

  roofshare advise serving.yaml -o shared.yaml
  roofshare advise serving.yaml --devices l4,a100,h100
)",
    1,
    max_tenants,
    declare_advise,
    do_advise};

}  // namespace roofshare::cli
