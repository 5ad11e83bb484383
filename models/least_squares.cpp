#include "models/least_squares.hpp"

#include <unsupported/Eigen/LevenbergMarquardt>

namespace roofshare {
namespace {

constexpr double first_reach = 1;
/// The search ends with the first round that lowers the sum by less than this part.
constexpr double least_gain = 0.01;
constexpr int most_rounds = 12;
constexpr int most_trials = 3 * most_rounds;

/// In the logarithms of the factors.
class Residuals : public Eigen::DenseFunctor<double> {
 public:
  explicit Residuals(const FactorFit& fit)
      : DenseFunctor(static_cast<int>(fit.least.size()), static_cast<int>(fit.weights.size() + fit.least.size())),
        fit_(fit) {}

  [[nodiscard]] Eigen::VectorXd factors(const Eigen::VectorXd& logs) const {
    return logs.array().exp().max(fit_.least.array()).min(fit_.most.array());
  }

  int operator()(const Eigen::VectorXd& logs, Eigen::VectorXd& residuals) {
    errors_ = fit_.errors(factors(logs));
    residuals.resize(values());
    residuals << errors_.cwiseProduct(emphasis()), std::sqrt(fit_.stiffness) * logs;
    return 0;
  }

  /// Called at the last point evaluated.
  int df(const Eigen::VectorXd& logs, Eigen::MatrixXd& slopes) const {
    const double slope_step = fit_.slope_step;
    // A factor near its upper limit steps down.
    const Eigen::VectorXd steps = (logs.array() + slope_step > fit_.most.array().log())
                                      .select(-slope_step, Eigen::VectorXd::Constant(inputs(), slope_step));
    Eigen::MatrixXd stepped = factors(logs).replicate(1, inputs());
    stepped.diagonal().array() *= steps.array().exp();
    // For a large error, error x emphasis has half the slope of the emphasis. A step by that slope lands as far beyond
    // the target as it started short of it, and one by the whole emphasis creeps, so this lies between.
    const Eigen::VectorXd gain = emphasis().array() * (3 + fit_.tolerance / softened_sizes()) / 4;
    slopes << gain.asDiagonal() * (fit_.errors(stepped).colwise() - errors_) * steps.cwiseInverse().asDiagonal(),
        std::sqrt(fit_.stiffness) * Eigen::MatrixXd::Identity(inputs(), inputs());
    return 0;
  }

 private:
  [[nodiscard]] Eigen::ArrayXd softened_sizes() const {
    return (errors_.array().square() + fit_.tolerance * fit_.tolerance).sqrt();
  }
  /// Turns the square of each error into its weighted size.
  [[nodiscard]] Eigen::VectorXd emphasis() const {
    return (fit_.weights.array() / (softened_sizes() + fit_.tolerance)).sqrt();
  }

  const FactorFit& fit_;
  Eigen::VectorXd errors_;
};

}  // namespace

Eigen::VectorXd fit_factors(const FactorFit& fit) {
  Residuals residuals(fit);
  Eigen::LevenbergMarquardt<Residuals> search(residuals);
  Eigen::VectorXd logs = Eigen::VectorXd::Zero(residuals.inputs());
  search.setExternalScaling(true);
  search.diag().setOnes(logs.size());
  search.setFactor(first_reach);
  search.setFtol(least_gain / 10);
  search.setMaxfev(most_trials);
  search.minimizeInit(logs);
  for (int round = 0; round < most_rounds; ++round) {
    const double before = search.fvec().squaredNorm();
    if (search.minimizeOneStep(logs) != Eigen::LevenbergMarquardtSpace::Running) break;
    if (search.fvec().squaredNorm() > before * (1 - least_gain)) break;
  }
  return residuals.factors(logs);
}

}  // namespace roofshare
