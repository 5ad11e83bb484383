// Evolution finds the good regions, and a search along each dimension then finds their best points. This is the one
// file that knows pagmo.
#include <pagmo/algorithms/nsga2.hpp>
#include <pagmo/batch_evaluators/member_bfe.hpp>
#include <pagmo/bfe.hpp>
#include <pagmo/population.hpp>
#include <pagmo/problem.hpp>
#include <set>

#include "experiments/search/archive.hpp"

namespace roofshare {
namespace {

using Vector = pagmo::vector_double;

/// Above any objective, so that a point that meets the constraints beats all that do not.
constexpr double infeasible = 1e30;

/// A point's indices are the whole parts of pagmo's real numbers. With one objective it is given twice, as NSGA-II
/// wants two; that makes it an ordinary genetic algorithm that keeps its best.
struct Adapter {
  const Problem* problem = nullptr;
  Archive* archive = nullptr;

  [[nodiscard]] std::size_t get_nobj() const {
    return problem == nullptr ? 2 : std::max<std::size_t>(2, problem->objectives);
  }
  [[nodiscard]] std::pair<Vector, Vector> get_bounds() const {
    return {Vector(problem->sizes.size()), Vector(problem->sizes.begin(), problem->sizes.end())};
  }
  [[nodiscard]] Vector fitness(const Vector& genes) const { return batch_fitness(genes); }

  [[nodiscard]] Vector batch_fitness(const Vector& genes) const {
    const std::vector<std::size_t>& sizes = problem->sizes;
    std::vector<Point> points(genes.size() / sizes.size());
    for (std::size_t i = 0; i < genes.size(); ++i) {
      points[i / sizes.size()].push_back(std::min(sizes[i % sizes.size()] - 1, static_cast<std::size_t>(genes[i])));
    }
    archive->visit(points);
    Vector all;
    for (const Point& point : points) {
      const Score* score = archive->find(point);
      const double violation = score == nullptr ? infeasible : std::min(score->violation, infeasible);
      for (std::size_t i = 0; i < get_nobj(); ++i) {
        all.push_back(violation > 0 ? infeasible * (2 + violation)
                                    : std::clamp(score->objectives[i % problem->objectives], -infeasible, infeasible));
      }
    }
    return all;
  }
};

void evolve(const Problem& problem, Archive& archive, std::size_t budget, unsigned seed) {
  constexpr double crossover = 0.9;
  // A low index scatters the children widely, which suits so few generations.
  constexpr double distribution_index = 2;
  constexpr std::size_t least_generations = 5;
  constexpr int most_idle_generations = 5;
  // NSGA-II wants a multiple of four.
  const std::size_t size = 4 * std::clamp<std::size_t>(budget / least_generations / 4, 2, 32);
  const double mutation = std::min(0.5, 1 / static_cast<double>(problem.sizes.size()));
  const pagmo::bfe in_batches{pagmo::member_bfe()};
  pagmo::nsga2 algorithm(1, crossover, distribution_index, mutation, distribution_index, seed);
  algorithm.set_bfe(in_batches);
  const std::size_t stop_at = archive.left() - budget;
  pagmo::population population(Adapter{&problem, &archive}, in_batches, size, seed);
  for (int idle = 0; archive.left() > stop_at && idle < most_idle_generations;) {
    const std::size_t before = archive.scored();
    population = algorithm.evolve(population);
    idle = archive.scored() == before ? idle + 1 : 0;
  }
}

/// Every other value of a short dimension. Along a long one, the distance doubles.
std::vector<Point> along(const Point& point, std::size_t dimension, std::size_t size) {
  constexpr std::size_t short_dimension = 8;
  std::vector<Point> points;
  for (std::size_t distance = 1; distance < size; distance += size <= short_dimension ? 1 : distance) {
    if (point[dimension] >= distance) points.emplace_back(point)[dimension] -= distance;
    if (point[dimension] + distance < size) points.emplace_back(point)[dimension] += distance;
  }
  return points;
}

/// One step along each of two dimensions, which is how a point slides along a constraint.
std::vector<Point> diagonal(const Point& point, std::size_t dimension, const std::vector<std::size_t>& sizes) {
  std::vector<Point> points;
  for (std::size_t other = 0; other < dimension; ++other) {
    for (const auto& [step, other_step] : {std::pair{-1, -1}, {-1, 1}, {1, -1}, {1, 1}}) {
      // A step below zero wraps round, and so is out of range too.
      Point moved = point;
      if ((moved[dimension] += step) < sizes[dimension] && (moved[other] += other_step) < sizes[other])
        points.push_back(moved);
    }
  }
  return points;
}

/// Moves to a better neighbour for as long as there is one.
void descend(const Problem& problem, Archive& archive, Scored at, std::set<Point>& explored) {
  const std::size_t dimensions = problem.sizes.size();
  for (std::size_t tried = 0, i = 0; tried < 2 * dimensions && archive.left() > 0; i = (i + 1) % dimensions) {
    explored.insert(at.first);
    const bool wider = tried++ >= dimensions;
    std::vector<Point> points = problem.moves ? problem.moves(at.first, i) : std::vector<Point>();
    if (points.empty()) points = wider ? diagonal(at.first, i, problem.sizes) : along(at.first, i, problem.sizes[i]);
    archive.visit(points);
    for (const Point& point : points) {
      const Score* score = archive.find(point);
      if (score == nullptr || !score->is_as_good_as(at.second) || at.second.is_as_good_as(*score)) continue;
      at = {point, *score};
      tried = 0;
    }
  }
}

/// Descends from the best points that it has not yet looked around. Returns false if there are none.
bool explore_leaders(const Problem& problem, Archive& archive, std::set<Point>& explored) {
  // Finding the leaders takes longer as the search goes on, so it then takes more of them at a time.
  const std::size_t wanted = 1 + explored.size() / 32;
  std::vector<Scored> starts = problem.objectives > 1 ? archive.front() : archive.leaders(explored.size() + wanted);
  std::erase_if(starts, [&explored](const Scored& it) { return explored.contains(it.first); });
  for (const Scored& start : std::span(starts).first(std::min(wanted, starts.size())))
    descend(problem, archive, start, explored);
  return !starts.empty();
}

}  // namespace

void optimise(const Problem& problem, Archive& archive, unsigned seed) {
  std::set<Point> explored;
  for (std::size_t before = 0; archive.left() > 0 && std::exchange(before, archive.left()) != archive.left(); ++seed) {
    evolve(problem, archive, archive.left() / 2, seed);
    while (archive.left() > 0 && explore_leaders(problem, archive, explored)) {
    }
  }
}

}  // namespace roofshare
