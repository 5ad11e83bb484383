#include "experiments/accuracy/fit.hpp"

#include <fmt/format.h>

#include <set>

#include "models/least_squares.hpp"
#include "models/random.hpp"

namespace roofshare {
namespace {

/// A constant changes e-fold only if that saves this much error: summed over the points, and in their mean.
constexpr double summed_stiffness = 0.1;
constexpr double least_stiffness = 0.001;
/// Repeats of one measurement differ by about this.
constexpr double noise = 0.03;
constexpr double slope_step = 0.15;

bool takes_part(const std::string& family, const MeasuredRun& run) {
  return std::ranges::count(run.tenants, family, &MeasuredTenant::family) > 0;
}

Eigen::VectorXd weights_of(const std::vector<MeasuredRun>& runs, std::span<const std::size_t> chosen) {
  std::vector<std::string_view> tasks;
  std::map<std::string_view, double> points;
  for (const std::size_t run : chosen) {
    for (const MeasuredTenant& tenant : runs[run].tenants) {
      if (tenant.is_measured()) ++points[tasks.emplace_back(runs[run].task)];
    }
  }
  return Eigen::VectorXd::NullaryExpr(
      std::ssize(tasks), [&](Eigen::Index i) { return 1 / (points[tasks[i]] * static_cast<double>(points.size())); });
}

}  // namespace

std::vector<std::size_t> constants_to_fit(const Predictor& predictor) {
  using enum Constant::Scope;
  std::set<Constant::Scope> told{any_work};
  for (const std::size_t place : runs_to_fit(predictor.runs())) {
    const MeasuredRun& run = predictor.runs()[place];
    if (run.policy.starts_with("timeslice") && run.tenants.size() > 1 && predictor.is_on_device(place))
      told.insert(one_device);
    for (const MeasuredTenant& tenant : run.tenants) {
      const NodePtr& steps = tenant.work->find("kernels");
      if (steps && !steps->entries.front().value->find("duration")) told.insert(known_work);
      if (tenant.work->find("job")) told.insert(jobs);
    }
  }
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < constants().size(); ++place) {
    if (told.contains(constants()[place].scope)) places.push_back(place);
  }
  return places;
}

std::vector<std::size_t> sample_runs(const std::vector<MeasuredRun>& runs, std::span<const std::size_t> among,
                                     std::size_t most) {
  // Files list their runs in cycles, which a fixed stride could fall in step with. By line, variants of a task get the
  // same runs.
  std::vector<std::size_t> shuffled(among.begin(), among.end());
  std::ranges::stable_sort(shuffled, {}, [&runs](std::size_t run) { return RandomBits(runs[run].origin.line)(); });
  std::map<std::string_view, std::size_t> taken;
  std::erase_if(shuffled,
                [&](std::size_t run) { return runs[run].tenants.size() > 1 && ++taken[runs[run].task] > most; });
  std::ranges::sort(shuffled);
  return shuffled;
}

std::vector<std::size_t> runs_to_fit(const std::vector<MeasuredRun>& runs, const std::string& without_family) {
  std::vector<std::size_t> usable;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    if (!runs[run].for_checking && !takes_part(without_family, runs[run])) usable.push_back(run);
  }
  return usable;
}

ConstantValues starting_values(const Device& device, const FitPlan& plan) {
  ConstantValues values;
  for (std::size_t place = 0; place < constants().size(); ++place) {
    const Constant& constant = constants()[place];
    if (plan.from_first_guesses && constant.scope != Constant::Scope::one_device) {
      values[place] = constant.first_guess;
    } else if (std::ranges::count(plan.fitted, place) > 0) {
      // No factor moves a zero.
      const double own = constant.of(device.calibration);
      values[place] = plan.from_first_guesses || own == 0 ? constant.first_guess : own;
    }
  }
  return values;
}

ConstantValues fit_constants(Predictor& predictor, std::span<const std::size_t> runs, const FitPlan& plan) {
  const std::vector<std::size_t> chosen = sample_runs(predictor.runs(), runs, plan.runs_in_a_task);
  const ConstantValues start = starting_values(predictor.device(), plan);
  const auto values_at = [&](const Eigen::VectorXd& factors) {
    ConstantValues values = start;
    for (Eigen::Index i = 0; i < factors.size(); ++i) values[plan.fitted[i]] *= factors[i];
    return values;
  };
  const auto limits = [&](double Constant::*limit) {
    return Eigen::VectorXd::NullaryExpr(
               std::ssize(plan.fitted),
               [&, limit](Eigen::Index i) { return constants()[plan.fitted[i]].*limit / start.at(plan.fitted[i]); })
        .eval();
  };

  FactorFit fit{
      {},   weights_of(predictor.runs(), chosen), limits(&Constant::least), limits(&Constant::most), 0, slope_step,
      noise};
  fit.stiffness = std::max(least_stiffness, summed_stiffness / static_cast<double>(fit.weights.size()));
  fit.errors = [&](const Eigen::MatrixXd& factors) {
    std::vector<ConstantValues> trials;
    for (const auto& column : factors.colwise()) trials.push_back(values_at(column));
    const std::vector<std::vector<Prediction>> points = predictor.predict(chosen, trials);
    Eigen::MatrixXd errors = Eigen::MatrixXd::NullaryExpr(
        fit.weights.size(), factors.cols(),
        [&points](Eigen::Index point, Eigen::Index trial) { return points[trial][point].error(); });
    if (trials.size() == 1)
      plan.progress(fmt::format("mean error {:.2f}%", 100 * fit.weights.dot(errors.col(0).cwiseAbs())));
    return errors;
  };
  return values_at(fit_factors(fit));
}

std::vector<Prediction> predict_held_out(Predictor& predictor, std::span<const std::size_t> chosen,
                                         const FitPlan& plan) {
  const std::vector<MeasuredRun>& runs = predictor.runs();
  std::set<std::string> families;
  for (const std::size_t run : chosen) {
    for (const MeasuredTenant& tenant : runs[run].tenants) {
      if (tenant.is_measured()) families.insert(tenant.family);
    }
  }
  for (const std::string& family : families) {
    if (runs_to_fit(runs, family).empty())
      throw InputError(fmt::format("every run has the family '{}', so none is left to fit on", family));
  }

  std::vector<Prediction> points;
  for (const std::string& family : families) {
    plan.progress(fmt::format("leaving out {}", family));
    const ConstantValues values = fit_constants(predictor, runs_to_fit(runs, family), plan);
    std::vector<std::size_t> its_runs;
    std::ranges::copy_if(chosen, std::back_inserter(its_runs),
                         [&](std::size_t run) { return takes_part(family, runs[run]); });
    const std::vector<Prediction> predicted = predictor.predict(its_runs, std::array{values}).front();
    std::ranges::copy_if(predicted, std::back_inserter(points), [&](const Prediction& point) {
      return runs[point.run].tenants[point.tenant].family == family;
    });
  }
  std::ranges::sort(points, {}, [](const Prediction& point) { return std::pair(point.run, point.tenant); });
  return points;
}

}  // namespace roofshare
