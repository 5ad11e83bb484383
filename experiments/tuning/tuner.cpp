#include "experiments/tuning/tuner.hpp"

#include <fmt/format.h>

#include "models/input_error.hpp"
#include "models/interruption.hpp"
#include "models/tuning/belief.hpp"

namespace roofshare {
namespace {

/// One time compares with nothing.
constexpr int least_timed = 2;
/// Later trials follow the order that these have set, so that the tuner's own cost stays in step with their number.
constexpr int most_learnt = 64;
constexpr int most_failures_in_a_row = 20;
constexpr double likely_to_run = 0.65;
/// A shape within this factor of the best is held back by nothing worth naming.
constexpr double as_good = 1.01;

class Search {
 public:
  Search(std::span<const Candidate> candidates, const KernelTraits& traits, std::span<const KnownKernel> known)
      : belief_(candidates, traits, known),
        forecast_(belief_.forecast()),
        threads_(std::ssize(candidates)),
        times_(Eigen::ArrayXd::Zero(threads_.size())),
        promise_(Eigen::ArrayXd::Ones(threads_.size())) {
    std::ranges::transform(candidates, threads_.begin(), &Candidate::threads);
  }

  /// The candidate to time next, or else why there is none.
  [[nodiscard]] std::variant<Eigen::Index, std::string_view> next(const Budget& budget) const {
    const bool exhaustive = budget.share >= 1 && budget.least_gain == 0;
    if (tried_ == times_.size()) return "candidates";
    if (failures_in_a_row_ >= most_failures_in_a_row && (timed_ == 0 || !exhaustive)) return "failures";
    const bool out_of_time = tried_ > 0 && elapsed_ + elapsed_ / static_cast<double>(tried_) > budget.elapsed;
    if (out_of_time || std::cmp_greater_equal(tried_, budget.trials)) return "budget";

    Eigen::Index chosen = 0;
    if (timed_ == 0) {
      (promise_ > 0).select(promise_ / forecast_.typical, -1).maxCoeff(&chosen);
      return chosen;
    }
    const bool free = timed_ < least_timed;
    const double left = free || budget.share >= 1 ? never.value : budget.share * forecast_.low_total - times_.sum();
    const auto affordable = promise_ > 0 && forecast_.mean <= left;
    if (!affordable.any()) return "budget";
    const auto gain = promise_ * forecast_.gain.max(0);
    const auto worthwhile = affordable && gain >= (free ? 0 : budget.least_gain);
    if (worthwhile.select(gain / forecast_.mean, -1).maxCoeff(&chosen) < 0) return "gain";
    return chosen;
  }

  void record(Eigen::Index candidate, const Timing& timing) {
    ++tried_;
    elapsed_ += timing.elapsed;
    promise_[candidate] = 0;
    if (!timing.time) {
      // Most failures are a limit passed, so those near it and those as large are in doubt too.
      constexpr double doubt = 0.8;
      constexpr double faint = 1e-100;
      const Eigen::ArrayXd alike =
          belief_.likeness(candidate).max((threads_ >= threads_[candidate]).cast<double>() / 2);
      promise_ = (promise_ > 0).select((promise_ * (1 - doubt * alike)).max(faint), 0);
      ++failures_in_a_row_;
      return;
    }
    failures_in_a_row_ = 0;
    if (timed_++ == 0) first_time_ = *timing.time;
    times_[candidate] = *timing.time / first_time_;
    if (timed_ > most_learnt) return;
    belief_.learn(candidate, times_[candidate]);
    forecast_ = belief_.forecast();
  }

  void conclude(Tuning& tuning) const {
    const Eigen::ArrayXd times = (times_ > 0).select(times_, (promise_ > 0).select(forecast_.typical, 0));
    for (Eigen::Index i = 0; i < times.size(); ++i) {
      if (times[i] > 0) tuning.ranking.push_back({static_cast<std::size_t>(i), times[i]});
    }
    if (tuning.ranking.empty()) return;
    if (timed_ > 0)
      tuning.estimated_cost = tried_ == times.size() ? 1 : std::min(1.0, times_.sum() / forecast_.low_total);
    // Those that may well fail come last. Times are floats here, so that rounding errors break no tie.
    std::ranges::stable_sort(tuning.ranking, {}, [this](const RankedShape& shape) {
      const bool doubtful = times_[shape.candidate] == 0 && promise_[shape.candidate] < likely_to_run;
      return std::pair(doubtful, static_cast<float>(shape.relative_time));
    });
    // A shape that has never run is no answer, however good it looks.
    const auto timed =
        std::ranges::find_if(tuning.ranking, [&](const auto& shape) { return times_[shape.candidate] > 0; });
    if (timed != tuning.ranking.end()) std::rotate(tuning.ranking.begin(), timed, timed + 1);

    std::vector<std::optional<Seconds>> measured(times.size());
    for (const Trial& trial : tuning.trials) measured[trial.candidate] = trial.timing.time;
    const RankedShape best = tuning.ranking.front();
    for (RankedShape& shape : tuning.ranking) {
      shape.relative_time /= best.relative_time;
      shape.time = measured[shape.candidate];
      explain(shape, best.candidate);
    }
  }

 private:
  void explain(RankedShape& shape, std::size_t best) const {
    shape.slowdown.fill(1);
    double unexplained = shape.relative_time;
    for (int effect = 0; effect < Effect::count; ++effect) {
      const double excess = belief_.effects()(shape.candidate, effect) - belief_.effects()(best, effect);
      const double slowdown = std::exp(std::max(0.0, forecast_.weights[effect]) * excess);
      shape.slowdown[factor_of(effect)] *= slowdown;
      unexplained /= slowdown;
    }
    if (shape.relative_time < as_good) return;
    const auto worst = std::ranges::max_element(shape.slowdown);
    shape.limited_by =
        *worst >= std::min(unexplained, shape.relative_time) ? factor_names[worst - shape.slowdown.begin()] : "other";
  }

  Belief belief_;
  Forecast forecast_;
  Eigen::ArrayXd threads_;
  Eigen::ArrayXd times_;    ///< Over the first; zero if there is none.
  Eigen::ArrayXd promise_;  ///< The chance that it will run; zero once it has been tried.
  Seconds first_time_{};
  Seconds elapsed_{};
  Eigen::Index tried_ = 0;
  int timed_ = 0;
  int failures_in_a_row_ = 0;
};

}  // namespace

Tuning tune(std::span<const Candidate> candidates, const KernelTraits& traits, const Timer& timer, const Budget& budget,
            std::span<const KnownKernel> known) {
  if (candidates.empty() || candidates.size() > max_candidates) {
    throw InputError(
        fmt::format("there are {} shapes, and the tuner takes 1 to {}", candidates.size(), max_candidates));
  }
  Search search(candidates, traits, known);
  Tuning tuning;
  while (timer) {
    checkpoint();
    const auto step = search.next(budget);
    if (const auto* reason = std::get_if<std::string_view>(&step)) {
      tuning.stopped_by = *reason;
      break;
    }
    const auto candidate = static_cast<std::size_t>(std::get<Eigen::Index>(step));
    search.record(std::get<Eigen::Index>(step),
                  tuning.trials.emplace_back(Trial{candidate, timer(candidates[candidate])}).timing);
  }
  search.conclude(tuning);
  return tuning;
}

}  // namespace roofshare
