#include "experiments/search/search.hpp"

#include <fmt/format.h>

#include "experiments/space/fields.hpp"
#include "models/words.hpp"

namespace roofshare {
namespace {

/// By default it tries as many points as have so many launches in all, within these limits.
constexpr double usual_launches = 20e6;
constexpr double least_tried = 200;
constexpr double most_tried = 10'000;
/// The optimiser remembers each point that it tries.
constexpr int max_evaluations = 1'000'000;

/// Profiles and workloads become closed tenants, which have no makespan to speak of.
ScenarioDocument with_finite_work(ScenarioDocument document, const Fields& plan, Notes& notes) {
  const NodePtr& written = document.root->find("tenants");
  if (!plan["schedule"] || !written) return document;
  Node tenants = *written;
  for (Node::Entry& tenant : tenants.entries) {
    const NodePtr& arrivals = tenant.value->find("arrivals");
    const auto is_set = [&arrivals](const Setting& setting) { return setting.value == arrivals; };
    if (!arrivals || arrivals->in_file || arrivals->text != "closed" || std::ranges::any_of(document.settings, is_set))
      continue;
    tenant.value = with_keys(tenant.value, {{"arrivals", nullptr}});
    notes.add("each profile or workload runs once");
  }
  document.root = with_tenants(document.root, std::move(tenants.entries));
  return document;
}

}  // namespace

Search::Search(const ScenarioDocument& document, const NodePtr& plan)
    : space_(with_finite_work(document, Fields({*plan, "search"}, search_keys), notes_),
             Fields({*plan, "search"}, search_keys)) {
  if (!document.simtbs_file.empty()) throw InputError("a file of SimTBS cannot be searched; sweep it");
  const Fields fields({*plan, "search"}, search_keys);
  const auto [scenario, result] = first_legal(space_.check());
  choices_.emplace(fields, scenario, result);
  read_goals(fields, scenario);
  score_of(scenario, result);  // Finds a misspelt field.

  problem_ = {space_.sizes(), objectives_.size(), [this](const Point& point) {
                try {
                  const Scenario& tried = space_.reader().read(root_at(point));
                  return score_of(tried, simulator_.run(tried));
                } catch (const InputError&) {
                  return Score{never.value};
                }
              }};
  problem_.moves = [this](const Point& point, std::size_t dimension) {
    return choices_->reorderings(point, space_.sizes().size(), dimension);
  };
  problem_.sizes.insert(problem_.sizes.end(), choices_->sizes().begin(), choices_->sizes().end());
  if (problem_.sizes.empty())
    throw InputError("there is nothing to search; give --vary KEY=VALUES, --schedule or --worst-case");
  const double points = grid_size(problem_.sizes);
  budget_ = static_cast<std::size_t>(
      std::clamp(usual_launches / static_cast<double>(result.launches + 1), least_tried, most_tried));
  if (const auto evaluations = fields["evaluations"]) {
    const bool all = same_word(evaluations->text(), "all");
    if (all && points > max_sweep_points)
      evaluations->fail(fmt::format("there are {:.3g} points, and the limit is {}", points, max_sweep_points));
    budget_ = all ? static_cast<std::size_t>(points) : evaluations->count(1, max_evaluations);
  }
  if (const auto seed = fields["search_seed"]) seed_ = seed->count(0);
}

std::pair<Scenario, Result> Search::first_legal(const Point& centre) {
  constexpr int attempts = 10'000;
  RandomBits random(1);
  std::optional<InputError> first_error;
  Point point = centre;
  const bool few = grid_size(space_.sizes()) <= attempts;
  for (int attempt = 0; attempt <= std::min<double>(attempts, grid_size(space_.sizes())); ++attempt) {
    try {
      const Scenario& scenario = space_.scenario_at(point);
      return {scenario, simulator_.run(scenario)};
    } catch (const InputError& error) {
      if (!first_error) first_error = error;
      point_in_grid(few ? attempt : random(), space_.sizes(), point);
    }
  }
  throw InputError(space_.axes().empty() ? first_error->what()
                                         : fmt::format("no point is legal; of one: {}", first_error->what()));
}

Search::Constraint Search::read_constraint(const Value& value) {
  const std::string& text = value.text();
  const std::size_t end = text.find_last_of("<>=");
  if (end == std::string::npos || end == 0) value.fail("expected FIELD<=VALUE, FIELD>=VALUE or FIELD=VALUE, in quotes");
  const std::size_t start = holds("<>=", text.substr(end - 1, 1)) ? end - 1 : end;
  const std::string relation = text.substr(start, end + 1 - start);
  const std::string bound = lower(trimmed(text.substr(end + 1)));
  Constraint constraint{text, std::string(trimmed(text.substr(0, start)))};
  constraint.strict = !holds(relation, "=");
  constraint.origin = value.node.origin;
  try {
    const double number = bound == "true" ? 1 : bound == "false" ? 0 : any_quantity(trimmed(text.substr(end + 1)));
    if (!holds(relation, "<")) constraint.least = number;
    if (!holds(relation, ">")) constraint.most = number;
    if (is_time_field(constraint.path)) parse_quantity(bound, Dimension::time);
  } catch (const InputError& error) {
    value.fail(error.what());
  }
  return constraint;
}

void Search::read_goals(const Fields& plan, const Scenario& any) {
  for (const auto& [maximize, list] :
       std::array{std::pair{false, plan["minimize"]}, std::pair{true, plan["maximize"]}}) {
    for (const NodePtr& path : words_of(list)) objectives_.push_back({path->text, maximize, path->origin});
  }
  if (const auto constraints = plan["subject_to"]) {
    for (const Value& item : constraints->one_or_more()) constraints_.push_back(read_constraint(item));
  }
  if (!objectives_.empty()) return;
  if (seeks_worst_case()) {
    objectives_.push_back({fmt::format("tenants.{}.latency_s.max", choices_->victim()), true});
    return;
  }
  const std::string path(std::ranges::all_of(any.tenants, runs_once) ? "makespan_s" : usual_field(any));
  objectives_.push_back({path, more_is_better(path)});
}

double Search::value_of(const std::string& path, const Origin& origin, const Scenario& scenario,
                        const Result& result) const {
  for (std::size_t i = 0; i < space_.axes().size(); ++i) {
    if (!same_word(space_.axes()[i].key().text(), path)) continue;
    try {
      return any_quantity(space_.values()[i]);
    } catch (const InputError&) {
      throw InputError(origin, fmt::format("'{}' takes '{:.60}', which is no number", path, space_.values()[i]));
    }
  }
  return field_value(scenario, result, path, origin);
}

Score Search::score_of(const Scenario& scenario, const Result& result, std::vector<std::string>* unmet) const {
  /// For a figure that has no value, as when its tenant starves.
  constexpr double far = 1e9;
  constexpr double slight = 1e-9;
  Score score;
  const auto miss = [&](double amount, const auto& describe) {
    score.violation += amount < far ? std::max(amount, slight) : far;
    if (unmet != nullptr) unmet->push_back(describe());
  };
  for (const auto& [path, maximize, origin] : objectives_) {
    const double value = value_of(path, origin, scenario, result);
    score.objectives.push_back(std::isnan(value) ? never.value : maximize ? -value : value);
  }
  for (const Constraint& constraint : constraints_) {
    const double value = value_of(constraint.path, constraint.origin, scenario, result);
    const double bound = std::min(std::abs(constraint.least), std::abs(constraint.most));
    const double excess = std::max(constraint.least - value, value - constraint.most) / (bound > 0 ? bound : 1);
    if (!(excess <= (constraint.strict ? -slight : slight))) miss(excess, [&] { return constraint.text; });
  }
  for (std::size_t i = 0; i < result.tenants.size() && !seeks_worst_case(); ++i) {
    const TenantResult& tenant = result.tenants[i];
    // Its figures hold only for so short a run, or say nothing at all.
    if (tenant.starved) miss(far, [&] { return fmt::format("serving '{}' at all", tenant.name); });
    if (tenant.overloaded) miss(1, [&] { return fmt::format("keeping up with '{}'", tenant.name); });
    if (tenant.target_met.value_or(true)) continue;
    double excess = 0;
    for (std::size_t statistic = 0; statistic < latency_statistics.size(); ++statistic) {
      excess = std::max(excess, tenant.latency[statistic] / scenario.tenants[i].target[statistic].value_or(never) - 1);
    }
    miss(excess, [&] { return fmt::format("the target of '{}'", tenant.name); });
  }
  return score;
}

NodePtr Search::root_at(const Point& point) {
  return choices_->apply(space_.root_at(point), std::span(point).subspan(space_.sizes().size()), space_.reader(),
                         simulator_);
}

Search::Outcome Search::run(std::size_t jobs, const Progress& progress, std::size_t points_kept) {
  Archive archive(problem_, budget_, jobs, progress);
  archive.keep_tried(points_kept);
  const double points = grid_size(problem_.sizes);
  if (static_cast<double>(budget_) >= points) {
    archive.visit_all();
  } else {
    // With every choice at zero, it is the schedule as given.
    archive.visit(std::array{Point(problem_.sizes.size())});
    optimise(problem_, archive, seed_);
  }
  Outcome outcome{{}, points, archive.scored(), archive.illegal(), archive.take_tried()};
  for (const auto& [point, score] : archive.front()) {
    if (outcome.tried.size() < outcome.evaluated && std::ranges::count(outcome.tried, point, &Scored::first) == 0)
      outcome.tried.emplace_back(point, score);
    Answer answer{.root = root_at(point), .point = point};
    answer.scenario = space_.reader().read(answer.root);
    answer.result = simulator_.run(answer.scenario);
    answer.values = space_.values();
    answer.schedule = schedule_at(point);
    for (const Objective& objective : objectives_) {
      answer.objectives.push_back(value_of(objective.path, objective.origin, answer.scenario, answer.result));
    }
    score_of(answer.scenario, answer.result, &answer.unmet);
    outcome.answers.push_back(std::move(answer));
    if (score.violation > 0) break;
  }
  if (outcome.answers.empty()) {
    space_.reader().read(root_at(Point(problem_.sizes.size())));
    throw InputError(fmt::format("none of the {} points tried is legal; give more --evaluations, or narrower ranges",
                                 outcome.evaluated));
  }
  return outcome;
}

double Search::under_policy(const Answer& answer, std::string_view policy) {
  Scenario scenario = space_.scenario_at(answer.point);
  scenario.policy.name = policy;
  return value_of(objectives_.front().path, objectives_.front().origin, scenario, simulator_.run(scenario));
}

std::vector<std::string> Search::notes() {
  for (const std::string& note : space_.reader().notes()) notes_.add(note);
  return notes_.all();
}

}  // namespace roofshare
