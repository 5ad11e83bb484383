// The one file that knows pagmo. It is a module of its own because loading pagmo takes 20 ms and 30 MB, which every
// other command would pay too.
#include <pagmo/algorithms/nsga2.hpp>
#include <pagmo/batch_evaluators/member_bfe.hpp>
#include <pagmo/bfe.hpp>
#include <pagmo/population.hpp>
#include <pagmo/problem.hpp>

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

}  // namespace

extern "C" void roofshare_evolve(const Problem& problem, Archive& archive, std::size_t budget, unsigned seed) {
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

}  // namespace roofshare
