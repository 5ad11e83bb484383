#pragma once

#include "models/tuning/prior.hpp"

namespace roofshare {

/// What is expected of each candidate. Times are multiples of the first that was learnt.
struct Forecast {
  Eigen::ArrayXd typical;  ///< The geometric mean of its time.
  Eigen::ArrayXd mean;
  Eigen::ArrayXd gain;   ///< What timing it is expected to take off the logarithm of the best time so far.
  double low_total = 0;  ///< A cautious estimate of the sum of all candidates' times.
  Effects weights = Effects::Zero();
};

/// How the times of the candidates are believed to lie: a mixture of Gaussian processes on their logarithms, one for
/// each hypothesis. A trial both bends each process and shifts the odds among them.
class Belief {
 public:
  Belief(std::span<const Candidate> candidates, const KernelTraits& traits, std::span<const KnownKernel> known);

  /// Each candidate at most once. Time and memory grow with the number learnt.
  void learn(Eigen::Index candidate, double relative_time);
  [[nodiscard]] Forecast forecast() const;

  [[nodiscard]] const EffectTable& effects() const { return effects_; }
  /// Of every candidate to this one: 1 for itself, falling as a side doubles or halves.
  [[nodiscard]] Eigen::ArrayXd likeness(Eigen::Index candidate) const;

 private:
  struct Process {
    Hypothesis hypothesis;
    // These hold the candidates, followed by the effects' weights.
    Eigen::VectorXd mean;
    Eigen::VectorXd variance;
    std::vector<Eigen::VectorXd> cholesky{};  ///< A column for each trial.
    double surprise = 0;                      ///< The sum of the squared errors, each over its variance.
    double log_determinant = 0;
  };

  void update(Process& process, Eigen::Index candidate, const Eigen::ArrayXd& alike, double logarithm) const;
  [[nodiscard]] Eigen::ArrayXd chances() const;

  EffectTable effects_;
  Eigen::ArrayX3d doublings_;
  std::vector<Process> processes_;
  int learnt_ = 0;
  double best_ = 0;  ///< The logarithm.
};

}  // namespace roofshare
