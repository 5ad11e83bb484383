// Evolution finds the good regions, and a search along each dimension then finds their best points.
#include <set>

#include "experiments/beside_library.hpp"
#include "experiments/search/archive.hpp"

namespace roofshare {
namespace {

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
  static const auto evolve =
      module_function<decltype(roofshare_evolve)>("libroofshare-pagmo.so", "roofshare_evolve", "libpagmo-dev");
  std::set<Point> explored;
  for (std::size_t before = 0; archive.left() > 0 && std::exchange(before, archive.left()) != archive.left(); ++seed) {
    evolve(problem, archive, archive.left() / 2, seed);
    while (archive.left() > 0 && explore_leaders(problem, archive, explored)) {
    }
  }
}

}  // namespace roofshare
