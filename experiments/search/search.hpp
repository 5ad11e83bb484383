#pragma once

#include "experiments/search/archive.hpp"
#include "experiments/search/schedules.hpp"

namespace roofshare {

/// The keys under `search` in a scenario, which are also the command's options.
inline constexpr std::array search_keys = std::to_array<std::string_view>(
    {"vary", "pair", "minimize", "maximize", "subject_to", "schedule", "worst_case", "evaluations", "search_seed"});

/// The best points of a space of scenarios and schedules.
class Search {
 public:
  /// A field of the result, or a varied key.
  struct Objective {
    std::string path;
    bool maximize = false;
    Origin origin{};
  };
  struct Answer {
    NodePtr root;
    Scenario scenario;
    Result result;
    std::vector<std::string> values;  ///< By axis.
    std::string schedule;
    std::vector<double> objectives;
    std::vector<std::string> unmet;  ///< The constraints and targets that it misses.
    Point point;
  };
  struct Outcome {
    std::vector<Answer> answers;  ///< The best, or the Pareto front. If none meets the constraints, the nearest.
    double points = 0;
    std::size_t evaluated = 0;
    std::size_t illegal = 0;
    std::vector<Scored> tried{};  ///< In order. Of a great many, a sample, and then the rest of the front.
  };

  /// `plan` has the `search_keys`. Throws an InputError for what is wrong with the search as a whole.
  Search(const ScenarioDocument& document, const NodePtr& plan);
  Search(const Search&) = delete;
  Search& operator=(const Search&) = delete;

  /// Throws an InputError if no point that it tries is legal. `Outcome::tried` gets about `points_kept` at most.
  Outcome run(std::size_t jobs, const Progress& progress = {}, std::size_t points_kept = 0);

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] const std::vector<Objective>& objectives() const { return objectives_; }
  [[nodiscard]] bool seeks_worst_case() const { return !choices_->victim().empty(); }
  Space& space() { return space_; }
  [[nodiscard]] std::vector<std::string> notes();

  NodePtr root_at(const Point& point);
  [[nodiscard]] std::string schedule_at(const Point& point) const {
    return choices_->describe(std::span(point).subspan(space_.sizes().size()));
  }

  /// The first objective under another policy, with the answer's values and the tenants as they were given. Throws an
  /// InputError if the policy cannot run them.
  double under_policy(const Answer& answer, std::string_view policy);

 private:
  struct Constraint {
    std::string text;
    std::string path;
    double least = -never.value;
    double most = never.value;
    bool strict = false;
    Origin origin{};
  };

  static Constraint read_constraint(const Value& value);
  std::pair<Scenario, Result> first_legal(const Point& centre);
  void read_goals(const Fields& plan, const Scenario& any);
  [[nodiscard]] double value_of(const std::string& path, const Origin& origin, const Scenario& scenario,
                                const Result& result) const;
  Score score_of(const Scenario& scenario, const Result& result, std::vector<std::string>* unmet = nullptr) const;

  Notes notes_;
  Space space_;
  Simulator simulator_;
  std::optional<ScheduleChoices> choices_;
  std::vector<Objective> objectives_;
  std::vector<Constraint> constraints_;
  Problem problem_;
  std::size_t budget_ = 0;
  unsigned seed_ = 1;
};

}  // namespace roofshare
