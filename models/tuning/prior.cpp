#include "models/tuning/prior.hpp"

namespace roofshare {
namespace {

using E = Effect;
using Weights = std::initializer_list<std::pair<Effect::Index, double>>;

/// A weight is uncertain by a part of itself, and by a fixed amount.
struct Doubt {
  double part;
  double fixed;
};
constexpr Doubt about_known_kernels{0.3, 0.02};
constexpr Doubt about_kinds{0.6, 0.1};
/// Even the same kernel differs by this much from one GPU to the next.
constexpr double least_residual = 0.02;
constexpr double residual_of_kinds = 0.1;
/// Whoever lists the shapes knows something: lists whose centres are this many doublings apart suit unlike kernels.
constexpr double unlike_lists = 2;

/// A description of memory accesses is believed, but leaves out much, such as what a compiler does with each shape.
constexpr double odds_of_description = 9;

/// These are zero unless something is stated, so no sweep of bare shapes can tell their weights.
Effects with_stated_effects(Effects weights) {
  weights[E::wave_tail] = 1;

  weights[E::uneven_work] = 0.5;
  return weights;
}

Effects spread_of(const Effects& weights, Doubt doubt) { return doubt.part * weights.array() + doubt.fixed; }

Hypothesis kind_of_kernel(double odds, Weights own) {
  const Weights of_all{{E::idle_lanes, 0.6},      {E::idle_wide_lanes, 0.05}, {E::empty_small_sm, 0.1},
                       {E::empty_medium_sm, 0.1}, {E::empty_large_sm, 0.1},   {E::block_starts, 0.2},
                       {E::block_drain, 0.05},    {E::idle_schedulers, 0.1},  {E::ragged_edge, 0.05}};
  Effects weights = with_stated_effects(Effects::Zero());
  for (const Weights& list : {of_all, own}) {
    for (const auto& [effect, weight] : list) weights[effect] = weight;
  }
  return {odds, weights, spread_of(weights, about_kinds), residual_of_kinds};
}

/// The same kind, with the accesses that are stated in place of their stand-ins.
Hypothesis as_described(const Hypothesis& kind, double odds) {
  Effects weights = kind.weights;
  weights[E::stated_lines] = weights[E::row_lines];
  weights[E::stated_sectors] = weights[E::row_sectors] + weights[E::column_sectors];
  weights[E::stated_footprint] = 0.5;
  for (const int stand_in : {E::row_lines, E::row_sectors, E::column_sectors, E::halo}) weights[stand_in] = 0;
  return {odds, weights, spread_of(weights, about_kinds), residual_of_kinds};
}

double total_odds(std::span<const Hypothesis> hypotheses) {
  double total = 0;
  for (const Hypothesis& hypothesis : hypotheses) total += hypothesis.odds;
  return total;
}

std::array<double, 2> centre_of(std::span<const Candidate> candidates) {
  std::array<double, 2> centre{};
  for (const Candidate& candidate : candidates) {
    for (const int axis : {0, 1}) centre[axis] += std::log2(candidate.block[axis]) / std::ssize(candidates);
  }
  return centre;
}

/// By coordinate descent. A weight that the shapes leave open stays near that of a kernel that only computes.
Effects nonnegative_fit(const EffectTable& effects, const Eigen::VectorXd& wanted) {
  constexpr double ridge = 0.02;
  constexpr double settled = 1e-7;
  Eigen::Matrix<double, E::count, E::count> normal = effects.transpose() * effects;
  normal.diagonal().array() += ridge;
  const Effects pull = effects.transpose() * wanted + ridge * kind_of_kernel(0, {}).weights;
  Effects weights = Effects::Zero();
  for (double change = 1; change > settled;) {
    const Effects before = weights;
    for (int i = 0; i < E::count; ++i) {
      weights[i] = std::max(0.0, weights[i] + (pull[i] - normal.col(i).dot(weights)) / normal(i, i));
    }
    change = (weights - before).norm();
  }
  return weights;
}

}  // namespace

KnownKernel fit_kernel(std::span<const Candidate> candidates, std::span<const Seconds> times) {
  std::vector<Candidate> bare;
  Eigen::VectorXd logarithms(std::ssize(times));
  for (Eigen::Index i = 0; i < logarithms.size(); ++i) {
    bare.push_back({candidates[i].block});
    logarithms[i] = std::log(times[i].value);
  }
  logarithms.array() -= logarithms.mean();
  const EffectTable effects = centred_effects(bare, {});
  const Effects weights = nonnegative_fit(effects, logarithms);
  KnownKernel fitted{centre_of(bare), std::sqrt((logarithms - effects * weights).array().square().mean())};
  std::ranges::copy(weights, fitted.weights.begin());
  return fitted;
}

std::vector<Hypothesis> hypotheses_for(std::span<const Candidate> candidates, const KernelTraits& traits,
                                       std::span<const KnownKernel> known) {
  // A known kernel with the same list of shapes has odds of 1.
  const std::array kinds{
      kind_of_kernel(1, {}),                                                                       // Arithmetic
      kind_of_kernel(2, {{E::row_lines, 0.3}, {E::row_sectors, 0.5}}),                             // A stream
      kind_of_kernel(2, {{E::row_lines, 0.3}, {E::row_sectors, 0.5}, {E::halo, 0.3}}),             // A stencil
      kind_of_kernel(1, {{E::row_lines, 0.3}, {E::row_sectors, 0.5}, {E::many_rows, 0.3}}),        // Rows that collide
      kind_of_kernel(1, {{E::column_sectors, 0.7}, {E::long_rows, 0.1}}),                          // Column-major
      kind_of_kernel(1, {{E::row_lines, 0.1}, {E::row_sectors, 0.4}, {E::column_sectors, 0.4}})};  // A transpose
  std::vector hypotheses(kinds.begin(), kinds.end());

  const auto centre = centre_of(candidates);
  for (const KnownKernel& kernel : known) {
    const double apart = std::hypot(kernel.centre[0] - centre[0], kernel.centre[1] - centre[1]) / unlike_lists;
    const Effects weights = with_stated_effects(Effects(kernel.weights.data()));
    hypotheses.push_back({std::exp(-apart * apart / 2), weights, spread_of(weights, about_known_kernels),
                          kernel.residual + least_residual});
  }
  if (traits.describes_memory()) {
    const double scale = odds_of_description * total_odds(hypotheses) / total_odds(kinds);
    for (const Hypothesis& kind : kinds) hypotheses.push_back(as_described(kind, scale * kind.odds));
  }
  return hypotheses;
}

}  // namespace roofshare
