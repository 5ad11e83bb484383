#pragma once

#include <Eigen/Core>
#include <functional>

namespace roofshare {

/// A search for factors by which to multiply some constants, so that predictions match measurements.
struct FactorFit {
  /// For each column of factors, a column of relative errors. Several come at once, to be worked out in parallel.
  std::function<Eigen::MatrixXd(const Eigen::MatrixXd& factors)> errors;
  Eigen::VectorXd weights;  ///< Of the errors.
  Eigen::VectorXd least;    ///< Of each factor.
  Eigen::VectorXd most;
  /// The weighted error that changing a constant e-fold must save. It holds those that the data leaves open.
  double stiffness = 0;
  /// Whole blocks and whole waves make a prediction a staircase, so a slope is taken over this change in a logarithm.
  double slope_step = 0;
  double tolerance = 0;  ///< Errors well below this count by their squares, and larger ones by their size.
};

/// Lowers the weighted sum of the errors' sizes by Levenberg-Marquardt, starting from factors of one.
Eigen::VectorXd fit_factors(const FactorFit& fit);

}  // namespace roofshare
