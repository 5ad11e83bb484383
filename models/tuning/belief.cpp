#include "models/tuning/belief.hpp"

#include <numbers>

namespace roofshare {
namespace {

/// The variance of the logarithm of the kernel's overall speed, which is as good as unknown.
constexpr double unknown_speed = 100;
/// The variance of what is peculiar to one shape, over that of what it has in common with its neighbours.
constexpr double roughness = 0.5;
/// Errors follow Student's distribution, so that one odd time widens a hypothesis and does not end it.
constexpr double degrees_of_freedom = 4;
/// A hypothesis that is less likely than this is dropped.
constexpr double negligible = 1e-9;
/// Overspending costs more than stopping short, so the total is a mean with this power: near the least likely one.
constexpr double caution = -3;

/// The mean of max(0, X), for a normal X.
double mean_excess(double mean, double deviation) {
  const double z = mean / deviation / std::numbers::sqrt2;
  return mean * std::erfc(-z) / 2 + deviation * std::exp(-z * z) / std::sqrt(2 * std::numbers::pi);
}

}  // namespace

Belief::Belief(std::span<const Candidate> candidates, const KernelTraits& traits, std::span<const KnownKernel> known)
    : effects_(centred_effects(candidates, traits)), doublings_(effects_.rows(), 3) {
  const Eigen::Index count = effects_.rows();
  for (Eigen::Index i = 0; i < count; ++i) {
    for (int axis = 0; axis < 3; ++axis) doublings_(i, axis) = std::log2(candidates[i].block[axis]);
  }
  const EffectTable squares = effects_.cwiseAbs2();
  for (const Hypothesis& hypothesis : hypotheses_for(candidates, traits, known)) {
    Process process{hypothesis, Eigen::VectorXd(count + Effect::count), Eigen::VectorXd(count + Effect::count)};
    const Effects doubt = hypothesis.spread.cwiseAbs2();
    process.mean << effects_ * hypothesis.weights, hypothesis.weights;
    process.variance << squares * doubt, doubt;
    process.variance.head(count).array() += unknown_speed + hypothesis.residual * hypothesis.residual * (1 + roughness);
    processes_.push_back(std::move(process));
  }
}

Eigen::ArrayXd Belief::likeness(Eigen::Index candidate) const {
  return (-(doublings_.rowwise() - doublings_.row(candidate)).square().rowwise().sum() / 2).exp();
}

void Belief::update(Process& process, Eigen::Index candidate, const Eigen::ArrayXd& alike, double logarithm) const {
  const Hypothesis& hypothesis = process.hypothesis;
  const Effects with_weights = hypothesis.spread.cwiseAbs2().cwiseProduct(effects_.row(candidate).transpose());
  Eigen::VectorXd covariance(process.mean.size());
  covariance << effects_ * with_weights, with_weights;
  covariance.head(alike.size()).array() += unknown_speed + hypothesis.residual * hypothesis.residual * alike;
  for (const Eigen::VectorXd& column : process.cholesky) covariance -= column[candidate] * column;

  const double deviation = std::sqrt(covariance[candidate]);
  const double error = (logarithm - process.mean[candidate]) / deviation;
  const Eigen::VectorXd& column = process.cholesky.emplace_back(covariance / deviation);
  process.mean += error * column;
  process.variance -= column.cwiseAbs2();
  // The first time says how fast the kernel is, and nothing of its kind.
  if (learnt_ == 0) return;
  process.surprise += error * error;
  process.log_determinant += 2 * std::log(deviation);
}

void Belief::learn(Eigen::Index candidate, double relative_time) {
  const double logarithm = std::log(relative_time);
  Eigen::ArrayXd alike = likeness(candidate);
  alike[candidate] += roughness;
  for (Process& process : processes_) update(process, candidate, alike, logarithm);
  best_ = learnt_++ == 0 ? logarithm : std::min(best_, logarithm);

  const Eigen::ArrayXd chance = chances();
  for (Eigen::Index i = chance.size() - 1; i >= 0; --i) {
    if (chance[i] < negligible) processes_.erase(processes_.begin() + i);
  }
}

Eigen::ArrayXd Belief::chances() const {
  Eigen::ArrayXd logarithms(std::ssize(processes_));
  std::ranges::transform(processes_, logarithms.begin(), [this](const Process& process) {
    return std::log(process.hypothesis.odds) - process.log_determinant / 2 -
           (degrees_of_freedom + learnt_ - 1) / 2 * std::log1p(process.surprise / degrees_of_freedom);
  });
  const Eigen::ArrayXd odds = (logarithms - logarithms.maxCoeff()).exp();
  return odds / odds.sum();
}

Forecast Belief::forecast() const {
  constexpr double certain = 1e-12;
  const Eigen::Index count = effects_.rows();
  Forecast all{Eigen::ArrayXd::Zero(count), Eigen::ArrayXd::Zero(count), Eigen::ArrayXd::Zero(count)};
  const Eigen::ArrayXd chance = chances();
  for (Eigen::Index i = 0; i < chance.size(); ++i) {
    const Process& process = processes_[i];
    const auto mean = process.mean.head(count).array();
    all.typical += chance[i] * mean;
    all.weights += chance[i] * process.mean.tail<Effect::count>();
    if (learnt_ == 0) continue;
    const double widening = (degrees_of_freedom + process.surprise) / (degrees_of_freedom + learnt_ - 1);
    const Eigen::ArrayXd variance = process.variance.head(count).array().max(certain) * widening;
    all.mean += chance[i] * (mean + variance.min(1) / 2).exp();
    all.gain += chance[i] * (best_ - mean).binaryExpr(variance.sqrt(), &mean_excess);
    all.low_total += chance[i] * std::pow(mean.exp().sum(), caution);
  }
  all.typical = all.typical.exp();
  if (learnt_ > 0) all.low_total = std::pow(all.low_total, 1 / caution);
  return all;
}

}  // namespace roofshare
