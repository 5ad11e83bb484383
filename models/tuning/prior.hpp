#pragma once

#include "models/tuning/effects.hpp"

// What the tuner expects of a kernel before it has timed any shape.
namespace roofshare {

/// A kernel on a GPU, as the weights that fit a sweep of its shapes.
struct KnownKernel {
  std::array<double, 2> centre{};  ///< Of the shapes in the sweep: the mean of log2 x, and of log2 y.
  double residual = 0;             ///< The root mean square of what the weights leave of the logarithms of its times.
  std::array<double, Effect::count> weights{};
};

/// By least squares, from the shapes alone, with no weight below zero.
KnownKernel fit_kernel(std::span<const Candidate> candidates, std::span<const Seconds> times);

/// Fitted to public sweeps, which docs/tuner-model.md credits.
std::span<const KnownKernel> shipped_kernels();

/// "The kernel is much like this one."
struct Hypothesis {
  double odds = 0;
  Effects weights = Effects::Zero();
  Effects spread = Effects::Zero();  ///< The standard deviation of each weight.
  double residual = 0;
};

/// The textbook kinds of kernel, the known kernels, and the kinds again with any memory accesses that are described.
std::vector<Hypothesis> hypotheses_for(std::span<const Candidate> candidates, const KernelTraits& traits,
                                       std::span<const KnownKernel> known);

}  // namespace roofshare
